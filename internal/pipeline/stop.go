package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/plugin"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// stop rewrites the functions that come to one place. It reads them as one MIR file,
// which is the one that -save-temps keeps, and which messages name for want of a source line.
type stop struct {
	*module
	Stop
	session session
	unread  bytes.Reader
	reader  *mir.Reader // nil before the first function
	saved   savedFiles
	// understood says that the engine knows what the instructions here do, and which registers overlap.
	understood bool
	warned     bool    // of waits
	screen     *screen // nil if every function is to be sent

	document *mir.Document // the latest function
	original *mir.Document // a copy of it that no rule changes, made on first use
}

func (m *module) newStop(rules *rewriter.Rules, place Stop) (s *stop, err error) {
	s = &stop{module: m, Stop: place}
	if !m.options.Resend && m.options.SaveTemps == "" {
		s.screen = newScreen(m.target, place.Phases)
	}
	s.understood = slices.Contains(m.pipeline.Passes[place.To:], selector) || m.target != targets.Generic() ||
		slices.ContainsFunc(rules.Program().Files, func(f *dsl.File) bool { return f.Target.MatchesTriple(m.pipeline.Triple) })
	options := m.options.Options
	options.Triple, options.CPU, options.Features = "", "", ""
	if place.isLowering() {
		options.Limit = nil // half of it would be a wrong program, and so no help in finding another fault
	}
	if warn := options.OnWarning; warn != nil {
		options.OnWarning = func(warning *rewriter.Error) { warn(s.inSource(warning)) }
	}
	if fired := options.OnFiring; fired != nil {
		options.OnFiring = func(f rewriter.Firing) {
			f.File, f.Line, _ = s.position(f.File, f.Line, 0)
			fired(f)
		}
	}
	options.OnVerdict = func(v rewriter.FunctionVerdict) {
		if m.refuted = m.refuted || v.Verdict == rewriter.Refuted; m.options.OnVerdict != nil {
			v.File, v.Line, _ = s.position(v.File, v.Line, 0)
			m.options.OnVerdict(v)
		}
	}
	s.session, err = s.newSession(rules, options)
	return s, err
}

func (s *stop) hasUsersRules() bool {
	return slices.ContainsFunc(rulesOf(s.Phases), func(rule *dsl.Part) bool { return !rule.Pos.File.Embedded })
}

// function rewrites one, and appends its edits to the reply.
func (s *stop) function(request, reply *plugin.Message) error {
	heading, err := s.read(request)
	if err != nil {
		return err
	}
	s.saved.before.write(heading, s.document.Text)
	fn, err := s.session.Rewrite(s.document)
	if positioned, ok := errors.AsType[*rewriter.Error](err); ok {
		return s.inSource(positioned)
	} else if err != nil {
		return err
	}
	if fn.Changed() {
		if s.changed[fn.Name] = true; !s.understood {
			return fmt.Errorf("a rule has changed the selected code of %s, but the opcodes and registers of %s are not described, so nothing shows that to be safe; "+
				"describe the target in YAML, or apply generic rules under GlobalISel", fn.Name, s.pipeline.Triple)
		}
		s.warnOfWaits()
	}
	if s.options.SaveTemps != "" {
		s.saved.after.write(heading, string(fn.AppendText(nil)))
	}
	if !fn.Changed() && !s.options.Resend {
		return nil
	}
	before, err := s.asSent()
	if err == nil {
		err = fn.Parse(s.target)
	}
	if err == nil {
		plugin.Edits(reply, before, fn, s.options.Resend)
	}
	return err
}

// read turns to the function of a request, and returns the text of the IR before it.
func (s *stop) read(request *plugin.Message) (heading string, err error) {
	if source := request.TakeText(); s.reader == nil {
		if err := s.startFiles(source); err != nil {
			return "", err
		}
		s.reader = mir.NewReader(s.saved.before.path, &s.unread)
		s.reader.ReuseText = !s.session.KeepsText()
	}
	for _, done := range []*mir.Document{s.document, s.original} {
		if done != nil {
			done.Release()
		}
	}
	s.unread.Reset(request.TakeBytes())
	ir, err := s.reader.Next()
	if err != nil {
		return "", err
	}
	if s.document, err = s.reader.Next(); err != nil {
		return "", err
	}
	s.original, s.document.MoreHeader = nil, s.headers()
	return ir.Text, nil
}

// asSent returns the current function as LLVM has it.
func (s *stop) asSent() (_ *mir.Function, err error) {
	if s.original == nil {
		if s.original, err = mir.NewReader(s.document.File, strings.NewReader(s.document.Text)).Next(); err != nil {
			return nil, err
		}
	}
	fn, err := s.original.Function()
	if err != nil {
		return nil, err
	}
	return fn, fn.Parse(nil)
}

// headers returns the function that asks LLVM for a header's values that the plug-in does not send unasked.
func (s *stop) headers() func(path []string) (string, bool) {
	known := map[string]*mir.Function{}
	return func(path []string) (string, bool) {
		if known[path[0]] == nil {
			text := s.channel.Ask(plugin.NewMessage("header").Text(path[0])).TakeText()
			document, err := mir.NewReader(path[0], strings.NewReader(text)).Next()
			if err != nil {
				return "", false
			}
			if known[path[0]], err = document.Function(); err != nil {
				return "", false
			}
		}
		return known[path[0]].Header(path...)
	}
}

// position turns a position in the current function's MIR into one in the source, if LLVM knows that.
func (s *stop) position(file string, line, column int) (string, int, int) {
	if fn, err := s.asSent(); err == nil && file == s.document.File {
		for i := range fn.Instrs() {
			if int(i.Line-fn.Line) != line-int(s.document.Line) {
				continue
			}
			answer := s.channel.Ask(plugin.NewMessage("source").Int(int(i.ID)))
			if file, line, column := answer.TakeText(), answer.TakeInt(), answer.TakeInt(); line > 0 {
				return file, line, max(column, 1)
			}
		}
	}
	return file, line, column
}

// inSource moves a diagnostic to its source line, and names the function and the instruction that it is about.
func (s *stop) inSource(e *rewriter.Error) *rewriter.Error {
	fn, err := s.document.Function()
	if err != nil || e.File != s.document.File {
		return e
	}
	moved := *e
	if moved.File, moved.Line, moved.Column = s.position(e.File, e.Line, e.Column); moved.File != e.File {
		moved.Message, moved.Source = fmt.Sprintf("%s\n  in %s, at %s", e.Message, fn.Name, strings.TrimSpace(e.Source)), ""
	} else if e.Line > int(s.document.Line) {
		moved.Message += "\n  in " + fn.Name
	}
	return &moved
}

// refused words the complaint of LLVM's verifier, which follows a dump of the function.
func (s *stop) refused(complaint string) error {
	var names []string
	for _, phase := range s.Phases {
		names = append(names, phase.Name)
	}
	complaint = complaint[max(0, strings.Index(complaint, "*** Bad machine code")):]
	return fmt.Errorf("LLVM's verifier refuses what %s made (-save-temps keeps the machine IR):\n%.3000s", strings.Join(names, ", "), strings.TrimSpace(complaint))
}
