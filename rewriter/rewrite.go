package rewriter

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/engine"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Rewrite applies the rules to the MIR in src and writes the result to dst,
// function by function. name is the file's, for messages. After an error, what
// was written is incomplete.
func (r *Rules) Rewrite(dst io.Writer, name string, src io.Reader, options Options) (*Report, error) {
	return r.RewriteSource(dst, Open(name, src), options)
}

// RewriteSource is Rewrite for a file that has been opened ahead.
func (r *Rules) RewriteSource(dst io.Writer, src *Source, options Options) (*Report, error) {
	if len(options.Phases) > 0 {
		r.checkAhead(options.Phases, src)
	}
	<-src.ready
	run, err := r.newRun(options)
	if err != nil {
		return nil, err
	}
	return run.stream(dst, src)
}

// checkAhead uses the wait for a file's IR to check those shipped rules of the named phases that are for any CPU.
func (r *Rules) checkAhead(phases []string, src *Source) {
	for _, part := range r.program.Parts {
		if part.Stage != nil && part.When == nil && slices.Contains(phases, part.Stage.Phase.Name) && !src.isReady() {
			new(dsl.Context).Catch(func() { part.Cases() }) // the run meets a fault again, and reports it
		}
	}
}

// run is one application of rules to one file.
type run struct {
	*Rules
	options Options
	config  *engine.Config
	warned  map[string]bool // about the target, which is said once for a file
	refuted bool

	// Tools of this package may narrow the phases, and look at each function when its phases have run.
	only     []*dsl.Phase
	fallback *targets.Target // of a file that names none
	inspect  func(*mir.Document, *engine.Machine, *engine.Result) error
}

func (r *Rules) newRun(options Options) (*run, error) {
	config, err := r.configure(&options)
	return &run{Rules: r, options: options, config: config, warned: map[string]bool{}}, err
}

// firing gives a firing its public form.
func firing(file, function string, f engine.Firing) Firing {
	out := Firing{File: file, Line: int(f.Line), Function: function, Rule: f.Rule.Name, Reasons: f.Reasons, Changes: f.Changes, FactsOnly: f.FactsOnly}
	for _, c := range f.Cases {
		out.Cases = append(out.Cases, c.Name)
	}
	if len(out.Reasons) == 0 {
		sentence, _, _ := strings.Cut(strings.Join(strings.Fields(f.Rule.Pos.Doc()), " "), ". ")
		out.Reasons = []string{cmp.Or(strings.TrimSuffix(sentence, "."), "it matches here")}
	}
	return out
}
