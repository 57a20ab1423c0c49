package dsl

import "github.com/rewrite/rewrite/internal/term"

// Apply gives what a term's own operation makes of these values of its arguments. It is for
// this module's packages, which read trees in other ways, and not for an operation that binds a name.
func (c *Context) Apply(t *term.Term, args ...Value) Value {
	own, f := *t, c.Push(2*len(args))
	defer c.Pop()
	f.Fill(args)
	own.Slot, own.Args = len(args), nil
	for k, arg := range t.Args {
		own.Args = append(own.Args, &term.Term{Op: term.Name, Type: arg.Type, Slot: k})
	}
	return compile(&own)(f)
}

// Keys lists the integers or strings that a table's rows name.
func (t *Table) Keys() (keys []Value) {
	for _, row := range t.rows {
		keys = append(keys, row.keys...)
	}
	return keys
}

// Expression returns the body of a function that is one expression, or nil.
func (d *Definition) Expression() *Closed { return d.expression }
