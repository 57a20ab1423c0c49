package dsl

import (
	"maps"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/dsl/spell"
)

// checkPart checks one declaration of a rule, action or function, once.
func (p *Program) checkPart(part *Part) {
	if part.symbol != nil && !p.resolve(part.symbol) || part.checked {
		return
	}
	part.checked = true
	switch decl := p.parse(part.Pos.File, part.chunk); {
	case decl == nil:
	case decl.Rule != nil:
		part.cases = []*Case{p.checkCase(part, decl.Rule.Name.Text, nil, decl.Rule)}
	default:
		p.checkDefinition(part, decl.Func)
	}
}

// checkDefinition checks an action or function. Its first part gives its signature.
func (p *Program) checkDefinition(part *Part, decl *syntax.Definition) {
	part.checked = true
	def, file := part.Definition, part.Pos.File
	var params []Param
	for _, param := range decl.Params {
		params = append(params, Param{Name: param.Name.Text, Type: p.typeOf(file, param.Type, Inst)})
	}
	if part == def.Parts[0] {
		def.Params, def.Result = params, p.typeOf(file, decl.Result, Nil)
	} else if !slices.EqualFunc(params, def.Params, func(a, b Param) bool { return a.Type == b.Type }) {
		p.errorf(part.Pos, "these parameters differ from those at %v: %s", def.Parts[0].Pos, def.Signature())
		return
	}
	if def.Max {
		def.Result = Int
	}
	switch {
	case def.Keyword == "action" && (decl.Result != nil || decl.Value != nil):
		p.errorf(part.Pos, "an action has no value; declare a func")
	case decl.Value != nil && def.Max:
		p.errorf(part.Pos, "a func max has cases in braces")
	case decl.Value != nil:
		s := p.newScope(file)
		for k, param := range decl.Params {
			s.bind(param.Name, params[k].Type)
		}
		value := s.expr(decl.Value.Span, orAny(def.Result))
		def.Result, def.expression, def.effects = value.Type, &Closed{value, len(s.names)}, value.Effects
		part.expressionNames, part.calls = s.names, s.calls
	case len(decl.Steps) > 0 && len(decl.Cases) > 0:
		p.errorf(Pos{file, decl.Steps[0].Pos.Offset}, "this step stands in no case")
	case len(decl.Steps) > 0:
		body := &syntax.Case{Name: decl.Name, Steps: decl.Steps}
		body.Close.Pos.Offset = part.chunk.End - 1
		part.cases = []*Case{p.checkCase(part, def.Name, decl.Params, body)}
	}
	for k := range decl.Cases {
		name := def.Name + "/" + decl.Cases[k].Name.Text
		if slices.ContainsFunc(part.cases, func(c *Case) bool { return c.Name == name }) {
			p.errorf(Pos{file, decl.Cases[k].Name.Offset}, "case %s is already declared", name)
		}
		part.cases = append(part.cases, p.checkCase(part, name, decl.Params, &decl.Cases[k]))
	}
}

func orAny(t Type) Type {
	if t == Nil {
		return Invalid
	}
	return t
}

// caseChecker checks the steps of one case.
type caseChecker struct {
	*scope
	out     *Case
	def     *Definition
	matched Matched
	lineOf  map[int]int // by the slot of a register: the line that bound it
	defOf   map[int]int // by the slot of a register: the line whose result it is
}

func (p *Program) checkCase(part *Part, name string, params []syntax.Param, body *syntax.Case) *Case {
	s, def := p.newScope(part.Pos.File), part.Definition
	out := &Case{ID: next(&p.numCases), Name: name, Pos: s.at(body.Name.Offset), End: s.at(body.Close.Pos.Offset), Part: part, Subject: NoSlot}
	c := &caseChecker{scope: s, out: out, def: def, matched: Matched{Root: NoSlot}, lineOf: map[int]int{}, defOf: map[int]int{}}
	for k, param := range params {
		s.bind(param.Name, def.Params[k].Type)
	}
	if def.Keyword == "rule" {
		first := slices.IndexFunc(body.Steps, func(s syntax.Step) bool { return s.Preserves == nil && s.Unchecked == nil })
		if first < 0 || body.Steps[first].Match == nil {
			p.errorf(out.Pos, "a rule starts with \"match\"")
			return out
		}
	}
	out.Steps = c.steps(body.Steps)
	out.Names, part.calls = s.names, addNew(part.calls, s.calls...)
	c.findDispatch()
	for _, step := range out.Steps {
		if find, ok := step.(*Find); ok {
			out.Finds = append(out.Finds, find)
		}
	}
	if n := len(out.Steps); def.Keyword == "func" {
		if n == 0 || !isYield(out.Steps[n-1]) {
			p.errorf(out.Pos, "a case of a function ends in \"yield\"")
		}
		if def.Max && s.effects {
			p.errorf(out.Pos, "a func max tries every case, so none may change anything")
		}
		def.effects = def.effects || s.effects && !def.Max
	}
	return out
}

func isYield(s Step) bool {
	_, ok := s.(*Yield)
	return ok
}

func (c *caseChecker) findDispatch() {
	if len(c.def.Params) > 0 && c.def.Params[0].Type == Inst {
		c.out.Subject = 0
	}
	if len(c.out.Steps) == 0 {
		return
	}
	if first, ok := c.out.Steps[0].(*Pattern); ok && first.Lines[0].Via == NoSlot && (c.def.Keyword == "rule" || first.Lines[0].Inst == 0) {
		c.out.Dispatch, c.out.Subject = first, first.Lines[0].Inst
	}
}

func (c *caseChecker) steps(steps []syntax.Step) (out []Step) {
	for k := range steps {
		s := &steps[k]
		at := At{c.at(s.Pos.Offset)}
		if len(out) > 0 && isYield(out[len(out)-1]) {
			c.errorf(at.Pos, "nothing follows \"yield\"")
		}
		if s.Where != nil {
			for _, span := range s.Where.Conjuncts {
				guard := &Where{At{c.at(span.Start)}, len(c.out.Guards), c.expr(span, Bool)}
				c.out.Guards, out = append(c.out.Guards, guard), append(out, guard)
			}
		} else if step := c.step(at, s); step != nil {
			out = append(out, step)
		}
	}
	return out
}

// step checks a step other than "where". It returns nil for one that only sets something of the case.
func (c *caseChecker) step(at At, s *syntax.Step) Step {
	switch {
	case s.Match != nil:
		c.search = nil // it may commute an instruction that is bound already
		return c.pattern(at, s.Match)
	case s.Let != nil:
		value := c.expr(s.Let.Value.Span, Invalid)
		return &Let{at, c.bind(s.Let.Name, value.Type), value}
	case s.Find != nil:
		return c.find(at, s.Find)
	case s.Yield != nil:
		return c.yield(at, s.Yield)
	case s.Note != nil:
		return &Note{at, s.Note.Kind, c.template(s.Note.Text)}
	case s.Each != nil:
		return c.each(at, s.Each)
	case s.Preserves != nil:
		for _, name := range s.Preserves {
			c.out.Preserves = append(c.out.Preserves, c.physical(name))
		}
		return nil
	case s.Unchecked != nil:
		name := s.Unchecked.Condition
		if bit := slices.Index(SafetyNames, name.Text); bit >= 0 {
			c.out.Unchecked |= 1 << bit
		} else {
			c.errorf(c.at(name.Offset), "unknown safety condition %q; there are %s", name.Text, strings.Join(SafetyNames, ", "))
		}
		return nil
	}
	c.effects, c.search = true, nil
	return c.effect(at, s)
}

func (c *caseChecker) yield(at At, e *syntax.Expr) Step {
	if c.def.Keyword != "func" {
		c.errorf(at.Pos, "only a function yields a value")
		return nil
	}
	value := c.expr(e.Span, orAny(c.def.Result))
	if c.def.Result == Nil {
		c.def.Result = value.Type
	}
	return &Yield{at, value}
}

func (c *caseChecker) each(at At, e *syntax.Each) Step {
	step := &Each{At: at, Users: e.Of != nil}
	c.search = nil
	defer func() { c.search = nil }()
	elem := Inst
	if step.Users {
		step.List = c.operandExpr(e.Of, Reg)
	} else if step.List = c.expr(e.In.Span, Invalid); step.List.Type.IsList() || step.List.Type.invalid() {
		elem = step.List.Type.Elem()
	} else {
		c.errorf(step.List.Pos, "this must be a list, but it is %v", step.List.Type)
		elem = Invalid
	}
	outerNames, outerMatched := maps.Clone(c.visible), c.matched
	step.Slot = c.bind(e.Name, elem)
	if e.Do != nil {
		c.effects = true
		step.Steps = []Step{c.do(At{c.at(e.Do.Start)}, e.Do)}
	} else if step.Steps = c.steps(e.Steps); slices.ContainsFunc(step.Steps, isYield) {
		c.errorf(at.Pos, "\"yield\" cannot stand inside \"each\"")
	}
	c.visible, c.matched = outerNames, outerMatched
	return step
}

// declared resolves the name of an action or fact, or reports that it is none.
func (c *caseChecker) declared(name syntax.Name, keyword string) *Symbol {
	s := c.lookup(c.file, name.Text)
	if s == nil || s.Keyword != keyword {
		c.errorf(c.at(name.Offset), "%s", spell.Unknown(keyword, name.Text, slices.Values(c.symbolNames(c.file, keyword))))
		return nil
	}
	if !c.use(s, c.at(name.Offset)) {
		return nil
	}
	return s
}

func (c *caseChecker) do(at At, e *syntax.Expr) Step {
	step := &Do{At: at, Inner: c.matched.Inner}
	name, args, ok := syntax.SplitCall(c.file.Text, e.Span)
	if !ok {
		c.errorf(c.at(e.Start), "write do ACTION(ARGUMENTS)")
		return step
	}
	s := c.declared(name, "action")
	if s == nil {
		return step
	}
	if step.Action = s.Definition; len(args) != len(step.Action.Params) {
		c.errorf(c.at(e.Start), "%s cannot take %d arguments", step.Action.Signature(), len(args))
		return step
	}
	c.calls = addNew(c.calls, step.Action)
	for k, arg := range args {
		step.Args = append(step.Args, c.expr(arg, step.Action.Params[k].Type))
	}
	step.Temps = len(c.names)
	for _, param := range step.Action.Params {
		c.temp(param.Type)
	}
	return step
}

// template checks a text with expressions in braces.
func (c *caseChecker) template(q syntax.Quoted) (parts []*Expr) {
	pieces, err := syntax.SplitTemplate(c.file.Text, q)
	if err != nil {
		c.errorf(c.at(err.Offset), "%s", err.Message)
	}
	for _, piece := range pieces {
		if piece.IsExpr {
			parts = append(parts, c.exprOf(c.at(piece.Offset), piece.Text, Invalid))
		} else {
			parts = append(parts, constantExpr(c.at(piece.Offset), piece.Text, StringValue(piece.Text)))
		}
	}
	return parts
}
