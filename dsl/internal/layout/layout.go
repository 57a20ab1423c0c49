// Package layout writes rule text in its canonical form.
//
// Only white space changes. The author's line breaks stay, since the grammar
// heeds them; so does a blank line, except at the ends of a body. The result
// parses to the same trees, and is its own canonical form.
package layout

import (
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
)

// Format returns the canonical form of a file, or the errors of the declarations that do not parse.
func Format(text string) (string, []*syntax.Error) {
	p := &printer{text: text, marks: marks{make([]region, len(text)+1), make([]start, len(text)+1)}, open: []bracket{{indent: -1}}}
	chunks := syntax.Split(text)
	var errs []*syntax.Error
	for _, chunk := range chunks {
		if decl, err := syntax.Parse(text, chunk); err != nil {
			errs = append(errs, err)
		} else {
			p.marks.declaration(chunk, decl)
		}
	}
	if errs != nil {
		return "", errs
	}
	// Each declaration gets a new scanner, as it does when it is parsed.
	for _, chunk := range chunks {
		p.scanTo(chunk.Start)
		p.scanTo(chunk.End)
	}
	p.scanTo(len(text))
	return p.String(), nil
}

// row is a line of the result.
type row struct {
	indent        int
	code, comment string
	afterBlank    bool
}

// bracket is the file, or a bracket that is open.
type bracket struct {
	indent    int // of what it belongs to; its contents stand one step further in
	continued int // of the statement or clause that a further line would go on with
	statement int // of its latest statement
	questions int // the "?" operators that await their ":"
}

type printer struct {
	text  string
	marks marks
	at    int // the end of what has been read

	rows     []row
	waiting  int // the last rows that are comments, which take the indent of what follows
	blank    bool
	previous token
	open     []bracket
}

func (p *printer) last() *row { return &p.rows[len(p.rows)-1] }

func (p *printer) scanTo(end int) {
	scanner := syntax.Scanner{Text: p.text[:end], Offset: p.at, Comments: true}
	for t, _ := scanner.Next(); !t.EOF(); t, _ = scanner.Next() {
		gap := p.text[p.at:t.Pos.Offset]
		breaks := strings.Count(gap, "\n")
		fresh := breaks > 0 || len(p.rows) == 0
		p.at, p.blank = scanner.Offset, breaks > 1
		switch {
		case t.Type == syntax.Raw:
			p.mir(t.Value)
			p.previous = token{}
		case t.Type != syntax.Comment:
			p.token(t, gap != "", fresh)
		case fresh:
			p.comment(trimEnd(t.Value))
		default:
			p.last().comment = trimEnd(t.Value)
		}
	}
}

// comment adds a line that is only a comment.
func (p *printer) comment(text string) {
	opens := p.waiting == 0 && p.previous.is("{")
	p.rows = append(p.rows, row{comment: text, afterBlank: p.blank && !opens})
	p.waiting, p.blank = p.waiting+1, false
}

// newLine starts a line of code. The comments above one that closes a bracket stay inside it.
func (p *printer) newLine(indent int, closes bool) {
	opens := p.waiting == 0 && p.previous.is("{")
	for ; p.waiting > 0; p.waiting-- {
		if p.rows[len(p.rows)-p.waiting].indent = indent; closes {
			p.rows[len(p.rows)-p.waiting].indent++
		}
	}
	p.rows = append(p.rows, row{indent: indent, afterBlank: p.blank && !opens && !closes})
	p.blank = false
}

func (p *printer) token(scanned lexer.Token, spaced, fresh bool) {
	at, inner := scanned.Pos.Offset, &p.open[len(p.open)-1]
	t := token{text: scanned.Value, isWord: scanned.Type == syntax.Word, isSign: scanned.Type == syntax.Punct,
		region: p.marks.regions[at], start: p.marks.starts[at], spaced: spaced}
	if t.region == expression {
		p.readOperator(&t, inner)
	} else if t.region == setTerms {
		t.binary = t.is("|", "&", "-") && !p.previous.binary && !p.previous.is("=", "(")
	} else if t.region == plain && t.text == "case" && p.previous.is("{", "}") {
		t.start = statement
	} else if t.region == plain && (t.text == "track" || t.text == "until") {
		t.start = clause
	}
	closes := t.is(")", "]", "}") && len(p.open) > 1
	switch {
	case !fresh:
		if spaceBetween(p.previous, t) {
			p.last().code += " "
		}
	case closes:
		p.newLine(inner.indent, true)
	case t.start == statement:
		p.newLine(inner.indent+1, false)
	case t.start == clause || t.is("{"):
		p.newLine(inner.statement+1, false)
		if t.is("{") {
			p.last().indent--
		}
	default:
		p.newLine(inner.continued+1, false)
	}
	p.last().code += t.text
	p.previous = t
	p.nest(t, inner, closes)
}

// nest notes the brackets and statements that t begins or ends.
func (p *printer) nest(t token, inner *bracket, closes bool) {
	indent := p.last().indent
	switch t.start {
	case statement:
		inner.statement, inner.continued = indent, indent
	case clause:
		inner.continued = indent
	}
	if t.is("{") && t.region != expression {
		indent = inner.statement
	}
	if closes {
		p.open = p.open[:len(p.open)-1]
	} else if t.is("(", "[", "{") {
		p.open = append(p.open, bracket{indent: indent, continued: indent, statement: indent})
	}
}

// readOperator finds out whether a token of an expression stands between two operands.
func (p *printer) readOperator(t *token, inner *bracket) {
	if t.isWord {
		t.text = spaceMinus(t.text)
	}
	if t.start == value {
		inner.questions = 0
	} else if t.binary = p.previous.endsOperand() && (t.is(binaryOperators...) || t.is(":") && inner.questions > 0); t.binary && t.is("?") {
		inner.questions++
	} else if t.binary && t.is(":") {
		inner.questions--
	}
}

// commentGap is the least space before a trailing comment.
const commentGap = 2

// String aligns the trailing comments in each run of lines that have one indent.
func (p *printer) String() string {
	var out strings.Builder
	column := 0
	for k, r := range p.rows {
		if k == 0 || !r.follows(p.rows[k-1]) {
			column = commentColumn(p.rows[k:])
		}
		if k > 0 && r.afterBlank {
			out.WriteByte('\n')
		}
		out.WriteString(strings.Repeat("  ", r.indent) + r.code)
		if r.code != "" && r.comment != "" {
			out.WriteString(strings.Repeat(" ", column-utf8.RuneCountInString(r.code)))
		}
		out.WriteString(r.comment + "\n")
	}
	return out.String()
}

func (r row) follows(above row) bool { return !r.afterBlank && r.indent == above.indent }

func commentColumn(rows []row) (column int) {
	for k := 0; k < len(rows) && (k == 0 || rows[k].follows(rows[k-1])); k++ {
		if rows[k].comment != "" {
			column = max(column, utf8.RuneCountInString(rows[k].code)+commentGap)
		}
	}
	return column
}
