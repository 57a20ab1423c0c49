package dsl

import (
	"maps"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
)

// Keywords maps each keyword that starts a declaration, a step or a line of one to how that is written.
func Keywords() map[string]string { return syntax.Forms() }

// Functions returns the built-ins and members that a file can use, in order of name.
func (p *Program) Functions(file *File) []*Function {
	all := slices.Concat(slices.Concat(slices.Collect(maps.Values(p.functions))...), Queries(file.Target))
	slices.SortStableFunc(all, func(a, b *Function) int {
		return strings.Compare(functionKey(a.Name, a.Member), functionKey(b.Name, b.Member))
	})
	return all
}

// Lookup returns the symbol that a name means in a file, or nil.
func (p *Program) Lookup(file *File, name string) *Symbol { return p.lookup(file, name) }

// NamesAt returns the parameters and local names of the rule, action or function
// whose text holds pos, as far as it has been checked. It serves after errors too.
func (p *Program) NamesAt(pos Pos) (names []Name) {
	p.checking.Lock()
	defer p.checking.Unlock()
	for _, part := range p.Parts {
		if part.Pos.File != pos.File || pos.Offset < part.chunk.Start || pos.Offset > part.chunk.End {
			continue
		}
		names = append(names, part.expressionNames...)
		for _, c := range part.cases {
			names = append(names, c.Names...)
		}
	}
	return slices.DeleteFunc(names, func(n Name) bool { return n.Text == "" })
}
