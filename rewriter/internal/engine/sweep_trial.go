package engine

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/targets/mir"
)

// Sweeps take every instruction one generation further at a time, so on a large function they reach a limit only after
// millions of rewrites. A stage that has done much work therefore makes a trial on a copy of the function: it follows a
// few instructions alone through their generations. A trial can end the stage with an error, and has no other effect.

const (
	smallFunction = 1_000  // instructions; a smaller one soon reaches a limit
	largeFunction = 10_000 // from here on even a few dozen sweeps take long
	trialSeeds    = 256    // instructions of each kind that a trial starts from
	trialVisits   = 50_000 // that a trial makes, in all
	trialUsers    = 8      // of a register that a rewrite names, which are visited after it
	trialSpacing  = 8      // the factor by which the work or the generation grows from one trial to the next
)

// suspicion says when the next trial is due.
type suspicion struct {
	workDue             int // work is firings and instructions made
	deepest, deepestDue int32
}

func newSuspicion(size int) suspicion {
	if size < smallFunction {
		return suspicion{workDue: math.MaxInt, deepestDue: math.MaxInt32}
	} else if size < largeFunction {
		return suspicion{workDue: 300_000, deepestDue: 32}
	}
	return suspicion{workDue: 300_000, deepestDue: 4}
}

func (s *sweeper) suspect() bool {
	switch {
	case s.stage.Once || s.trial != nil || s.config.Budget != nil:
		return false
	case s.firings+s.made >= s.workDue:
		s.workDue *= 2
	case s.deepest >= s.deepestDue:
		s.deepestDue *= trialSpacing
	default:
		return false
	}
	return true
}

// trial is the state of the sweeper that works on the copy.
type trial struct {
	open       []*mir.Instr // to be visited, the last first
	freshInstr []bool       // by ID: it was copied, and no rewrite has touched it
	freshReg   []bool
}

// foresee returns an error if some instruction, left to itself, is rewritten for more than maxGenerations.
func (s *sweeper) foresee() error {
	config := Config{Options: s.config.Options, Disabled: s.config.Disabled, Lifting: s.config.Lifting, Semantics: s.config.Semantics, PlainSweeps: s.config.PlainSweeps}
	m := New(&config, s.Subtarget)
	twins := s.copyTo(m)
	if twins == nil {
		return nil
	}
	t := &trial{freshInstr: slices.Repeat([]bool{true}, int(m.Fn.NumInstrs)), freshReg: slices.Repeat([]bool{true}, len(m.Fn.VRegs))}
	other := m.sweeper(s.stage)
	other.trial = t
	seeds := s.seeds()
	for visits := 0; visits < trialVisits && len(seeds)+len(t.open) > 0; visits++ {
		if len(t.open) == 0 {
			t.open, seeds = append(t.open, twins[seeds[0].ID]), seeds[1:]
		}
		i := t.open[len(t.open)-1]
		if t.open = t.open[:len(t.open)-1]; i.Removed || i.Debug || m.guarded(func() error { return other.visit(i) }) == nil {
			continue
		} else if other.deepest <= maxGenerations {
			break // any other error is for the sweeps to find
		}
		s.suspects, s.firings = other.suspects, s.firings+other.firings
		return s.noFixpoint()
	}
	return nil
}

// seeds returns some of the instructions that rewrites have made or fired at: those of the latest generations, and then
// a sample of all.
func (s *sweeper) seeds() []*mir.Instr {
	var all []*mir.Instr
	for i := range s.Fn.Instrs() {
		if s.generation[i.ID] > 0 {
			all = append(all, i)
		}
	}
	// A fixed stride could fall in step with the code, and so miss one kind of instruction.
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(all), func(a, b int) { all[a], all[b] = all[b], all[a] })
	sample := slices.Clone(all[:min(len(all), trialSeeds)])
	slices.SortStableFunc(all, func(a, b *mir.Instr) int { return cmp.Compare(s.generation[b.ID], s.generation[a.ID]) })
	return append(all[:len(sample)], sample...)
}

// follow queues what a rewrite in a trial may have enabled. One that draws on a new part of the function may end when
// the function does, so its generations count from the start again.
func (s *sweeper) follow(edits []mir.Edit) {
	t, fresh := s.trial, false
	take := func(set []bool, k int) {
		if k < len(set) && set[k] {
			set[k], fresh = false, true
		}
	}
	var changed []*mir.Instr
	for _, e := range edits {
		if e.Instr == nil {
			continue
		}
		take(t.freshInstr, int(e.Instr.ID))
		changed = append(changed, e.Instr)
		for k := range e.Instr.Ops {
			if o := &e.Instr.Ops[k]; o.Reg.IsVirtual() {
				take(t.freshReg, int(o.Reg))
				if o.IsDef() && s.Fn.VRegs[o.Reg].NumUses <= trialUsers {
					for use := range s.Fn.Uses(o.Reg) {
						t.open = append(t.open, use.Parent)
					}
				}
			}
		}
	}
	t.open = append(append(t.open, changed...), s.Root)
	if s.generation = container.Grown(s.generation, int(s.Fn.NumInstrs)); fresh {
		s.generation[s.Root.ID] = 0
	}
}

// copyTo has another machine begin on a copy of the function and its facts. It returns the copy of each instruction,
// by ID, or nil if there can be no true copy.
func (s *sweeper) copyTo(other *Machine) []*mir.Instr {
	document, err := mir.NewReader("", bytes.NewReader(s.Fn.AppendText(nil))).Next()
	if err != nil {
		return nil
	}
	fn, err := document.Function()
	if err != nil {
		return nil
	}
	other.Triple = s.Triple
	if other.Begin(fn, s.Module()); other.Parse() != nil || fn.IsSSA() != s.Fn.IsSSA() {
		return nil
	}
	twins, copies := make([]*mir.Instr, s.Fn.NumInstrs), slices.Collect(fn.Instrs())
	for i := range s.Fn.Instrs() {
		if len(copies) == 0 || len(copies[0].Ops) != len(i.Ops) || !s.CopyFacts(i, other.runner.Transaction, copies[0]) {
			return nil
		}
		twins[i.ID], copies[0].Line, copies = copies[0], i.Line, copies[1:]
	}
	other.runner.Commit()
	return twins
}
