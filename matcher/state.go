package matcher

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// ProbeKind says what a Probe reads of an operand.
type ProbeKind uint8

// The kinds of probe.
const (
	DefiningOpcode ProbeKind = iota
	Integer
	Spelling // of an operand such as a predicate or an intrinsic
	Register // the name of a physical one
)

// Probe reads one operand: Index of the instruction that the register at Parent leads to, or of the root.
type Probe struct {
	Kind   ProbeKind
	Parent *Probe
	Index  int
}

// Test is a value that a case needs a probe to give.
type Test struct {
	Probe *Probe
	Value int64 // an opcode's, a spelling's or a register's symbol, or an integer
	Wraps bool  // the integer is taken at the operand's width
}

// variant is one way for a case to match: a choice of opcodes and commuted forms.
type variant struct {
	candidate *Candidate
	tests     []Test
}

func (v *variant) test(p *Probe) *Test {
	for k := range v.tests {
		if v.tests[k].Probe == p {
			return &v.tests[k]
		}
	}
	return nil
}

// State is a node of an Automaton: the cases that the tests so far leave.
type State struct {
	Probe *Probe // nil in a final state

	candidates []*Candidate
	variants   []*variant
	probed     []*Probe
	byWidth    []edges
	otherwise  *State
}

// edges are the ways out of a state for operands of one width. A nil state has not been built.
type edges struct {
	width int
	to    map[int64]*State
}

// Candidates returns the cases that s has left.
func (s *State) Candidates() []*Candidate { return s.candidates }

// Values returns those that lead from s to states of their own, in order.
func (s *State) Values() (values []int64) {
	for _, v := range s.variants {
		if t := v.test(s.Probe); t != nil {
			values = append(values, t.Value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// newState chooses the probe that the most variants test.
func (a *Automaton) newState(variants []*variant, probed []*Probe) *State {
	s := &State{variants: variants, probed: probed}
	a.states++
	for _, v := range variants {
		if n := len(s.candidates); n == 0 || s.candidates[n-1] != v.candidate {
			s.candidates = append(s.candidates, v.candidate)
		}
	}
	if len(s.candidates) < 2 || a.states > MaxStates {
		return s
	}
	votes := map[*Probe]int{}
	for _, v := range variants {
		for _, t := range v.tests {
			if !slices.Contains(probed, t.Probe) {
				if votes[t.Probe]++; votes[t.Probe] > votes[s.Probe] {
					s.Probe = t.Probe
				}
			}
		}
	}
	return s
}

func (a *Automaton) follow(s *State, root dsl.Value) *State {
	value, width, ok := a.read(s.Probe, root)
	if !ok {
		return a.Otherwise(s)
	}
	return a.Next(s, value, width)
}

// Next returns the state after s's probe gave value, from an operand of that width.
func (a *Automaton) Next(s *State, value int64, width int) *State {
	passes := func(t *Test) int64 {
		if t.Wraps {
			return dsl.SignExtend(t.Value, width)
		}
		return t.Value
	}
	at := slices.IndexFunc(s.byWidth, func(e edges) bool { return e.width == width })
	if at < 0 {
		at, s.byWidth = len(s.byWidth), append(s.byWidth, edges{width, map[int64]*State{}})
		for _, v := range s.variants {
			if t := v.test(s.Probe); t != nil {
				s.byWidth[at].to[passes(t)] = nil
			}
		}
	}
	next, tested := s.byWidth[at].to[value]
	if !tested {
		return a.Otherwise(s)
	}
	if next == nil {
		next = a.narrow(s, func(t *Test) bool { return passes(t) == value })
		s.byWidth[at].to[value] = next
	}
	return next
}

// Otherwise returns the state after s's probe gave a value that no case asks for.
func (a *Automaton) Otherwise(s *State) *State {
	if s.otherwise == nil {
		s.otherwise = a.narrow(s, func(*Test) bool { return false })
	}
	return s.otherwise
}

func (a *Automaton) narrow(s *State, passes func(*Test) bool) *State {
	var left []*variant
	for _, v := range s.variants {
		if t := v.test(s.Probe); t == nil || passes(t) {
			left = append(left, v)
		}
	}
	return a.newState(left, append(slices.Clip(s.probed), s.Probe))
}

func (a *Automaton) read(p *Probe, root dsl.Value) (value int64, width int, ok bool) {
	inst := a.reach(p.Parent, root)
	if inst.IsNil() {
		return 0, 0, false
	}
	view := a.context.View(inst)
	switch v := view.Operand(p.Index); {
	case p.Kind == DefiningOpcode:
		if def := definer(a.context, v); !def.IsNil() {
			return int64(def.Instr().Op), 0, true
		}
	case p.Kind == Integer && v.Kind == dsl.Int:
		return v.Int, view.Width(p.Index), true
	case p.Kind == Register && v.Kind == dsl.Reg && !v.Reg().IsVirtual():
		return int64(v.Reg().Name()), 0, true
	case p.Kind == Spelling && v.Kind == dsl.Operand:
		return int64(mir.Intern(v.Source().Text)), 0, true
	}
	return 0, 0, false
}

// reach returns the instruction that a DefiningOpcode probe reads, or the root for nil.
func (a *Automaton) reach(p *Probe, root dsl.Value) dsl.Value {
	if p == nil {
		return root
	}
	inst := a.reach(p.Parent, root)
	if inst.IsNil() {
		return inst
	}
	view := a.context.View(inst)
	return definer(a.context, view.Operand(p.Index))
}
