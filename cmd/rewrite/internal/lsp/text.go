package lsp

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

// lineStart returns the offset of a line, counted from 0, or the text's end.
func lineStart(text string, line int) (offset int) {
	for ; line > 0; line-- {
		next := strings.IndexByte(text[offset:], '\n')
		if next < 0 {
			return len(text)
		}
		offset += next + 1
	}
	return offset
}

// offsetAt converts a position, whose column counts UTF-16 units, to bytes.
func offsetAt(text string, p protocol.Position) int {
	offset := lineStart(text, int(p.Line))
	for units := 0; units < int(p.Character) && offset < len(text) && text[offset] != '\n'; {
		c, size := utf8.DecodeRuneInString(text[offset:])
		offset, units = offset+size, units+utf16.RuneLen(c)
	}
	return offset
}

func positionAt(text string, offset int) protocol.Position {
	line := lineBefore(text, offset)
	return protocol.Position{Line: uint32(strings.Count(text[:offset], "\n")), Character: uint32(len(utf16.Encode([]rune(line))))}
}

// lineBefore returns the part of offset's line that precedes it.
func lineBefore(text string, offset int) string {
	return text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
}

func isNameByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_'
}

// isLabelByte is for the names of rules, phases and features, which may have hyphens.
func isLabelByte(c byte) bool { return isNameByte(c) || c == '-' }

// around returns the run of such bytes that touches offset.
func around(text string, offset int, belongs func(byte) bool) (start, end int) {
	for start = offset; start > 0 && belongs(text[start-1]); {
		start--
	}
	for end = offset; end < len(text) && belongs(text[end]); {
		end++
	}
	return start, end
}

// wordRange covers the word or the character that starts at offset.
func wordRange(text string, offset int) protocol.Range {
	offset = min(offset, len(text))
	first, size := utf8.DecodeRuneInString(text[offset:])
	end := offset
	if first != '\n' && first != '\r' {
		end += size
	}
	if end > offset && (isNameByte(text[offset]) || strings.ContainsRune(`%$#?"`, first)) {
		_, end = around(text, end, isLabelByte)
	}
	return protocol.Range{Start: positionAt(text, offset), End: positionAt(text, end)}
}

// lexicalState says whether the end of the start of a line is in a string or a comment.
func lexicalState(line string) (inString, inComment bool) {
	for k := 0; k < len(line); k++ {
		switch {
		case inString && line[k] == '\\':
			k++
		case line[k] == '"':
			inString = !inString
		case !inString && strings.HasPrefix(line[k:], "//"):
			return false, true
		}
	}
	return inString, false
}

// openBracket returns the offset of the round bracket that is open at offset, or -1.
func openBracket(text string, offset int) int {
	for depth := 0; offset > 0; {
		offset--
		switch text[offset] {
		case ')':
			depth++
		case '(':
			if depth--; depth < 0 {
				return offset
			}
		case '{', '}':
			return -1
		}
	}
	return -1
}
