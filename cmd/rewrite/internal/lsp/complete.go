package lsp

import (
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// maxItems bounds a list of completions. The editor asks again as the prefix grows.
const maxItems = 400

// completer gathers the names that go on from a prefix.
type completer struct {
	*view
	start  int // of the prefix
	prefix string
	span   protocol.Range
	list   protocol.CompletionList
	seen   map[string]bool
}

// complete goes by the text before the cursor, since a line that is being typed seldom parses.
func (v *view) complete(offset int) *protocol.CompletionList {
	text, target := v.file.Text, v.file.Target
	inString, inComment := lexicalState(lineBefore(text, offset))
	start, _ := around(text, offset, isNameByte)
	labelStart, _ := around(text, offset, isLabelByte)
	keyword := strings.TrimSpace(lineBefore(text, labelStart))
	if inString || keyword == "phase" {
		start = labelStart
	}
	c := &completer{view: v, start: start, prefix: text[start:offset], seen: map[string]bool{}}
	c.span, c.list.Items = protocol.Range{Start: positionAt(text, start), End: positionAt(text, offset)}, []protocol.CompletionItem{}
	switch before := text[:start]; {
	case inComment:
	case inString:
		if strings.HasSuffix(before, `has("`) {
			c.names(protocol.CompletionItemKindValue, target.FeatureNames())
		}
	case keyword == "target":
		c.names(protocol.CompletionItemKindModule, targets.Names())
	case keyword == "phase":
		for _, phase := range v.program.Phases {
			c.names(protocol.CompletionItemKindModule, []string{phase.Name})
		}
	case strings.HasSuffix(before, "$"):
		c.names(protocol.CompletionItemKindConstant, slices.Collect(target.RegisterNames()))
	case isMember(before):
		c.members(before)
	case followsRegister(before, ":"):
		c.names(protocol.CompletionItemKindClass, append([]string{"like"}, target.ClassNames()...))
		c.symbols("const")
	case strings.HasSuffix(before, "%"):
		c.locals()
	case !c.operandNames():
		c.anyName()
	}
	return &c.list
}

// followsRegister reports whether text ends in "%name" and a sign.
func followsRegister(text, sign string) bool {
	text, ok := strings.CutSuffix(text, sign)
	start, _ := around(text, len(text), isNameByte)
	return ok && strings.HasSuffix(text[:start], "%")
}

// add offers a name, unless the list is full. explain is called only if it is offered.
func (c *completer) add(kind protocol.CompletionItemKind, name string, explain func() meaning) {
	if c.seen[name] || len(name) < len(c.prefix) || !strings.EqualFold(name[:len(c.prefix)], c.prefix) {
		return
	}
	if len(c.list.Items) == maxItems {
		c.list.IsIncomplete = true
		return
	}
	item := protocol.CompletionItem{Label: name, Kind: kind, TextEdit: &protocol.TextEdit{Range: c.span, NewText: name}}
	if explain != nil {
		m := explain()
		item.Detail, item.Documentation = protocol.NewOptional(m.summary), protocol.String(m.doc)
	}
	c.seen[name], c.list.Items = true, append(c.list.Items, item)
}

func (c *completer) names(kind protocol.CompletionItemKind, names []string) {
	for _, name := range names {
		c.add(kind, name, nil)
	}
}

func (c *completer) functions(kind protocol.CompletionItemKind, member bool) {
	for _, f := range c.program.Functions(c.file) {
		if f.Member == member {
			c.add(kind, f.Name, func() meaning { return meaning{summary: f.Signature(), doc: f.Doc} })
		}
	}
}

func (c *completer) members(before string) {
	if followsRegister(before, ".") {
		c.names(protocol.CompletionItemKindField, c.file.Target.SubRegIndexNames())
		return
	}
	c.functions(protocol.CompletionItemKindProperty, true)
	c.names(protocol.CompletionItemKindField, c.program.MemberNames(c.file.Target, dsl.Inst))
}

func (c *completer) locals() {
	for _, name := range c.program.NamesAt(dsl.Pos{File: c.file, Offset: c.start}) {
		if name.Pos.Offset < c.start {
			c.add(protocol.CompletionItemKindVariable, name.Text, func() meaning { return meaning{summary: name.Type.String()} })
		}
	}
}

// symbols offers the declared names of a keyword, or of any for "".
func (c *completer) symbols(keyword string) {
	for _, s := range c.program.Symbols {
		kind := protocol.CompletionItemKindConstant
		if s.Keyword == "func" || s.Keyword == "action" || s.Keyword == "fact" {
			kind = protocol.CompletionItemKindFunction
		}
		if (keyword == "" || s.Keyword == keyword) && c.program.Lookup(c.file, s.Name) == s {
			c.add(kind, s.Name, func() meaning { return declaration(s.Pos) })
		}
	}
}

// operandNames offers those of OPCODE( if the cursor is where one is due, and reports whether it is.
func (c *completer) operandNames() bool {
	text, target := c.file.Text, c.file.Target
	open, previous := openBracket(text, c.start), strings.TrimSpace(text[:c.start])
	if open <= 0 || !strings.HasSuffix(previous, "(") && !strings.HasSuffix(previous, ",") {
		return false
	}
	start, _ := around(text, open, isNameByte)
	name := text[start:open]
	if op := target.Opcode(mir.Intern(name)); op != nil {
		for _, operand := range op.Operands {
			if operand.Name != 0 {
				c.add(protocol.CompletionItemKindField, operand.Name.String(), func() meaning { return meaning{summary: operand.Kind.String()} })
			}
		}
		return true
	}
	_, isProperty := target.Property(name)
	symbol := c.program.Lookup(c.file, name)
	isSet := symbol != nil && (symbol.Keyword == "set" || symbol.Keyword == "const")
	isGlob := start > 0 && text[start-1] == '*' && strings.ToUpper(name) == name
	if isProperty || isSet || isGlob || name == "_" || text[open-1] == ')' {
		c.names(protocol.CompletionItemKindField, target.OperandNames())
		return true
	}
	return false
}

// anyName offers all that may start a line or stand in an expression, the nearest first.
func (c *completer) anyName() {
	target := c.file.Target
	c.locals()
	keywords := dsl.Keywords()
	for _, keyword := range slices.Sorted(maps.Keys(keywords)) {
		c.add(protocol.CompletionItemKindKeyword, keyword, func() meaning { return meaning{summary: keywords[keyword]} })
	}
	c.functions(protocol.CompletionItemKindFunction, false)
	c.symbols("")
	c.names(protocol.CompletionItemKindConstant, slices.DeleteFunc(slices.Clone(target.PropertyNames()), func(name string) bool { return name[0] >= 'a' }))
	for name := range target.OpcodeNames("") {
		if c.list.IsIncomplete {
			return
		}
		if len(name) >= len(c.prefix) && strings.EqualFold(name[:len(c.prefix)], c.prefix) {
			if op := target.Opcode(mir.Intern(name)); !op.Is(targets.IsEncoding) {
				c.add(protocol.CompletionItemKindEnumMember, name, nil)
			}
		}
	}
	c.names(protocol.CompletionItemKindClass, target.ClassNames())
}
