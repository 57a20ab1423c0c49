package program

import (
	"slices"

	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Pair is a function before and after a rewrite, with what goes into both and what comes out.
type Pair struct {
	*Setting
	changes
	Versions [2]*Program
	Inputs   []Input
	Outputs  []Output
}

// Differences gives a Pair that has only its Setting and what differs. An error is a fault in the semantics.
func Differences(set *semantics.Set, cpu *targets.Subtarget, before, after *mir.Function) (*Pair, error) {
	versions := [2]*mir.Function{before, after}
	s, err := newSetting(set, cpu, versions)
	return &Pair{Setting: s, changes: findChanges(versions)}, err
}

// Opening says which of an instruction's constants, by a bit for each operand, and which of its flags are to have no fixed value.
type Opening func(i *mir.Instr) (operands uint64, flags mir.InstrFlags)

// NewPair prepares two versions of a function, which may be the same. An error is a fault in the semantics.
func NewPair(set *semantics.Set, cpu *targets.Subtarget, before, after *mir.Function) (*Pair, error) {
	return NewOpenPair(set, cpu, before, after, nil)
}

// NewOpenPair is NewPair for a run on unknowns, in which every flag counts but for the semantics.Licences.
func NewOpenPair(set *semantics.Set, cpu *targets.Subtarget, before, after *mir.Function, open Opening) (*Pair, error) {
	pair, err := Differences(set, cpu, before, after)
	if err != nil {
		return nil, err
	}
	s, versions := pair.Setting, [2]*mir.Function{before, after}
	s.open, pair.Inputs, pair.Outputs = open, s.findInputs(versions), s.findOutputs(versions)
	for v, f := range versions {
		if pair.Versions[v], err = compile(f, s, &pair.changes); err != nil {
			return nil, err
		}
	}
	if err := pair.start(); err != nil {
		return nil, err
	}
	for v, p := range pair.Versions {
		for _, in := range pair.Inputs {
			p.Inputs = append(p.Inputs, Source{in.Reg, in.placeIn(p)})
		}
		for _, out := range pair.Outputs {
			p.Outputs = append(p.Outputs, p.Register(out[v]))
		}
	}
	return pair, nil
}

// IsInert reports whether the versions are the same but for instructions that do nothing.
func (p *Pair) IsInert() bool {
	isIdle := func(i *mir.Instr) bool { return i.Debug || p.Semantics.DoesNothing(i.Op) }
	for _, at := range p.ChangedBlocks {
		var lines [2][]string
		for v, version := range p.Versions {
			for i := version.Function.Blocks[at].First; i != nil; i = i.Next {
				if !isIdle(i) {
					lines[v] = append(lines[v], p.Spelt[i])
				}
			}
		}
		if !slices.Equal(lines[0], lines[1]) {
			return false
		}
	}
	return len(p.ChangedBlocks) > 0
}
