package pipeline

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/inlineasm"
	"github.com/rewrite/rewrite/internal/plugin"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets/mir"
)

// session is a rewriter.Session, or one that also looks into inline assembly.
type session interface {
	Rewrite(*mir.Document) (*mir.Function, error)
	KeepsText() bool
	Report() *rewriter.Report
}

func (s *stop) newSession(rules *rewriter.Rules, options rewriter.Options) (session, error) {
	if !slices.ContainsFunc(s.Phases, func(p *dsl.Phase) bool { return p.Name == inlineasm.Phase }) {
		return rules.NewSession(options, s.Phases...)
	}
	inside, err := inlineasm.NewSession(rules, &s.tools, options, s.Phases...)
	if err != nil {
		return nil, err
	}
	inside.Preamble = func() string { return s.channel.Ask(plugin.NewMessage("module-asm")).TakeText() }
	inside.OnFault = s.warnOfFault
	return inside, nil
}

// warnOfFault gives the warning at the statement's line of the source. Without debug information only clang knows that.
func (s *stop) warnOfFault(document *mir.Document, fault inlineasm.Fault) {
	if s.options.OnWarning == nil {
		return
	}
	message := fault.Rule + ": " + fault.Message
	warning := s.inSource(document.ErrorAt(fault.Statement.Line, message))
	question := plugin.NewMessage("warn").Int(int(fault.Statement.ID), fault.Row).Text("rewrite: " + message)
	if warning.File != document.File || !s.options.WholeBuild || s.channel.Ask(question).TakeInt() == 0 {
		s.options.OnWarning(warning)
	}
}
