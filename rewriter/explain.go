package rewriter

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter/internal/engine"
	"github.com/rewrite/rewrite/targets/mir"
)

// Explanation is what the rules did with one instruction.
type Explanation struct {
	Instruction string // as the file has it
	// Firings are those at the instruction or at what replaced it, and those elsewhere that changed or removed it, in order.
	Firings []Firing
	// Misses has the last try of each rule that started at the instruction, or
	// matched it from another. Those that started at it come first, and then the nearest.
	Misses []*Miss
	// Untried has the rules that had no chance, each with the reason.
	Untried []*Miss
	// Err is the error that ended the function's run, if there was one.
	Err error
}

// Miss is how far a rule or case got, and what stopped it there.
type Miss struct {
	Case    *dsl.Case
	Pos     dsl.Pos // of the step, line or conjunct
	Reason  string
	Details []string // what decided the calls in a guard
	Safety  string   // the safety condition, if one stopped it
	Matched bool     // its first match succeeded
	Foreign bool     // not even its root has the right opcode
	Causes  []*Miss  // of the cases that the step called, nearest first

	// Of a rule only: the instruction that it was tried at.
	Line        int
	Instruction string
}

// Explain runs the rules on the one function of src that has an instruction at line.
func (r *Rules) Explain(name string, src io.Reader, line int, options Options) (*Explanation, error) {
	run, err := r.newRun(options)
	if err != nil {
		return nil, err
	}
	run.config.Lifting, run.config.Firings, run.config.Traces, run.config.ExplainLine = matcher.Nothing, true, true, int32(line)
	document, fn, err := functionAt(mir.NewReader(name, src), name, line)
	if err != nil {
		return nil, err
	}
	w := newWorker(run)
	s, err := w.setup(document, fn)
	if err != nil {
		return nil, err
	}
	m := s.machine
	m.Triple = s.triple
	result := m.Begin(fn, document.Module)
	if err := m.Parse(); err != nil {
		return nil, positioned(document, err)
	}
	op, err := opcodeAt(document, fn, int32(line))
	if err != nil {
		return nil, err
	}
	e := &Explanation{Instruction: strings.TrimSpace(document.ErrorAt(int32(line), "").Source)}
	named := run.named()
	for _, phase := range s.phases {
		skipped, err := m.Skips(phase, named)
		if err == nil {
			e.Untried = append(e.Untried, untried(m, run.config, phase, skipped, op)...)
			err = m.Run(phase, named)
		}
		if err != nil {
			e.Err = positioned(document, err)
			break
		}
	}
	for _, message := range s.warnings {
		if options.OnWarning != nil {
			options.OnWarning(document.ErrorAt(document.Line, message))
		}
	}
	e.gather(result, name, fn.Name, line)
	return e, nil
}

func functionAt(reader *mir.Reader, name string, line int) (*mir.Document, *mir.Function, error) {
	for {
		document, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil, nil, fmt.Errorf("%s has no line %d", name, line)
		case err != nil:
			return nil, nil, err
		case line > int(document.Line)+strings.Count(strings.TrimSuffix(document.Text, "\n"), "\n"):
			document.Release()
		case !document.IsFunction():
			return nil, nil, document.ErrorAt(int32(line), "this line is in no machine function")
		default:
			fn, err := document.Function()
			return document, fn, err
		}
	}
}

func opcodeAt(document *mir.Document, fn *mir.Function, line int32) (mir.Sym, error) {
	var nearest *mir.Instr
	for i := range fn.Instrs() {
		switch {
		case i.Line == line && i.Debug:
			return 0, document.ErrorAt(line, "no rule sees a debug instruction")
		case i.Line == line:
			return i.Op, nil
		case !i.Debug && (nearest == nil || i.Line-line < line-nearest.Line):
			nearest = i
		}
	}
	message := "this line has no instruction"
	if nearest != nil {
		message += fmt.Sprintf("; the nearest is at line %d", nearest.Line)
	}
	return 0, document.ErrorAt(line, message)
}

// untried lists the rules of a phase that will not be tried. skipped says why the whole phase will not run.
func untried(m *engine.Machine, config *engine.Config, phase *dsl.Phase, skipped string, op mir.Sym) (misses []*Miss) {
	for _, stage := range phase.Stages {
		for _, part := range stage.Rules.Parts {
			c := part.Cases()[0]
			miss := &Miss{Case: c, Pos: c.Pos, Foreign: c.Dispatch == nil || !matcher.Admits(&m.Context, c.Dispatch.Lines[0], op)}
			if skipped != "" {
				miss.Pos, miss.Reason = phase.Pos, "phase "+phase.Name+" did not run: "+skipped
			} else if config.Disabled != nil && config.Disabled(c) {
				miss.Reason = "it is disabled"
			} else if miss.Reason = m.Excludes(part.When); miss.Reason != "" {
				miss.Pos = part.When.Pos
			} else {
				continue
			}
			misses = append(misses, miss)
		}
	}
	return misses
}

func (e *Explanation) gather(result *engine.Result, file, function string, line int) {
	type try struct {
		root *mir.Instr
		rule *dsl.Case
	}
	seen := map[try]bool{}
	var last []engine.Attempt
	for _, a := range slices.Backward(result.Attempts) {
		if a.Miss != nil && !seen[try{a.Root, a.Miss.Case}] {
			seen[try{a.Root, a.Miss.Case}], last = true, append(last, a)
		} else if a.Miss == nil && a.Firing < len(result.Firings) {
			e.Firings = append(e.Firings, firing(file, function, result.Firings[a.Firing]))
		}
	}
	slices.Reverse(e.Firings)
	slices.Reverse(last)
	rank := func(a engine.Attempt) int {
		if int(a.Root.Line) == line {
			return a.Miss.Progress() + 1<<20
		}
		return a.Miss.Progress()
	}
	slices.SortStableFunc(last, func(a, b engine.Attempt) int { return rank(b) - rank(a) })
	for _, a := range last {
		miss := publicMiss(a.Miss)
		miss.Line, miss.Instruction = int(a.Root.Line), a.Text
		// That a rule does not fire on its own result is no news.
		if !slices.ContainsFunc(e.Firings, func(f Firing) bool { return f.Rule == miss.Case.Name }) {
			e.Misses = append(e.Misses, miss)
		}
	}
}

func publicMiss(m *engine.Miss) *Miss {
	out := &Miss{Case: m.Case, Pos: m.Pos, Reason: m.Reason, Details: m.Details, Matched: m.Matched, Foreign: m.Progress() == 0}
	for bit, name := range dsl.SafetyNames {
		if m.Broken&(1<<bit) != 0 {
			out.Safety = name
		}
	}
	for _, cause := range m.Causes {
		out.Causes = append(out.Causes, publicMiss(cause))
	}
	return out
}

// positioned gives a diagnostic of the engine its file and source line.
func positioned(document *mir.Document, err error) error {
	if d, ok := errors.AsType[*engine.Diagnostic](err); ok {
		return document.ErrorAt(d.Line, d.Message)
	}
	return err
}
