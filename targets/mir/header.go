package mir

import (
	"strings"
)

// header is where the parts of a function's document are.
type header struct {
	doc *Document
	// text is the document's, unless that had to be laid out anew to be read.
	text     string
	fields   []field
	body     span // the lines of the block scalar
	bodyLine int32
}

// field is a top-level key with all that follows it up to the next.
type field struct {
	key               string
	start, value, end int32 // value is the offset after the colon
}

// Function reads a function's header as far as its name and the place of each key.
func (d *Document) Function() (*Function, error) {
	if d.function != nil {
		return d.function, nil
	}
	if !d.IsFunction() {
		return nil, d.ErrorAt(d.Line, "expected a machine function")
	}
	f := &Function{Line: d.Line, Module: d.Module, header: header{doc: d}}
	stopped := f.findFields(d)
	if stopped != nil && stopped.message != outdented {
		if plain := d.inPlainLayout(); plain != nil && f.findFields(plain) == nil {
			stopped = nil
		} else {
			f.text = d.Text
		}
	}
	if stopped != nil {
		return nil, f.errorOf(stopped)
	}
	name, ok := f.Header("name")
	if !ok {
		message := "missing required key 'name'"
		if f.field("name") != nil {
			message = "expected a string as the function's name"
		}
		return nil, errorIn(d.File, d.Line, d.Text, int(d.content.start), message)
	}
	f.Name, d.function = strings.Clone(name), f
	return f, nil
}

func (h *header) errorOf(stopped *fault) *Error {
	return errorIn(h.doc.File, h.doc.Line, h.text, stopped.offset, stopped.message)
}

// outdented is a fault in any layout. A YAML reader would stop at that line and miss the rest.
const outdented = "this line is indented less than the function's first key"

// continues reports whether a line that is level with the keys, but has none, may belong to the last field.
// The fields that edits change must end where they seem to.
func (h *header) continues(first byte) bool {
	switch h.fields[len(h.fields)-1].key {
	case "body":
		return first == '#'
	case "registers", "callSites", "calledGlobals":
		return strings.IndexByte("#-,[]{}", first) >= 0
	}
	return true
}

// findFields reads a block mapping whose body is a literal block scalar.
func (h *header) findFields(d *Document) *fault {
	*h = header{doc: h.doc, text: d.Text, fields: make([]field, 0, len(d.marks))}
	text := d.Text[:d.content.end]
	for k, m := range d.marks {
		at := int(m.offset)
		key, value := keyAt(text, at)
		if len(indentAt(text, at)) < len(indentAt(text, int(d.marks[0].offset))) && !strings.Contains("#]}", text[at:at+1]) {
			return &fault{at, outdented}
		}
		if value == 0 {
			if k == 0 || !h.continues(text[at]) {
				return &fault{at, "expected a key of a machine function, such as 'name:' or 'body:'"}
			}
			continue
		}
		if strings.HasPrefix(key, "bb.") {
			return &fault{at, "a basic block must be indented under 'body: |'"}
		}
		if (key == "name" || key == "body" || key == "registers") && h.field(key) != nil {
			return &fault{at, "duplicated mapping key '" + key + "'; is a '---' missing?"}
		}
		if n := len(h.fields); n > 0 {
			h.fields[n-1].end = int32(backOverBlanks(text, at))
		}
		h.fields = append(h.fields, field{key, m.offset, int32(value), d.content.end})
		if key == "body" {
			h.bodyLine = m.line
		}
	}
	if body := h.field("body"); body != nil {
		return h.findBody(body, d.marks)
	}
	return nil
}

func (h *header) findBody(body *field, marks []mark) *fault {
	text := h.text[:body.end]
	bar := skipYAMLSpace(text, int(body.value))
	if bar == len(text) {
		return nil
	}
	rest := skipBlanks(text, len(text)-len(strings.TrimLeft(text[bar+1:], "+-123456789")))
	if text[bar] != '|' || rest < len(text) && text[rest] != '\n' && text[rest] != '#' {
		return &fault{bar, "expected '|' and then the body, on lines of its own"}
	}
	start, end := nextLine(text, bar), len(text)
	for _, m := range marks {
		if at := int(m.offset); at >= start && at < end {
			end = lineStart(text, at)
		}
	}
	// A comment that is indented less than the body ends it too.
	if strings.Contains(text[start:end], "#") {
		for at := start; at < end; at = nextLine(text, at) {
			if first := skipBlanks(text, at); first < end && text[first] == '#' {
				end = at
			}
		}
	}
	if after := skipYAMLSpace(text, end); after < len(text) {
		return &fault{skipBlanks(text, end), "a '#' comment ends the body; comments in it start with ';'"}
	}
	h.body = span{int32(start), int32(end)}
	h.bodyLine += int32(strings.Count(text[body.start:start], "\n"))
	return nil
}

// keyAt returns the YAML key at an offset and the offset after its colon, or 0.
func keyAt(text string, at int) (key string, value int) {
	end := skipAll(text, at, nameChar)
	key = text[at:end]
	if end == at && at < len(text) && (text[at] == '"' || text[at] == '\'') {
		if end = skipAll(text, at+1, nameChar); end == len(text) || text[end] != text[at] {
			return "", 0
		}
		key, end = text[at+1:end], end+1
	}
	end = skipBlanks(text, end)
	if key == "" || end == len(text) || text[end] != ':' {
		return "", 0
	}
	if end++; end < len(text) && !isBlank(text[end]) && text[end] != '\n' {
		return "", 0
	}
	return key, end
}

func (h *header) field(key string) *field {
	for k := range h.fields {
		if h.fields[k].key == key {
			return &h.fields[k]
		}
	}
	return nil
}

// Property returns a top-level boolean of the header, such as isSSA or legalized.
func (f *Function) Property(key string) (value, present bool) {
	switch text, _ := f.Header(key); text {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

// Header returns the scalar at a path of keys, such as "frameInfo", "hasCalls".
func (f *Function) Header(path ...string) (string, bool) {
	if len(path) == 0 {
		return "", false
	}
	value, found := f.ownHeader(path)
	if !found && f.doc != nil && f.doc.MoreHeader != nil {
		return f.doc.MoreHeader(path)
	}
	return value, found
}

func (f *Function) ownHeader(path []string) (string, bool) {
	top := f.field(path[0])
	if top == nil {
		return "", false
	}
	if value, found, sure := plainLookup(f.text[top.value:top.end], path[1:]); sure {
		return value, found
	}
	node, _ := f.decode(top)
	for _, key := range path[1:] {
		node = child(node, key)
	}
	return scalar(node)
}

// plainLookup follows a path through text, the value of a key. It is sure of
// its answer only in block mappings of one-word scalars, which is how llc
// writes most of a header.
func plainLookup(text string, path []string) (value string, found, sure bool) {
	at := skipYAMLSpace(text, 0)
	if len(path) == 0 {
		end := skipAll(text, at, nameChar)
		value = text[at:end]
		if end == at && strings.HasPrefix(text[at:], "'") {
			if end = skipAll(text, at+1, nameChar); !strings.HasPrefix(text[end:], "'") {
				return "", false, false
			}
			value, end = text[at+1:end], end+1
		}
		return value, true, end > at && !strings.HasPrefix(text[end:], "#") && skipYAMLSpace(text, end) == len(text)
	}
	indent, start := at-lineStart(text, at), 0
	for ; at < len(text); at = skipYAMLSpace(text, lineEnd(text, at)) {
		if at-backOverBlanks(text, at) > indent {
			continue
		}
		key, after := keyAt(text, at)
		if after == 0 {
			return "", false, false
		}
		if start > 0 {
			break
		}
		if key == path[0] {
			start = after
		}
	}
	if start == 0 {
		return "", false, true
	}
	return plainLookup(text[start:at], path[1:])
}

// Mentions reports whether the body or the registers: table may hold the whole
// word. It is never wrongly false of the text as it was read.
func (f *Function) Mentions(word string) bool {
	if table := f.field("registers"); table != nil && holdsWord(f.text[table.value:table.end], word) {
		return true
	}
	return holdsWord(f.text[f.body.start:f.body.end], word)
}

func holdsWord(text, word string) bool {
	if word == "" {
		return true
	}
	for from := 0; ; {
		n := strings.Index(text[from:], word)
		if n < 0 {
			return false
		}
		start, end := from+n, from+n+len(word)
		joinsLeft := start > 0 && is(text[start-1], wordChar) && is(word[0], wordChar)
		joinsRight := end < len(text) && is(text[end], wordChar) && is(text[end-1], wordChar)
		if !joinsLeft && !joinsRight {
			return true
		}
		from = start + 1
	}
}
