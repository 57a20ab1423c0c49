package engine

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Declarations returns the instructions whose position does not matter, in layout
// order. The list is kept until one of them comes or goes.
func (m *Machine) Declarations() dsl.Value {
	if m.declared == nil {
		list := new(dsl.Value)
		m.declared = list
		m.Fn.Watch(func(i *mir.Instr) {
			if m.is(i, targets.IsDeclaration) {
				*list = dsl.Value{}
			}
		})
	}
	if m.declared.IsNil() {
		var elems []dsl.Value
		for _, b := range m.Fn.Blocks {
			for i := b.First; i != nil; i = i.Next {
				if m.is(i, targets.IsDeclaration) {
					elems = append(elems, dsl.InstValue(i))
				}
			}
		}
		*m.declared = dsl.ListValue(elems)
	}
	return *m.declared
}
