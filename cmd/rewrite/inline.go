package main

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/rewrite/rewrite/internal/assembly"
	"github.com/rewrite/rewrite/internal/inlineasm"
	"github.com/rewrite/rewrite/internal/lift"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets/mir"
)

// rewriteLookingInside is Rules.Rewrite for -inline-asm.
func (a *apply) rewriteLookingInside(dst io.Writer, name string, src io.Reader) (*rewriter.Report, error) {
	options := a.options
	if options.Limit != nil {
		options.Limit = new(*options.Limit) // apply.fired counts down the run's
	}
	session, err := inlineasm.NewSession(a.rules, &a.code.tools, options)
	if err != nil {
		return nil, err
	}
	var preamble strings.Builder
	session.Preamble = preamble.String
	session.OnFault = func(document *mir.Document, fault inlineasm.Fault) {
		if a.check && fault.Rule != lift.UnknownRegister {
			place := assembly.Place{File: name, Line: int(fault.Statement.Line), Column: 1}
			a.findings = append(a.findings, assembly.Finding{Place: place, Rule: fault.Rule, Message: fault.Message, IsDoubt: fault.IsDoubt})
		} else {
			printWarning(document.ErrorAt(fault.Statement.Line, fault.Rule+": "+fault.Message))
		}
	}
	moduleAsm := regexp.MustCompile(`(?m)^\s*module asm (".*")`)
	for reader := mir.NewReader(name, src); ; {
		document, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return session.Report(), nil
		} else if err != nil {
			return nil, err
		}
		text := document.Text
		if document.IsFunction() {
			fn, err := session.Rewrite(document)
			if err != nil {
				return nil, err
			}
			text = string(fn.AppendText(nil))
		} else {
			for _, line := range moduleAsm.FindAllStringSubmatch(text, -1) {
				preamble.WriteString(inlineasm.Unquote(line[1]) + "\n")
			}
		}
		if a.options.StripComments {
			text = mir.StripComments(text)
		}
		if _, err := io.WriteString(dst, text); err != nil {
			return nil, err
		}
		document.Release()
	}
}

// inlineWatch finds the first inline assembly in MIR as that is read.
type inlineWatch struct {
	io.Reader
	tail  []byte // of what was read, which may be the start of the word
	lines int    // before the place, once that is found
	found bool
}

func (w *inlineWatch) Read(p []byte) (int, error) {
	word := []byte("INLINEASM")
	n, err := w.Reader.Read(p)
	if w.found {
		return n, err
	}
	before, _, found := bytes.Cut(p[:n], word)
	if w.tail = append(w.tail, p[:min(n, len(word))]...); bytes.Contains(w.tail, word) && !bytes.HasPrefix(p[:n], word) {
		before, found = nil, true
	}
	if n > len(word) {
		w.tail = append(w.tail[:0], p[n-len(word):n]...)
	}
	w.lines, w.found = w.lines+bytes.Count(before, []byte("\n")), found
	return n, err
}

// warn says that -check has not looked, if the hazards were searched for.
func (w *inlineWatch) warn(name string, report *rewriter.Report) {
	if _, ran := report.Elapsed[inlineasm.Phase]; ran && w != nil && w.found {
		printWarning(&rewriter.Error{File: name, Line: w.lines + 1, Column: 1, Message: "-check did not look inside inline assembly, here or below; give -inline-asm"})
	}
}
