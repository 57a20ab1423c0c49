package mir

import (
	"maps"
	"strconv"
	"strings"
	"sync"
)

// Module is the LLVM IR at the top of a file, read only as far as it is asked
// about. It is safe for concurrent use.
type Module struct {
	text string

	tripleOnce sync.Once
	triple     string

	indexOnce sync.Once
	functions map[string]irFunction
	groups    map[string]Attributes // by "#N"
}

// irFunction is the text of a function's heading on either side of its name.
type irFunction struct{ before, after string }

// Attributes are those of an IR function: "target-cpu" gives "gfx900", and
// "optnone" gives "". They are shared, so they must not be changed.
type Attributes map[string]string

// Triple returns the module's target triple, or "".
func (m *Module) Triple() string {
	m.tripleOnce.Do(func() {
		for line := range strings.Lines(m.text) {
			if rest, ok := strings.CutPrefix(line[skipBlanks(line, 0):], "target"); ok {
				if words := irTokens(rest); words.next() == "triple" && words.next() == "=" {
					m.triple = unquoteIR(words.next())
					return
				}
			}
		}
	})
	return m.triple
}

// Attributes returns those of an IR function, from its groups and its heading.
func (m *Module) Attributes(function string) Attributes {
	m.indexOnce.Do(m.index)
	words := irTokens(m.functions[function].after)
	if words.next() != "(" {
		return nil
	}
	words.group()
	var inline Attributes
	var groups []Attributes
	for word := words.next(); word != "" && word != "{" && word != "define" && word != "declare" && word != "attributes"; word = words.next() {
		switch {
		case word[0] == '#':
			groups = append(groups, m.groups[word])
		case word == "section" || word == "partition" || word == "gc" || word == "align":
			words.next()
		case word == "prefix" || word == "prologue" || word == "personality" || word[0] == '!' || word[0] == '@':
			words = ""
		case word == "unnamed_addr" || word == "local_unnamed_addr" || word == "addrspace" || word == "comdat":
			words.value()
		default:
			if inline == nil {
				inline = Attributes{}
			}
			inline[unquoteIR(word)] = words.value()
		}
	}
	if inline == nil && len(groups) == 1 {
		return groups[0]
	}
	all := Attributes{}
	for _, group := range append(groups, inline) {
		maps.Copy(all, group)
	}
	return all
}

// CallingConv returns that of an IR function, such as "amdgpu_kernel", or ""
// for the default.
func (m *Module) CallingConv(function string) string {
	m.indexOnce.Do(m.index)
	words := irTokens(m.functions[function].before)
	for word := words.next(); word != ""; word = words.next() {
		switch {
		case word == "ccc":
			return ""
		case word == "cc":
			return word + words.next()
		case word[0] != '%' && strings.HasSuffix(word, "cc"),
			hasAnyPrefix(word, "cc", "amdgpu_", "spir_", "ptx_", "aarch64_", "riscv_", "intel_"):
			return word
		}
	}
	return ""
}

func (m *Module) index() {
	m.functions, m.groups = map[string]irFunction{}, map[string]Attributes{}
	for at := 0; at < len(m.text); at = nextLine(m.text, at) {
		at = skipBlanks(m.text, at)
		rest := m.text[at:]
		if !strings.HasPrefix(rest, "de") && !strings.HasPrefix(rest, "attributes") {
			continue
		}
		words := irTokens(rest)
		switch keyword := words.next(); keyword {
		case "define", "declare":
			word := words.next()
			for word != "" && word != "@" {
				word = words.next()
			}
			before := rest[:len(rest)-len(words)]
			name := unquoteIR(words.next())
			m.functions[name] = irFunction{before, string(words)}
			if keyword == "define" { // its body does not end before the next closing brace
				words = words[max(0, strings.IndexByte(string(words), '}')):]
			}
		case "attributes":
			id, group := words.next(), Attributes{}
			if words.next() == "=" && words.next() == "{" {
				for word := words.next(); word != "" && word != "}"; word = words.next() {
					group[unquoteIR(word)] = words.value()
				}
				m.groups[id] = group
			}
		}
		at = len(m.text) - len(words)
	}
}

// irTokens is IR text that is yet to be read.
type irTokens string

// next takes a word, a string or one other character; "" at the end.
func (t *irTokens) next() string {
	text := string(*t)
	at := skipBlanks(text, 0)
	for at < len(text) && (text[at] == '\n' || text[at] == ';') {
		at = skipBlanks(text, nextLine(text, at))
	}
	end := min(at+1, len(text))
	switch {
	case at == len(text):
	case text[at] == '"':
		end += strings.IndexByte(text[end:], '"') + 1
	case text[at] == '#' || text[at] == '%' || is(text[at], nameChar):
		end = skipAll(text, end, nameChar)
	}
	*t = irTokens(text[end:])
	return text[at:end]
}

// group takes the rest of an open parenthesis and returns what is in it.
func (t *irTokens) group() string {
	start := string(*t)
	for depth := 1; depth > 0; {
		switch t.next() {
		case "(":
			depth++
		case ")":
			depth--
		case "":
			return start
		}
	}
	return start[:len(start)-len(*t)-1]
}

// value takes an attribute's `="value"` or `(value)`, if it has one.
func (t *irTokens) value() string {
	before := *t
	switch t.next() {
	case "=":
		return unquoteIR(t.next())
	case "(":
		return t.group()
	}
	*t = before
	return ""
}

// unquoteIR decodes an IR string. Any other word is returned as it is.
func unquoteIR(word string) string {
	if len(word) < 2 || word[0] != '"' {
		return word
	}
	word = word[1 : len(word)-1]
	if !strings.Contains(word, `\`) {
		return word
	}
	var out []byte
	for at := 0; at < len(word); at++ {
		c := word[at]
		if strings.HasPrefix(word[at:], `\\`) {
			at++
		} else if c == '\\' && at+2 < len(word) {
			if code, err := strconv.ParseUint(word[at+1:at+3], 16, 8); err == nil {
				c, at = byte(code), at+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}
