package assembly

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/rewrite/rewrite/internal/lift"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets/mir"
)

// Refusal lists the repairs that cannot be written into a text.
type Refusal []error

func (r Refusal) Error() string   { return errors.Join(r...).Error() }
func (r Refusal) Unwrap() []error { return r }

// mostRounds bounds how often a repaired text is repaired again, since a rule may find fault with what another has inserted.
const mostRounds = 4

// RepairText returns a file of assembly with all repairs made, and every other byte kept. If one cannot be made, the error is a Refusal.
func (c *Checker) RepairText(name, contents string) (string, *Result, error) {
	t, err := c.open(name, contents)
	if err != nil {
		return "", nil, err
	}
	result, quiet := t.newResult(), c.quiet()
	repairs, complete, err := c.check(t, result)
	for round, found := 0, result; err == nil && (len(repairs) > 0 || !complete); round++ {
		if !complete || round == mostRounds {
			return "", nil, Refusal{fmt.Errorf("%s: the rules change the flow of control or go on changing the code, so nothing is written", name)}
		}
		if t, err = c.repaired(t, repairs, found.Findings); err == nil {
			found = &Result{Report: new(rewriter.Report)}
			repairs, complete, err = quiet.check(t, found)
		}
	}
	if err != nil {
		return "", nil, err
	}
	return contents[:len(contents)-len(strings.TrimPrefix(contents, byteOrderMark))] + t.Text, result, nil
}

// repaired makes the repairs, and assembles the result to see that it is what they meant.
func (c *Checker) repaired(t *text, repairs []repair, findings []Finding) (*text, error) {
	e := newEditor(c.Tools, t, findings)
	for _, r := range repairs {
		if err := e.make(r); err != nil {
			return nil, err
		}
	}
	if e.refusal != nil {
		return nil, e.refusal
	}
	source := t.Source
	source.Text = e.result()
	after, err := c.assemble(source, t.target)
	if _, ok := errors.AsType[mc.Rejection](err); ok {
		return nil, Refusal{fmt.Errorf("%s: the repaired text would not assemble, so nothing is written:\n%v", t.Name, err)}
	} else if err != nil {
		return nil, err
	}
	if e.compare(after, repairs); e.refusal != nil {
		return nil, e.refusal
	}
	return after, nil
}

// editor turns repairs into edits of a text.
type editor struct {
	*text
	tools    *mc.Tools
	findings []Finding
	// first and last have the ends of what each statement of the file gives, by its offset.
	first, last map[int]*mc.Statement
	edits       []edit
	refusal     Refusal
	refused     map[Place]bool
}

type edit struct {
	start, end int
	text       string
}

func newEditor(tools *mc.Tools, t *text, findings []Finding) *editor {
	e := &editor{text: t, tools: tools, findings: findings, first: map[int]*mc.Statement{}, last: map[int]*mc.Statement{}, refused: map[Place]bool{}}
	for k := range t.Statements {
		if st := &t.Statements[k]; st.File == "" {
			e.first[st.Offset], e.last[st.Offset] = cmp.Or(e.first[st.Offset], st), st
		}
	}
	return e
}

// refuse adds the hazards of the instruction to the reason.
func (e *editor) refuse(i *lift.Instr, why string) {
	place := e.place(i)
	if e.refused[place] {
		return
	}
	e.refused[place] = true
	for _, f := range e.findings {
		if f.at == i && !f.IsDoubt {
			why += "\n  " + f.Rule + ": " + f.Text()
		}
	}
	e.refusal = append(e.refusal, place.Error(why))
}

func (e *editor) startsStatement(i *lift.Instr) bool {
	st := i.Statement
	return st.File == "" && e.first[st.Offset] == st && i.Address-e.Program.Object.SectionAt(i.Address).Address == int64(st.Start)
}

// endedStatement returns the statement of the file whose last byte is i's, or nil. A repetition does not end on its line.
func (e *editor) endedStatement(i *lift.Instr) *mc.Statement {
	st := e.StatementAt(i.End() - 1)
	if st.File != "" || e.last[st.Offset] != st || i.End()-e.Program.Object.SectionAt(i.Address).Address != int64(st.End) {
		return nil
	} else if directive := strings.ToLower(code(e.Text[st.Offset:])); strings.HasPrefix(directive, ".rep") || strings.HasPrefix(directive, ".irp") {
		return nil
	}
	return st
}

// obstacle says why nothing can be written beside an instruction.
func obstacle(i *lift.Instr) string {
	switch st := i.Statement; {
	case st.File != "":
		return "this repair would fall in an included file, so nothing is changed"
	case st.Expanded != "":
		return "this repair would fall inside a macro or repetition, so nothing is changed"
	}
	return "this repair would fall inside a data directive, so nothing is changed"
}

func (e *editor) make(r repair) error {
	i, st := r.at, r.at.Statement
	var lines [3][]string
	for k, instrs := range [][]*mir.Instr{r.Before, r.After, {r.Now}} {
		for _, other := range instrs {
			if other == nil {
				continue
			}
			line, err := i.Spell(e.tools, other)
			if err != nil {
				return err
			} else if line == "" {
				e.refuse(i, fmt.Sprintf("this repair needs %s, which cannot be written as assembly here, so nothing is changed", other.Op))
				return nil
			}
			lines[k] = append(lines[k], line)
		}
	}
	before, after, now := lines[0], lines[1], lines[2]
	if (r.Erased || r.Now != nil) && (st.File != "" || st.Expanded != "" || st.Kind != mc.Instruction) {
		e.refuse(i, obstacle(i))
		return nil
	}
	if r.Erased {
		e.replace(st, before)
	} else if before != nil && e.startsStatement(i) {
		e.insertBefore(st, before)
	} else if before != nil && !i.Landing && e.endedStatement(e.Instrs[i.Index-1]) != nil {
		e.insertAfter(e.endedStatement(e.Instrs[i.Index-1]), before)
	} else if before != nil {
		e.refuse(i, obstacle(i))
	}
	if now != nil {
		was, err := i.Print(e.tools)
		if err != nil {
			return err
		}
		e.change(st, was, now[0])
	}
	if ended := e.endedStatement(i); after != nil && ended != nil {
		e.insertAfter(ended, after)
	} else if next := e.At(i.End()); after != nil && next != nil && !next.Landing && e.startsStatement(next) {
		e.insertBefore(next.Statement, after)
	} else if after != nil {
		e.refuse(i, obstacle(i))
	}
	return nil
}
