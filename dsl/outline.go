package dsl

import (
	"slices"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/targets/mir"
)

// Outline is what a function must hold for a rule to match in it. It is known
// without checking the rule, which an embedded one may so be spared.
type Outline struct {
	Root    *PatternLine // only its Opcodes and Commutes are set
	Classes []string     // that a virtual register must have by name, as they have no members or subclasses
}

// Outline returns that of a rule.
func (p *Part) Outline() Outline {
	p.program.checking.Lock()
	defer p.program.checking.Unlock()
	out, file := Outline{Root: &PatternLine{Commutes: true}}, p.Pos.File
	lines := syntax.FirstPattern(file.Text, p.chunk)
	if n := len(lines); n > 0 && lines[n-1].Opcodes != nil {
		out.Root.Opcodes = p.program.opcodeSet(file, lines[n-1].Opcodes)
	}
	for _, line := range lines {
		for _, o := range slices.Concat(line.Defs, line.Uses) {
			if o.Class == nil || o.Class.Name == nil || p.program.lookup(file, o.Class.Name.Text) != nil {
				continue
			}
			if class := file.Target.Class(mir.Intern(o.Class.Name.Text)); class != nil && class.IsEmpty() {
				out.Classes = append(out.Classes, o.Class.Name.Text)
			}
		}
	}
	return out
}
