package syntax

import "strings"

// SplitFormatted is Split for a file that is laid out as the formatter does it. It does not read the indented lines
// between a declaration's first line and a closing brace at the margin, which are most of a file.
func SplitFormatted(text string) []Chunk {
	chunks := make([]Chunk, 0, strings.Count(text, "}"))
	unread := 0
	for at := 0; at < len(text); {
		end := lineEnd(text, at)
		next := min(end+1, len(text))
		if !strings.HasSuffix(text[at:end], " {") || !startsDeclaration(firstWord(text[at:end])) || text[at] == ' ' {
			at = next
			continue
		}
		for next < len(text) && (text[next] == ' ' || text[next] == '\n') {
			next = lineEnd(text, next) + 1
		}
		if next < len(text) && strings.HasPrefix(text[next:], "}\n") {
			chunks = appendChunks(chunks, text[:end], unread)
			chunks[len(chunks)-1].End, unread = next+1, next+1
		}
		at = next
	}
	return appendChunks(chunks, text, unread)
}
