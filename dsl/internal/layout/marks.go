package layout

import (
	"reflect"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
)

// region is the kind of text that a token stands in. Each has its own spacing.
type region uint8

const (
	plain      region = iota
	expression        // written in expr
	line              // an instruction, or a table's keys
	operand           // a register with its class, in an instruction
	setTerms          // the value of a set
	literal           // MIR or flags, whose spaces are the author's
)

// start says what begins at a token.
type start uint8

const (
	noStart   start = iota
	statement       // a declaration, step, setting, row or line of a test
	clause          // an instruction under its keyword
	value           // an expression
)

// marks holds what the grammar knows about each byte of a file.
type marks struct {
	regions []region
	starts  []start
}

func (m *marks) fill(span syntax.Span, r region) {
	for at := span.Start; at < span.End; at++ {
		m.regions[at] = r
	}
}

func (m *marks) begin(at int, s start) {
	if m.starts[at] == noStart {
		m.starts[at] = s
	}
}

// mark notes one node. Inner nodes come later, and overwrite the region.
func (m *marks) mark(node reflect.Value) {
	switch n := node.Addr().Interface().(type) {
	case *syntax.Step:
		m.begin(n.Pos.Offset, statement)
	case *syntax.Setting:
		m.begin(n.Pos.Offset, statement)
	case *syntax.TestLine:
		m.begin(n.Pos.Offset, statement)
	case *syntax.Row:
		m.begin(n.Pos.Offset, statement)
		m.fill(syntax.Span{Start: n.Pos.Offset, End: n.Value.Start}, line)
	case *syntax.Line:
		m.begin(n.Start, clause)
		m.fill(n.Span, line)
		m.fill(n.MemText, literal)
	case *syntax.Operand:
		if n.Sigil == 0 {
			m.fill(n.Span, literal)
		} else if m.regions[n.Start] == line {
			m.fill(n.Span, operand)
		}
	case *syntax.Class:
		m.fill(n.Type, literal)
	case *syntax.RestOfLine:
		m.fill(n.Span, literal)
	case *syntax.Expr:
		m.begin(n.Start, value)
		m.fill(n.Span, expression)
	}
}

// walk marks a node and all below it.
func (m *marks) walk(node reflect.Value) {
	switch node.Kind() {
	case reflect.Pointer:
		if !node.IsNil() {
			m.walk(node.Elem())
		}
	case reflect.Slice:
		for k := range node.Len() {
			m.walk(node.Index(k))
		}
	case reflect.Struct:
		m.mark(node)
		for k := range node.NumField() {
			m.walk(node.Field(k))
		}
	}
}

func (m *marks) declaration(chunk syntax.Chunk, decl *syntax.Decl) {
	if m.begin(chunk.Start, statement); decl.Set != nil {
		m.fill(chunk.Span, setTerms)
	}
	m.walk(reflect.ValueOf(decl))
}
