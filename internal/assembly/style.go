package assembly

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/mc"
)

// result returns the text with the edits made.
func (e *editor) result() string {
	slices.SortStableFunc(e.edits, func(a, b edit) int { return a.start - b.start })
	var out strings.Builder
	copied := 0
	for _, edit := range e.edits {
		out.WriteString(e.Text[copied:max(copied, edit.start)])
		out.WriteString(edit.text)
		copied = max(copied, edit.end)
	}
	return out.String() + e.Text[copied:]
}

// style is how the line of a statement is written.
type style struct {
	start, end int // of the line; end follows its ending
	// indent leads to the statement's column. If that is not all that stands before it, the statement shares its line.
	indent, ending string
	sharesLine     bool
	upper          bool // its mnemonic is in capitals
	gap            string
}

func (e *editor) styleAt(st *mc.Statement) style {
	s := style{start: e.lineStart(st.Offset), end: len(e.Text), ending: "\n", gap: " "}
	if at := strings.IndexAny(e.Text[st.Offset:], "\r\n"); at >= 0 {
		if s.ending = e.Text[st.Offset+at:][:1]; strings.HasPrefix(e.Text[st.Offset+at:], "\r\n") {
			s.ending = "\r\n"
		}
		s.end = st.Offset + at + len(s.ending)
	} else if strings.HasSuffix(e.Text[:s.start], "\r\n") {
		s.ending = "\r\n"
	}
	s.indent = strings.Map(func(c rune) rune {
		if c == '\t' {
			return c
		}
		return ' '
	}, e.Text[s.start:st.Offset])
	s.sharesLine = s.indent != e.Text[s.start:st.Offset]
	statement := code(e.Text[st.Offset:s.end])
	mnemonic := statement[:strings.IndexAny(statement+" ", " \t")]
	s.upper = st.Expanded == "" && mnemonic != strings.ToLower(mnemonic) && mnemonic == strings.ToUpper(mnemonic)
	if strings.HasPrefix(statement[len(mnemonic):], "\t") {
		s.gap = "\t"
	}
	return s
}

// join writes lines from the statement's column on, without the last ending.
func (s style) join(lines []string) string {
	styled := make([]string, len(lines))
	for k, line := range lines {
		mnemonic, operands, _ := strings.Cut(line, " ")
		if s.upper {
			mnemonic = strings.ToUpper(mnemonic)
		}
		styled[k] = strings.TrimSpace(mnemonic + s.gap + operands)
	}
	return strings.Join(styled, s.ending+s.indent)
}

// insertBefore puts lines after any label that shares the statement's line, so that a branch there runs them too.
func (e *editor) insertBefore(st *mc.Statement, lines []string) {
	s := e.styleAt(st)
	e.edits = append(e.edits, edit{st.Offset, st.Offset, s.join(lines) + s.ending + s.indent})
}

func (e *editor) insertAfter(st *mc.Statement, lines []string) {
	s := e.styleAt(st)
	text := s.indent + s.join(lines) + s.ending
	if !strings.HasSuffix(e.Text[:s.end], s.ending) {
		text = s.ending + strings.TrimSuffix(text, s.ending)
	}
	e.edits = append(e.edits, edit{s.end, s.end, text})
}

// replace puts lines, which may be none, in a statement's place. Its label and comment stay.
func (e *editor) replace(st *mc.Statement, lines []string) {
	s := e.styleAt(st)
	end := st.Offset + len(code(e.Text[st.Offset:s.end]))
	if lines == nil && !s.sharesLine && strings.TrimSpace(e.Text[end:s.end]) == "" {
		e.edits = append(e.edits, edit{s.start, s.end, ""})
	} else {
		e.edits = append(e.edits, edit{st.Offset, end, s.join(lines)})
	}
}

// change turns a statement that LLVM prints as was into one that it prints as now.
// It touches only the operands that differ, if it can tell them in the text.
func (e *editor) change(st *mc.Statement, was, now string) {
	written := code(e.Text[st.Offset:e.styleAt(st).end])
	old, changed := words(was), words(now)
	text := written
	for k := 1; k < len(old) && len(old) == len(changed); k++ {
		if old[k] == changed[k] {
			continue
		}
		field, _, isNamed := strings.Cut(old[k], ":")
		isNamed = isNamed && !strings.Contains(field, "[")
		have := words(text)
		at := slices.IndexFunc(have, func(word string) bool { return isNamed && strings.HasPrefix(word, field+":") })
		if !isNamed && len(have) == len(old) {
			at = k
		}
		if at < 0 && isNamed && !strings.Contains(text, field) {
			text += " " + changed[k]
		} else if at >= 0 && !strings.ContainsAny(text, "+*()") { // an expression may have blanks in it
			start := 0
			for _, word := range have[:at] {
				start += strings.Index(text[start:], word) + len(word)
			}
			text = text[:start] + strings.Replace(text[start:], have[at], changed[k], 1)
		} else {
			text = written
			break
		}
	}
	if text == written {
		e.replace(st, []string{now})
	} else {
		e.edits = append(e.edits, edit{st.Offset, st.Offset + len(written), text})
	}
}

func words(statement string) []string {
	return strings.FieldsFunc(statement, func(c rune) bool { return c == ' ' || c == '\t' || c == ',' })
}
