package syntax

import (
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// SplitCall finds the name and the arguments of "name(a, b)" in a span of text.
func SplitCall(text string, call Span) (name Name, args []Span, ok bool) {
	scanner := Scanner{Text: text[:call.End], Offset: call.Start}
	first, _ := scanner.Next()
	if open, _ := scanner.Next(); first.Type != Word || open.Value != "(" {
		return name, nil, false
	}
	var arg Span
	for depth := 1; depth > 0; {
		token, _ := scanner.Next()
		switch token.Value {
		case "":
			return name, nil, false
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth > 1 || depth == 1 && token.Value != "," {
			if arg.End == 0 {
				arg.Start = token.Pos.Offset
			}
			arg.End = scanner.Offset
		} else if arg.End > 0 {
			args, arg = append(args, arg), Span{}
		}
	}
	return nameOf(&first), args, scanner.Offset == call.End
}

// Piece is plain text, or an expression, of a text with values in it.
type Piece struct {
	Name
	IsExpr bool
}

// SplitTemplate cuts a string at its "{expression}" parts. "{{" and "}}" are plain braces.
func SplitTemplate(text string, q Quoted) (pieces []Piece, _ *Error) {
	add := func(start, end int, isExpr bool) {
		plain, err := strconv.Unquote(text[q.Start:q.Start+1] + text[start:end] + text[q.Start:q.Start+1])
		if err != nil {
			plain = text[start:end]
		}
		pieces = append(pieces, Piece{Name{plain, start}, isExpr})
	}
	for at, end := q.Start+1, q.End-1; at < end; {
		brace := strings.IndexAny(text[at:end], "{}")
		if brace < 0 {
			add(at, end, false)
			break
		}
		brace += at
		if text[brace+1] == text[brace] {
			add(at, brace+1, false)
			at = brace + 2
			continue
		}
		length := strings.IndexByte(text[brace:end], '}')
		if length <= 1 {
			return nil, &Error{brace, "write {EXPR} for a value, and {{ or }} for a brace"}
		}
		add(at, brace, false)
		add(brace+1, brace+length, true)
		at = brace + length + 1
	}
	return pieces, nil
}

// FirstPattern reads no more of a rule than the lines of its first step. It is nil if that is no well-formed match.
func FirstPattern(text string, rule Chunk) (lines []Line) {
	scanner := Scanner{Text: text[:rule.End], Offset: rule.Start}
	for _, want := range []string{"rule", rule.Name.Text, "{", "match"} {
		if token, _ := scanner.Next(); token.Value != want {
			return nil
		}
	}
	ahead := scanner
	for token, _ := ahead.Next(); !token.EOF(); token, _ = ahead.Next() {
		if keywords[token.Value] {
			scanner.Text = text[:token.Pos.Offset]
			break
		}
	}
	for tokens, _ := lexer.Upgrade(&scanner); ; {
		var line Line
		if err := line.Parse(tokens); err == participle.NextMatch {
			return lines
		} else if err != nil {
			return nil
		}
		lines = append(lines, line)
	}
}
