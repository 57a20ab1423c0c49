package formula

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// Call is a use of a function.
type Call struct {
	Name      string
	Arguments int
}

// Needs lists the names and the functions that f uses, other than its own and
// the built-in ones.
func (f *Formula) Needs() (names []string, calls []Call) {
	var w walker
	root := f.root()
	ast.Walk(&root, &w)
	for _, n := range w.identifiers {
		_, known := constants[n.Value]
		if !known && n.Value != "unknown" && !slices.Contains(w.declared, n.Value) && !slices.Contains(w.callees, ast.Node(n)) {
			names = append(names, n.Value)
		}
	}
	return names, slices.DeleteFunc(w.calls, func(c Call) bool { return isBuiltIn(c.Name, c.Arguments) })
}

type walker struct {
	identifiers []*ast.IdentifierNode
	callees     []ast.Node
	declared    []string
	calls       []Call
}

func (w *walker) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		w.identifiers = append(w.identifiers, n)
	case *ast.VariableDeclaratorNode:
		w.declared = append(w.declared, n.Name)
	case *ast.BuiltinNode:
		w.calls = append(w.calls, Call{n.Name, len(n.Arguments)})
	case *ast.CallNode:
		w.callees = append(w.callees, n.Callee)
		w.calls = append(w.calls, Call{n.Callee.String(), len(n.Arguments)})
	}
}
