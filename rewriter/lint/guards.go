package lint

import (
	"fmt"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
)

// implied reports whether each guard of earlier must hold where all of later's do:
// it is one of them under the renaming, or a bound that they tighten.
func implied(earlier, later *dsl.Case, names matcher.Renaming) bool {
	own := matcher.Renaming{}
	for slot := range later.Names {
		own[slot] = matcher.Image{Slot: slot}
	}
	known := guardsOf(later, own)
	for _, guard := range guardsOf(earlier, names) {
		if guard == nil || !slices.ContainsFunc(known, func(k ast.Node) bool { return k != nil && k.String() == guard.String() }) && !inBounds(guard, known) {
			return false
		}
	}
	return true
}

// guardsOf parses the guards of c, with each name replaced by its image and each
// "let" by its value. A guard is nil if it has a name with no image.
func guardsOf(c *dsl.Case, names matcher.Renaming) (guards []ast.Node) {
	r := renamer{texts: map[string]string{}}
	for slot, name := range c.Names {
		switch image, ok := names[slot]; {
		case ok && image.Literal != nil && image.Literal.IsInt() && image.Literal.Imm == int64(int16(image.Literal.Imm)): // a wider one may wrap
			r.texts[name.Text] = fmt.Sprint(image.Literal.Imm)
		case ok && image.Slot != dsl.NoSlot:
			r.texts[name.Text] = fmt.Sprint("_", image.Slot)
		default:
			r.texts[name.Text] = ""
		}
	}
	for _, step := range c.Steps {
		switch s := step.(type) {
		case *dsl.Where:
			guards = append(guards, r.rename(s.Cond))
		case *dsl.Let:
			if value := r.rename(s.Value); value != nil && len(value.String()) < maxExpansion {
				r.texts[c.Names[s.Slot].Text] = value.String()
			}
		}
	}
	return guards
}

// maxExpansion keeps a chain of lets from doubling an expression without end.
const maxExpansion = 1 << 12

// renamer replaces the names in an expression by texts; "" stands for an unknown value.
type renamer struct {
	texts  map[string]string
	failed bool
}

func (r *renamer) rename(e *dsl.Expr) ast.Node {
	tree, err := parser.Parse(e.Text)
	if err != nil || e.Effects {
		return nil
	}
	r.failed = false
	if ast.Walk(&tree.Node, r); r.failed {
		return nil
	}
	return tree.Node
}

// Visit implements ast.Visitor.
func (r *renamer) Visit(node *ast.Node) {
	if name, ok := (*node).(*ast.IdentifierNode); ok {
		if text, isLocal := r.texts[name.Value]; isLocal {
			tree, err := parser.Parse(text)
			if r.failed = r.failed || err != nil; err == nil {
				ast.Patch(node, tree.Node)
			}
		}
	}
}

// bound says that a term lies from low to high or, with outside, does not.
type bound struct {
	term      ast.Node
	low, high int64
	outside   bool
}

// boundOf reads a comparison of a term with an integer on its right.
func boundOf(guard ast.Node) (b bound, ok bool) {
	comparison, ok := guard.(*ast.BinaryNode)
	if !ok {
		return b, false
	}
	n, ok := integer(comparison.Right)
	b = bound{comparison.Left, math.MinInt64, math.MaxInt64, false}
	switch comparison.Operator {
	case "==", "!=":
		b.low, b.high, b.outside = n, n, comparison.Operator == "!="
	case "<":
		b.high = n - 1
	case "<=":
		b.high = n
	case ">":
		b.low, ok = n+1, ok && n < math.MaxInt64
	case ">=":
		b.low = n
	default:
		return b, false
	}
	return b, ok
}

func integer(node ast.Node) (int64, bool) {
	if minus, ok := node.(*ast.UnaryNode); ok && minus.Operator == "-" {
		n, ok := integer(minus.Node)
		return -n, ok
	}
	if literal, ok := node.(*ast.IntegerNode); ok {
		return int64(literal.Value), true
	}
	return 0, false
}

// inBounds reports whether guard is a comparison that the known ones settle.
func inBounds(guard ast.Node, known []ast.Node) bool {
	want, ok := boundOf(guard)
	if !ok {
		return false
	}
	low, high := int64(math.MinInt64), int64(math.MaxInt64)
	n, bounded := integer(want.term)
	if bounded {
		low, high = n, n
	}
	for _, k := range known {
		if b, ok := boundOf(k); ok && !b.outside && b.term.String() == want.term.String() {
			low, high, bounded = max(low, b.low), min(high, b.high), true
		}
	}
	if want.outside {
		return bounded && (high < want.low || low > want.high)
	}
	return bounded && low >= want.low && high <= want.high
}
