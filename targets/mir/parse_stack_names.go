package mir

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// oddStackNames returns, by number, the names in a "stack:" list that are no single token.
func oddStackNames(list string) (names map[string]string) {
	for entry := range strings.SplitSeq(list, "{ id: ") {
		end := skipAll(entry, 0, digitChar)
		name, named := strings.CutPrefix(entry[end:], ", name: ")
		typeKey := strings.LastIndex(name, " type: ")
		if !named || typeKey < 0 {
			continue
		}
		name = strings.TrimSuffix(strings.TrimSpace(name[:typeKey]), ",")
		if name == "''" || hasAnyPrefix(name, "'", `"`) && yaml.Unmarshal([]byte(name), &name) != nil || skipAll(name, 0, nameChar) == len(name) {
			continue
		} else if names == nil {
			names = map[string]string{}
		}
		names[entry[:end]] = name
	}
	return names
}

// blankStackNames returns text with spaces in place of those names, where they follow "%stack.N".
func blankStackNames(text string, names map[string]string) string {
	if len(names) == 0 {
		return text
	}
	const prefix = "%stack."
	out := []byte(text)
	for at := 0; ; {
		n := strings.Index(text[at:], prefix)
		if n < 0 {
			return string(out)
		}
		start := at + n + len(prefix)
		at = skipAll(text, start, digitChar)
		if name, odd := names[text[start:at]]; odd && !strings.Contains(name, "\n") && strings.HasPrefix(text[at:], "."+name) {
			at += copy(out[at:], strings.Repeat(" ", 1+len(name)))
		}
	}
}

// scannedText returns the text up to the body's end, as the scanner must see it. Its offsets are those of the source.
func (f *Function) scannedText() string {
	text := f.text[:f.body.end]
	if list := f.field("stack"); list != nil {
		return blankStackNames(text, oddStackNames(f.text[list.value:list.end]))
	}
	return text
}
