package show

import (
	"strings"

	"github.com/rewrite/rewrite/dsl"
)

// Rules lists phases in the order that they run, each with its rules and their comments.
func (p *Printer) Rules(phases []*dsl.Phase) {
	for k, phase := range phases {
		if k > 0 {
			p.line(0)
		}
		p.line(0, p.paint(heading, "phase "+phase.Name), " ", p.paint(plain, "("+strings.Join(settings(phase), "; ")+")"), p.paint(faint, "  "+phase.Pos.String()))
		if phase.Pos.Offset > 0 {
			p.comment(1, phase.Pos)
		}
		for _, stage := range phase.Stages {
			if len(phase.Stages) > 1 {
				p.line(1, p.paint(heading, "stage "+stage.Name))
			}
			for _, part := range stage.Rules.Parts {
				p.cases(part)
			}
		}
	}
}

// Cases lists the cases of actions and functions with their comments.
func (p *Printer) Cases(program *dsl.Program) {
	p.line(0)
	p.line(0, p.paint(heading, "actions and functions"))
	for _, part := range program.Parts {
		if part.Stage == nil {
			p.cases(part)
		}
	}
}

func settings(phase *dsl.Phase) []string {
	words := []string{"target " + phase.Target.Name}
	add := func(keyword, value string) {
		if value != "" {
			words = append(words, keyword+" "+value)
		}
	}
	add("requires", phase.Requires.String())
	for _, when := range phase.When {
		add("when", prose(when.Text))
	}
	add("auto", phase.Auto.String())
	add("after", strings.Join(phase.After, ", "))
	if phase.Never {
		words = append(words, "runs only when named")
	}
	return words
}

func (p *Printer) cases(part *dsl.Part) {
	for _, c := range part.Cases() {
		p.line(1, part.Definition.Keyword, " ", p.paint(strong, c.Name), p.paint(faint, "  "+c.Pos.String()))
		p.comment(3, c.Pos)
	}
}

func (p *Printer) comment(depth int, pos dsl.Pos) {
	for line := range strings.Lines(pos.Doc()) {
		if line = strings.TrimSpace(line); line != "" {
			p.line(depth, Printable(line))
		}
	}
}
