package mir

import "strings"

const byteOrderMark = "\xef\xbb\xbf"

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns the offset of the next newline, or the length of text.
func lineEnd(text string, at int) int {
	if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(text)
}

func nextLine(text string, at int) int { return min(lineEnd(text, at)+1, len(text)) }

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }

func skipBlanks(text string, at int) int {
	for at < len(text) && isBlank(text[at]) {
		at++
	}
	return at
}

// backOverBlanks returns the start of the blanks that end at an offset.
func backOverBlanks(text string, at int) int {
	for at > 0 && isBlank(text[at-1]) {
		at--
	}
	return at
}

// indentAt returns the blanks that begin the line of an offset.
func indentAt(text string, at int) string {
	start := lineStart(text, at)
	return text[start:skipBlanks(text, start)]
}

// endingAt returns the line ending at an offset, or else the one before it.
func endingAt(text string, at int) string {
	end := lineEnd(text, at)
	if end == len(text) {
		end = lineStart(text, at) - 1
	}
	if end > 0 && text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// pastIndented passes the line at an offset and those after it that are empty
// or start with a space, many bytes at a time. It stops early, at the start of
// a line, near the end of text.
func pastIndented(text string, at int) int {
	// The top bit of a byte is set if it is a newline and the next is above a space, and in a few other cases.
	outdents := func(text string) uint64 {
		next := load64(text[1:])
		return (next + (0x7f-' ')*eachByte | next) &^ (load64(text) + (0x7f-'\n')*eachByte)
	}
	rest := text[at:]
	for ; len(rest) > 32; rest = rest[32:] {
		if (outdents(rest[:9])|outdents(rest[8:17])|outdents(rest[16:25])|outdents(rest[24:33]))&(0x80*eachByte) == 0 {
			continue
		}
		for k := range 32 {
			if rest[k] == '\n' && rest[k+1] > ' ' {
				return len(text) - len(rest) + k + 1
			}
		}
	}
	return at + lineStart(text[at:], len(text)-len(rest)-at)
}

// skipYAMLSpace passes blanks, line ends and # comments.
func skipYAMLSpace(text string, at int) int {
	for at < len(text) {
		switch text[at] {
		case ' ', '\t', '\r', '\n':
			at++
		case '#':
			at = lineEnd(text, at)
		default:
			return at
		}
	}
	return at
}

// isMarker reports whether line starts with the YAML marker "---" or "...".
func isMarker(line, marker string) bool {
	return strings.HasPrefix(line, marker) && (len(line) == 3 || isBlank(line[3]) || line[3] == '\n')
}
