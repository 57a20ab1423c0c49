// Package update writes what the rules really give into the "expect" of tests.
//
// It changes nothing else in a rule file, and keeps the comments of an old "expect".
package update

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

// Plan gathers new expectations. The zero Plan has none.
type Plan struct {
	edits map[*dsl.File][]udiff.Edit
	files map[string]string // of "expect file"
}

// Add plans the update of a test, and reports whether it takes one. A test
// that expects a rule to be blocked states an intent, and is left to fail.
func (p *Plan) Add(t *dsl.Test, result rewriter.TestResult) (bool, error) {
	if !result.Outdated || len(t.Blocked) > 0 {
		return false, nil
	}
	file := t.Pos.File
	if file.Embedded {
		return false, errors.New("the built-in rules cannot be updated; name their files")
	}
	if p.edits == nil {
		p.edits, p.files = map[*dsl.File][]udiff.Edit{}, map[string]string{}
	}
	var lines []string
	switch {
	case t.Expect != nil && t.Expect.Path != "":
		p.files[file.Beside(t.Expect.Path)] = result.Output
		return true, nil
	case result.Report.Changed == 0:
		lines = []string{"expect unchanged"}
	case t.Given.Path != "":
		path := strings.TrimSuffix(t.Given.Path, ".mir") + ".expected.mir"
		if _, err := os.Stat(file.Beside(path)); !errors.Is(err, fs.ErrNotExist) || p.files[file.Beside(path)] != "" {
			return false, t.Pos.Error(fmt.Sprintf("%s exists already; say where this test's result goes, with expect file \"NAME\"", path))
		}
		p.files[file.Beside(path)], lines = result.Output, []string{fmt.Sprintf("expect file %q", path)}
	default:
		lines = append([]string{"expect"}, body(t, result.Output)...)
	}
	p.edits[file] = append(p.edits[file], edit(t, lines))
	return true, nil
}

// Files returns the new text of each file that changes, by its path.
func (p *Plan) Files() (map[string]string, error) {
	for file, edits := range p.edits {
		onDisk, err := os.ReadFile(file.Path)
		if err != nil {
			return nil, err
		}
		mark, same := strings.CutSuffix(string(onDisk), file.Text)
		if !same || mark != "" && mark != "\uFEFF" {
			return nil, fmt.Errorf("%s changed while its tests ran", file.Path)
		}
		text, err := udiff.Apply(file.Text, edits)
		if err != nil {
			return nil, err
		}
		p.files[file.Path] = mark + text
	}
	return p.files, nil
}

// body returns the lines of the function in output, each after a tab for every level of its nesting.
func body(t *dsl.Test, output string) (lines []string) {
	_, output, _ = strings.Cut(output, "\nbody:")
	all := strings.Split(output, "\n")[1:]
	labelled := strings.HasPrefix(strings.TrimSpace(t.Given.Text), "bb.") || strings.Contains(output, " bb.1")
	depth := 1
	for _, line := range all {
		line = strings.TrimSpace(line)
		isLabel := strings.HasPrefix(line, "bb.")
		if isLabel || line == "}" {
			depth = max(1, depth-1)
		}
		if line == "" || isLabel && !labelled && len(lines) == 0 {
			continue
		}
		lines = append(lines, strings.Repeat("\t", depth)+line)
		if isLabel || strings.HasSuffix(line, "{") {
			depth++
		}
	}
	return lines
}

// edit puts lines in place of a test's "expect", or before its closing brace, in the file's own indentation and line ends.
func edit(t *dsl.Test, lines []string) udiff.Edit {
	text, start, end := t.Pos.File.Text, t.ExpectSpan[0], t.ExpectSpan[1]
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	given := text[strings.LastIndexByte(text[:t.Given.Pos.Offset], '\n')+1:]
	indent := cmp.Or(given[:len(given)-len(strings.TrimLeft(given, " \t"))], "  ")
	if start < end {
		end = len(strings.TrimRight(text[:end], " \t\r"))
		if rest, _, _ := strings.Cut(text[end:], "\n"); strings.HasPrefix(strings.TrimSpace(rest), "//") {
			end += len(strings.TrimRight(rest, "\r"))
		}
		lines = withComments(lines, strings.Split(text[start:end], "\n"))
	}
	for k, line := range lines {
		code := strings.TrimLeft(line, "\t")
		lines[k] = strings.Repeat(indent, 1+len(line)-len(code)) + code
	}
	block := strings.Join(lines, newline)
	if start < end {
		return udiff.Edit{Start: start, End: end, New: strings.TrimPrefix(block, indent)}
	}
	return udiff.Edit{Start: len(strings.TrimRight(text[:start], " \t\r\n")), End: end, New: newline + block + newline}
}

// withComments carries the comments of the old lines over. Each stays with its
// instruction if that is still there, and otherwise goes above the next that is.
func withComments(lines, old []string) []string {
	var out, waiting []string
	flush := func(depth int) {
		for _, comment := range waiting {
			out = append(out, strings.Repeat("\t", depth)+comment)
		}
		waiting = nil
	}
	for _, line := range old {
		code, comment, hasComment := strings.Cut(strings.TrimSpace(line), "//")
		at := slices.IndexFunc(lines, func(l string) bool { return strings.TrimSpace(l) == strings.TrimSpace(code) })
		if at < 0 {
			if hasComment {
				waiting = append(waiting, "//"+comment)
			}
			continue
		}
		flush(1)
		if out, lines = append(out, lines[:at+1]...), lines[at+1:]; hasComment {
			out[len(out)-1] += " //" + comment
		}
	}
	if len(out) == 0 {
		flush(0)
	}
	flush(1)
	return append(out, lines...)
}
