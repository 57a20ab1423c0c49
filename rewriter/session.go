package rewriter

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// Session rewrites functions one at a time, for a program that gets them so.
// It is for one goroutine, on which it also calls the options' callbacks.
type Session struct {
	worker *worker
	counts Report
}

// NewSession returns a session that runs the phases or, with none, those that the options
// choose. It counts down the options' Limit, so several sessions can share one.
func (r *Rules) NewSession(options Options, phases ...*dsl.Phase) (*Session, error) {
	run, err := r.newRun(options)
	if err != nil {
		return nil, err
	}
	run.config.Budget, run.only = options.Limit, phases
	return &Session{worker: newWorker(run)}, nil
}

// Rewrite applies the rules to a document's function in place, and returns that.
// It may still be unparsed if it has not changed.
func (s *Session) Rewrite(document *mir.Document) (*mir.Function, error) {
	fn, err := document.Function()
	if err != nil {
		return nil, err
	}
	var b batch
	err = s.worker.apply(&b, document, fn)
	for _, event := range b.events {
		event()
	}
	if err != nil {
		return nil, positioned(document, err)
	}
	s.counts.Functions, s.counts.Changed = s.counts.Functions+b.functions, s.counts.Changed+b.changed
	return fn, nil
}

// KeepsText reports whether a registered function may hold on to the text of a document, which a mir.Reader must then not reuse.
func (s *Session) KeepsText() bool { return s.worker.hasRegistered }

// Report sums up the functions so far.
func (s *Session) Report() *Report {
	report := s.counts
	s.worker.addTo(&report)
	return &report
}
