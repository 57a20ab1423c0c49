package layout

import (
	"strings"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
)

// mir lays out the body of a test, which starts on the line of its keyword.
// Instructions stand one step in from their block's label, and so do a bundle's members from its head.
func (p *printer) mir(text string) {
	lines := strings.Split(text, "\n")
	keyword := p.last().indent
	labelled, bundles := 0, 0
	for k, text := range lines {
		end := syntax.CodeEnd(text)
		code, comment := singleSpaces(text[:end]), trimEnd(text[end:])
		switch {
		case k == 0:
			p.last().code = strings.TrimSuffix(p.last().code+" "+code, " ")
			p.last().comment = comment
		case code == "" && comment == "":
			p.blank = len(p.last().code) > 0 && p.last().indent > keyword || p.last().code == ""
		case code == "":
			p.comment(comment)
		default:
			indent := keyword + 1 + labelled + bundles
			if strings.HasPrefix(code, "bb.") {
				indent, labelled = keyword+1, 1
			} else if strings.HasPrefix(code, "}") {
				indent--
			}
			p.newLine(max(indent, keyword+1), strings.HasPrefix(code, "}"))
			p.last().code, p.last().comment = code, comment
		}
		if strings.HasPrefix(code, "}") {
			bundles = max(0, bundles-1)
		}
		if strings.HasSuffix(code, "{") {
			bundles++
		}
	}
}

// singleSpaces trims a line of MIR, and shortens each run of white space outside its strings.
func singleSpaces(code string) string {
	var out []byte
	for k, quoted, space := 0, false, false; k < len(code); k++ {
		c := code[k]
		if !quoted && (c == ' ' || c == '\t' || c == '\r') {
			space = len(out) > 0
			continue
		}
		if space {
			out, space = append(out, ' '), false
		}
		if out = append(out, c); quoted && c == '\\' && k+1 < len(code) {
			k++
			out = append(out, code[k])
		}
		quoted = quoted != (c == '"')
	}
	return trimEnd(string(out))
}

func trimEnd(text string) string { return strings.TrimRight(text, " \t\r") }
