package dsl

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
)

// pendingTest is a test that may not have been read yet.
type pendingTest struct {
	file    *File
	chunk   syntax.Chunk
	phase   *Phase
	checked bool
	test    *Test
}

// Tests returns the tests of the files that have been checked whole.
func (p *Program) Tests() []*Test {
	p.checking.Lock()
	defer p.checking.Unlock()
	var tests []*Test
	for _, t := range p.tests {
		if t.test != nil {
			tests = append(tests, t.test)
		}
	}
	return tests
}

func (p *Program) checkTest(pending *pendingTest) {
	if pending.checked {
		return
	}
	pending.checked = true
	file := pending.file
	decl := p.parse(file, pending.chunk)
	if decl == nil {
		return
	}
	end := decl.Test.Close.Pos.Offset
	t := &Test{Name: decl.Test.Name.Text, Pos: Pos{file, pending.chunk.Start}, End: Pos{file, end}, ExpectSpan: [2]int{end, end}}
	if slices.Contains(p.Phases, pending.phase) {
		t.Phase = pending.phase
	}
	for _, line := range decl.Test.Lines {
		p.addTestLine(t, line)
	}
	if t.Given.Pos.File == nil {
		p.errorf(t.Pos, "this test has no \"given\"")
	}
	pending.test = t
}

func (p *Program) addTestLine(t *Test, line syntax.TestLine) {
	file := t.Pos.File
	pos := Pos{file, line.Pos.Offset}
	outcome := func(end int) {
		if t.ExpectSpan[0] == t.ExpectSpan[1] {
			t.ExpectSpan = [2]int{pos.Offset, end}
		} else if t.Expect != nil {
			p.errorf(pos, "this test already says what to expect")
		}
	}
	switch {
	case line.Flags != nil:
		t.Flags = append(t.Flags, strings.Fields(file.Text[line.Flags.Start:line.Flags.End])...)
	case line.Header != nil:
		t.Header = append(t.Header, line.Header.Text)
	case line.Given != nil:
		if t.Given.Pos.File != nil {
			p.errorf(pos, "a test has one \"given\"")
		}
		t.Given, _ = testBody(file, line.Given)
	case line.Unchanged:
		t.Unchanged = true
		outcome(pos.Offset + strings.Index(file.Text[pos.Offset:], "unchanged") + len("unchanged"))
	case line.Blocked != nil:
		t.Unchanged, t.Blocked = true, append(t.Blocked, file.Text[line.Blocked.Start:line.Blocked.End])
		outcome(line.Blocked.End)
	case line.Warning != nil:
		t.Warnings = append(t.Warnings, line.Warning.Text)
	case line.Error != nil:
		t.Errors = append(t.Errors, line.Error.Text)
	default:
		body, end := testBody(file, line.Expect)
		outcome(end)
		t.Expect = &body
	}
}

func testBody(file *File, body *syntax.Body) (_ TestBody, end int) {
	if body.File != nil {
		return TestBody{Pos: Pos{file, body.File.Start}, Path: body.File.Text}, body.File.End
	}
	lines := strings.Split(file.Text[body.MIR.Start:body.MIR.End], "\n")
	for k, line := range lines {
		lines[k] = strings.TrimRight(line[:syntax.CodeEnd(line)], " \t\r")
	}
	return TestBody{Pos: Pos{file, body.MIR.Start}, Text: strings.Join(lines, "\n")}, body.MIR.End
}
