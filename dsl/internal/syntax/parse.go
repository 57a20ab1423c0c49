package syntax

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/rewrite/rewrite/dsl/spell"
)

// MaxNesting bounds the depth of brackets in a declaration.
const MaxNesting = 100

// tokenKinds tells participle the names of the kinds of token. Parse brings the tokens.
type tokenKinds struct{}

func (tokenKinds) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Word": Word, "String": String, "Punct": Punct, "Raw": Raw}
}

func (tokenKinds) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

var parser = sync.OnceValue(func() *participle.Parser[Decl] {
	return participle.MustBuild[Decl](participle.Lexer(tokenKinds{}), participle.UseLookahead(0))
})

// Parse reads one declaration of text.
func Parse(text string, chunk Chunk) (*Decl, *Error) {
	if !slices.Contains(DeclarationKeywords, chunk.Keyword) {
		return nil, &Error{chunk.Start, spell.Unknown("declaration", chunk.Keyword, slices.Values(DeclarationKeywords))}
	}
	tokens, _ := lexer.Upgrade(&Scanner{Text: text[:chunk.End], Offset: chunk.Start})
	if err := checkTokens(*tokens); err != nil {
		return nil, err
	}
	start := *tokens
	decl, err := parser().ParseFromLexer(tokens)
	if err == nil {
		return decl, nil
	}
	if own, ok := errors.AsType[*Error](err); ok {
		return nil, own
	}
	offset := chunk.Start
	if positioned, ok := errors.AsType[participle.Error](err); ok {
		offset = positioned.Position().Offset
	}
	return nil, reword(start, offset)
}

// checkTokens finds the faults that need no grammar.
func checkTokens(tokens lexer.PeekingLexer) *Error {
	var open []*lexer.Token
	for token := tokens.Next(); !token.EOF(); token = tokens.Next() {
		if token.Type != Punct {
			continue
		}
		switch token.Value {
		case `"`, "'", "`":
			return &Error{token.Pos.Offset, "this string does not end on its line"}
		case "(", "[", "{":
			if open = append(open, token); len(open) > MaxNesting {
				return &Error{token.Pos.Offset, fmt.Sprintf("brackets nest more than %d deep", MaxNesting)}
			}
		case ")", "]", "}":
			if len(open) == 0 || token.Value != "}" && open[len(open)-1].Value == "{" {
				return &Error{token.Pos.Offset, fmt.Sprintf("this %q closes nothing", token.Value)}
			}
			if last := open[len(open)-1]; closers[last.Value] != token.Value {
				return &Error{last.Pos.Offset, fmt.Sprintf("this %q is not closed", last.Value)}
			}
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		last := open[len(open)-1]
		return &Error{last.Pos.Offset, fmt.Sprintf("this %q is not closed", last.Value)}
	}
	return nil
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// forms shows how each construct is written.
var forms = map[string]string{
	"target": "target NAME", "phase": "phase NAME { SETTINGS } or phase NAME [stage S] [when EXPR]",
	"option": "option NAME = VALUE", "const": "const NAME = EXPR", "table": "table NAME { KEYS: VALUE, ... }",
	"set":  "set NAME = OPCODES, set FACT(REG) = EXPR or set INST.OPERAND = EXPR",
	"fact": "fact NAME(reg): TYPE", "rule": "rule NAME { STEPS }", "action": "action NAME(PARAMS) { CASES }",
	"func": "func NAME(PARAMS) { CASES } or func NAME(PARAMS) = EXPR", "case": "case NAME { STEPS }",
	"test": `test "name" { given ... expect ... }`, "given": `given MIR or given file "PATH"`,
	"expect":   `expect MIR, unchanged, blocked NAME, warning "text", error "text" or file "PATH"`,
	"requires": "requires ssa, no-vregs, legalized or selected", "auto": "auto STATES or auto never",
	"order": "order top-down or order bottom-up", "stage": "stage NAME [once] [bottom-up]",
	"match": "match LINES", "where": "where EXPR", "let": "let NAME = EXPR", "yield": "yield EXPR",
	"find":  "find LABEL: PATTERN before INST [in block] [within N] [by FUNC] [as NAME], or find NAME in LIST",
	"track": "track NAME = START then NEXT", "until": "until EXPR, after any track",
	"replace": "replace [at PLACE] LINES or replace %d with %x", "insert": "insert before|after|at PLACE: LINES",
	"ensure": "ensure before|after|at PLACE: LINE", "erase": "erase INST", "new": "new %t: CLASS",
	"retype": "retype %r: CLASS", "do": "do ACTION(ARGS)", "each": "each NAME of %v do ACTION(ARGS) or each NAME in LIST { STEPS }",
	"var": "var NAME: CLASS [undefined at BLOCKS]", "define": "define NAME = %r in BLOCK",
	"because": `because "text"`, "warn": `warn "text"`, "error": `error "text"`,
	"bundle": "bundle INST through INST", "unbundle": "unbundle INST",
	"preserves": "preserves $reg", "unchecked": `unchecked CONDITION "reason"`,
}

// Forms returns how each construct is written, by its keyword.
func Forms() map[string]string { return maps.Clone(forms) }

var lineKeywords = map[string][]string{
	"phase": {"requires", "auto", "when", "after", "order", "required", "stage"},
	"test":  {"flags", "header", "given", "expect"},
	"rule":  StepKeywords, "action": StepKeywords, "func": StepKeywords,
}

// reword describes the token at offset by the construct that it stands in,
// since participle's messages quote the grammar.
func reword(tokens lexer.PeekingLexer, offset int) *Error {
	first := tokens.Next()
	previous, construct := first, first.Value
	token := tokens.Next()
	for ; token.Pos.Offset < offset && !token.EOF(); previous, token = token, tokens.Next() {
		if forms[token.Value] != "" && (token.Pos.Line != previous.Pos.Line || keywords[token.Value]) {
			construct = token.Value
		}
	}
	if token.EOF() {
		return &Error{token.Pos.Offset, "this ends too early; write " + forms[construct]}
	}
	if token.Type == Word && (token.Pos.Line != previous.Pos.Line || previous.Value == "{") {
		known := slices.Concat(lineKeywords[first.Value], DeclarationKeywords)
		if !slices.Contains(known, token.Value) && spell.Nearest(token.Value, slices.Values(known)) != "" {
			return &Error{token.Pos.Offset, spell.Unknown("keyword", token.Value, slices.Values(known))}
		}
	}
	return &Error{token.Pos.Offset, fmt.Sprintf("unexpected %.40q; write %s", token.Value, forms[construct])}
}
