package mir

import "strings"

// StripComments drops the # comments of YAML and the ; comments of bodies and
// IR from the text of one or more documents. A line that held only a comment
// goes whole.
func StripComments(documentText string) string {
	var out strings.Builder
	out.Grow(len(documentText))
	text, marked := strings.CutPrefix(documentText, byteOrderMark)
	if marked {
		out.WriteString(byteOrderMark)
	}
	// In a block scalar, parent is the indentation of its key, and inner its own.
	parent, inner, fresh := -1, 0, false
	names := oddStackNames(text)
	for line := range strings.Lines(text) {
		content := strings.TrimRight(line, "\r\n")
		ending, indent := line[len(content):], skipBlanks(content, 0)
		if indent == len(content) {
			if fresh {
				line = ending
			}
			out.WriteString(line)
			continue
		}
		if indent <= parent || indent < inner && content[indent] == '#' {
			parent, fresh = -1, false
		}
		var kept string
		if parent >= 0 {
			if inner == 0 {
				inner = len(content) - len(strings.TrimLeft(content, " "))
			}
			kept = content[:len(beforeBodyComment(blankStackNames(content, names)))]
		} else {
			kept = beforeYAMLComment(content)
		}
		if len(kept) < len(content) {
			if kept = kept[:backOverBlanks(kept, len(kept))]; kept == "" {
				continue
			}
		}
		if fresh {
			// The first line sets the scalar's indentation, as the comment before it did.
			spaces := len(kept) - len(strings.TrimLeft(kept, " "))
			kept, fresh = kept[max(0, spaces-inner):], false
		}
		if parent < 0 && opensBlockScalar(kept) {
			parent, inner, fresh = indent, 0, true
			if strings.TrimSpace(kept)[0] == '|' {
				parent = 0
			}
		}
		out.WriteString(kept)
		out.WriteString(ending)
	}
	return out.String()
}

func opensBlockScalar(line string) bool {
	rest, ok := strings.CutSuffix(strings.TrimRight(line, " \t+-123456789"), "|")
	rest = strings.TrimSpace(rest)
	return ok && (rest == "" || rest == "---" || strings.HasSuffix(rest, ":"))
}

func beforeBodyComment(line string) string {
	at := skipBlanks(line, 0)
	if strings.HasPrefix(line[at:], "bb.") {
		at = max(at, labelEnd(line, at))
	}
	for ; at < len(line); at++ {
		switch c := line[at]; {
		case c == ';':
			return line[:at]
		case c == '"' || c == '`':
			at += strings.IndexByte(line[at+1:], c) + 1
		case strings.HasPrefix(line[at:], "/*"):
			n := strings.Index(line[at+1:], "*/")
			if n < 0 {
				return line
			}
			at += n + 2
		}
	}
	return line
}

func beforeYAMLComment(line string) string {
	var quote byte
	for at := 0; at < len(line); at++ {
		switch c := line[at]; {
		case quote == '"' && c == '\\', quote == '\'' && strings.HasPrefix(line[at:], "''"):
			at++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '#' && (at == 0 || isBlank(line[at-1])):
			return line[:at]
		case c == '"' || c == '\'':
			if before := backOverBlanks(line, at); before == 0 || strings.IndexByte(":-,[{", line[before-1]) >= 0 {
				quote = c
			}
		}
	}
	return line
}
