package dsl

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/dsl/spell"
)

// declarePhases reads the phase lines of a file and enters the phases that it declares.
func (l *loader) declarePhases(file *File, chunks []syntax.Chunk) {
	if l.sections == nil {
		l.sections, l.declared = map[Pos]*syntax.Phase{}, map[Pos]*Phase{}
	}
	for _, chunk := range chunks {
		if chunk.Keyword != "phase" {
			continue
		}
		pos, decl := Pos{file, chunk.Name.Offset}, l.parse(file, chunk)
		key := scopedName{file.Embedded, file.Target, chunk.Name.Text}
		switch {
		case decl != nil && !decl.Phase.Declares:
			l.sections[pos] = decl.Phase
		case l.phases[key] != nil:
			if decl != nil {
				l.errorf(pos, "phase %s is already declared at %v; leave out the braces to add rules to it", key.name, l.phases[key].Pos)
			}
		case decl != nil && (decl.Phase.Stage != nil || decl.Phase.Last || decl.Phase.When != nil):
			l.errorf(pos, "the settings of a phase stand inside its braces")
		default:
			phase := &Phase{Name: key.name, Pos: pos, Target: file.Target}
			var settings []syntax.Setting
			if decl != nil {
				settings = decl.Phase.Settings
			}
			l.settle(phase, settings)
			l.phases[key], l.declared[pos] = phase, phase
		}
	}
}

func (l *loader) settle(phase *Phase, settings []syntax.Setting) {
	file := phase.Pos.File
	if phase.Name == "none" {
		l.errorf(phase.Pos, "-run-pass=none runs no phase, so none can have that name")
	}
	bottomUp := slices.ContainsFunc(settings, func(s syntax.Setting) bool { return s.Order == "bottom-up" })
	for _, s := range settings {
		phase.Requires.add(s.Requires)
		phase.Auto.add(s.Auto)
		phase.Never, phase.Required = phase.Never || s.Never, phase.Required || s.Required
		switch {
		case s.When != nil:
			phase.When = append(phase.When, l.closed(file, *s.When, Bool, false))
		case s.After != nil:
			phase.After = append(phase.After, s.After.Text)
		case s.Stage != nil:
			if phase.stage(s.Stage.Name.Text) != nil {
				l.errorf(Pos{file, s.Stage.Name.Offset}, "stage %s is already declared", s.Stage.Name.Text)
			}
			stage := phase.addStage(s.Stage.Name.Text)
			stage.Once = slices.Contains(s.Stage.Modes, "once")
			stage.BottomUp = slices.Contains(s.Stage.Modes, "bottom-up") || bottomUp && !slices.Contains(s.Stage.Modes, "top-down")
		}
	}
	if len(phase.Stages) == 0 {
		phase.addStage("").BottomUp = bottomUp
	}
}

func (c *Condition) add(states []syntax.State) {
	for _, s := range states {
		if bit := State(1) << slices.Index(stateNames, s.Name); s.Not {
			c.Lacks |= bit
		} else {
			c.Has |= bit
		}
	}
}

func (p *Phase) addStage(name string) *Stage {
	stage := &Stage{Name: name, Phase: p, Rules: Definition{Name: p.Name, Keyword: "rule"}}
	p.Stages = append(p.Stages, stage)
	return stage
}

func (p *Phase) stage(name string) *Stage {
	for _, s := range p.Stages {
		if s.Name == name {
			return s
		}
	}
	return nil
}

// place puts each rule, case and test of a file in the stage that it stands in.
func (l *loader) place(file *File, chunks []syntax.Chunk) {
	own := &Phase{Name: strings.TrimSuffix(filepath.Base(file.Path), ".rules"), Pos: Pos{File: file}, Target: file.Target}
	stage, when, last := own.addStage(""), (*Closed)(nil), false
	for _, chunk := range chunks {
		pos := Pos{file, chunk.Name.Offset}
		switch chunk.Keyword {
		case "phase":
			if phase := l.declared[pos]; phase != nil {
				l.Phases = append(l.Phases, phase)
				stage, when, last = phase.Stages[0], nil, false
			} else if section := l.sections[pos]; section != nil {
				stage, when = l.enter(file, section)
				last = section.Last
			}
		case "rule":
			if stage.Phase == own && len(stage.Rules.Parts) == 0 {
				l.Phases = append(l.Phases, own)
			}
			if len(stage.Rules.Parts) == 0 {
				stage.Rules.ID = next(&l.numDefinitions)
			}
			part := &Part{Pos: pos, Definition: &stage.Rules, Stage: stage, When: when, program: l.Program, chunk: chunk}
			if last {
				stage.Rules.Parts, stage.numLast = append(stage.Rules.Parts, part), stage.numLast+1
			} else {
				stage.Rules.Parts = slices.Insert(stage.Rules.Parts, len(stage.Rules.Parts)-stage.numLast, part)
			}
			l.Parts = append(l.Parts, part)
		case "action", "func":
			if part := l.partAt[pos]; part != nil {
				if chunk.Max {
					part.When = when
				}
				l.Parts = append(l.Parts, part)
			}
		case "test":
			l.tests = append(l.tests, pendingTest{file: file, chunk: chunk, phase: stage.Phase})
		}
	}
}

// enter resolves "phase NAME [stage S] [last] [when EXPR]".
func (l *loader) enter(file *File, section *syntax.Phase) (stage *Stage, when *Closed) {
	if section.When != nil {
		when = l.closed(file, *section.When, Bool, true)
	}
	var phase *Phase
	for key := range scopes(file, section.Name.Text) {
		if phase = l.phases[key]; phase != nil {
			break
		}
	}
	if phase == nil {
		var names []string
		for key := range l.phases {
			names = append(names, key.name)
		}
		l.errorf(Pos{file, section.Name.Offset}, "%s (declare it with braces, or load the rules that do, such as builtin)",
			spell.Unknown("phase", section.Name.Text, slices.Values(names)))
		return new(Phase).addStage(""), when
	}
	if section.Stage == nil {
		return phase.Stages[0], when
	}
	if stage = phase.stage(section.Stage.Text); stage != nil {
		return stage, when
	}
	var names []string
	for _, s := range phase.Stages {
		names = append(names, s.Name)
	}
	l.errorf(Pos{file, section.Stage.Offset}, "%s", spell.Unknown("stage", section.Stage.Text, slices.Values(names)))
	return phase.Stages[0], when
}

// orderPhases sorts the phases by "after" and then by load order, and drops a
// shipped one that a user's declaration hides.
func (l *loader) orderPhases() {
	waiting := slices.DeleteFunc(l.Phases, func(p *Phase) bool {
		return p.Pos.File.Embedded && l.phases[scopedName{false, p.Target, p.Name}] != nil
	})
	l.Phases = nil
	for len(waiting) > 0 {
		ready := slices.IndexFunc(waiting, func(p *Phase) bool {
			return len(p.After) == 0 || !slices.ContainsFunc(waiting, func(q *Phase) bool { return slices.Contains(p.After, q.Name) })
		})
		if ready < 0 {
			l.errorf(waiting[0].Pos, "phase %s cannot be placed: the phases that it comes after form a circle", waiting[0].Name)
			ready = 0
		}
		l.Phases = append(l.Phases, waiting[ready])
		waiting = slices.Delete(waiting, ready, ready+1)
	}
}
