package dsl

import (
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/targets/mir"
)

// Table maps opcodes, integers or strings to constants.
type Table struct {
	Key, Elem Type

	rows  []tableRow
	rowOf mir.SymTable[int] // by opcode
}

type tableRow struct {
	always  bool
	opcodes *OpcodeSet
	keys    []Value
	value   *Const
}

func (t *Table) lookup(c *Context, key Value) Value {
	var at int
	switch key.Kind {
	case Nil:
		return Value{}
	case Opcode:
		op := c.OpcodeOf(key).Name
		known := t.rowOf.Load(op)
		if known == nil {
			known = t.rowOf.Store(op, new(slices.IndexFunc(t.rows, func(r tableRow) bool { return r.always || r.opcodes.Has(op) })))
		}
		at = *known
	default:
		at = slices.IndexFunc(t.rows, func(r tableRow) bool { return r.always || slices.ContainsFunc(r.keys, key.Equal) })
	}
	if at < 0 {
		return Value{}
	}
	return c.Const(t.rows[at].value)
}

func (p *Program) table(file *File, decl *syntax.Table) *Table {
	t := new(Table)
	for _, r := range decl.Rows {
		row := tableRow{value: p.newConst("", p.closed(file, r.Value, Invalid, true))}
		key := Opcode
		if row.keys = plainKeys(&r.Keys); row.keys != nil {
			key = row.keys[0].Kind
		} else if row.always = r.Keys.Leaf.Text == "_"; row.always {
			key = Nil
		} else {
			row.opcodes = p.opcodeSet(file, &r.Keys)
		}
		if t.Key != Nil && key != Nil && key != t.Key {
			p.errorf(Pos{file, r.Keys.Offset()}, "this key is %v, but those above are %v", key, t.Key)
			continue
		}
		elem, ok := join(t.Elem, row.value.Value.Type)
		if !ok {
			p.errorf(row.value.Value.Pos, "this value is %v, but those above are %v", row.value.Value.Type, t.Elem)
		}
		t.Key, t.Elem, t.rows = max(t.Key, key), elem, append(t.rows, row)
	}
	if t.Key == Nil {
		t.Key = Opcode
	}
	return t
}

// plainKeys returns the integers or strings of "a | b", or nil if it is something else.
func plainKeys(e *syntax.SetExpr) []Value {
	if e.Op == '|' {
		if a, b := plainKeys(e.Left), plainKeys(e.Right); a != nil && b != nil && a[0].Kind == b[0].Kind {
			return append(a, b...)
		}
	} else if n, err := strconv.ParseInt(e.Leaf.Text, 0, 64); err == nil {
		return []Value{IntValue(n)}
	} else if s, err := strconv.Unquote(e.Leaf.Text); err == nil {
		return []Value{StringValue(s)}
	}
	return nil
}
