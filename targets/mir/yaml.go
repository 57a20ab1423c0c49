package mir

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// Headers in other layouts than llc's own are read here. They are decoded to
// nodes only, so aliases are never expanded.

// decode returns the value of a field, or nil if it is not YAML. It is whole unless YAML finds another key in its text.
func (h *header) decode(f *field) (value *yaml.Node, whole bool) {
	var root yaml.Node
	if yaml.Unmarshal([]byte(h.text[backOverBlanks(h.text, int(f.start)):f.end]), &root) != nil || len(root.Content) == 0 {
		return nil, false
	}
	value = child(root.Content[0], f.key)
	return value, value != nil && len(root.Content[0].Content) == 2
}

// child returns the value of a key in a mapping, or nil.
func child(mapping *yaml.Node, key string) *yaml.Node {
	if mapping != nil && mapping.Alias != nil {
		mapping = mapping.Alias
	}
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for k := 0; k+1 < len(mapping.Content); k += 2 {
		if mapping.Content[k].Value == key {
			return mapping.Content[k+1]
		}
	}
	return nil
}

func scalar(node *yaml.Node) (string, bool) {
	if node != nil && node.Alias != nil {
		node = node.Alias
	}
	if node == nil || node.Kind != yaml.ScalarNode {
		return "", false
	}
	return node.Value, true
}

// locator finds the nodes of a decoded field in the text. Asked in the order of
// the text, it takes linear time.
type locator struct {
	text             string
	start            int
	at, line, column int
}

func (h *header) locator(f *field) *locator {
	start := backOverBlanks(h.text, int(f.start))
	return &locator{text: h.text[:f.end], start: start, at: start, line: 1, column: 1}
}

func (l *locator) offset(node *yaml.Node) int {
	if node.Line < l.line || node.Line == l.line && node.Column < l.column {
		l.at, l.line, l.column = l.start, 1, 1
	}
	for ; l.line < node.Line; l.line++ {
		l.at, l.column = pastYAMLBreak(l.text, l.at), 1
	}
	for ; l.column < node.Column; l.column++ {
		_, size := utf8.DecodeRuneInString(l.text[l.at:])
		l.at += size
	}
	return l.at
}

// pastYAMLBreak returns the offset after the next of the line ends that YAML counts.
func pastYAMLBreak(text string, at int) int {
	n := strings.IndexAny(text[at:], "\n\r\u0085\u2028\u2029")
	if n < 0 {
		return len(text)
	} else if at += n; strings.HasPrefix(text[at:], "\r\n") {
		return at + 2
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	return at + size
}

// word returns the place of a one-word scalar with its quotes, tag and anchor, or of an alias.
func (l *locator) word(node *yaml.Node) span {
	start := l.offset(node)
	end := start
	for end < len(l.text) && (l.text[end] == '&' || l.text[end] == '!') {
		end = skipYAMLSpace(l.text, end+max(1, strings.IndexAny(l.text[end:], " \t\r\n")))
	}
	if end < len(l.text) && node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		end += strings.IndexByte(l.text[end+1:], l.text[end]) + 2
	} else {
		end += max(strings.Index(l.text[end:], node.Value), 0) + len(node.Value)
	}
	return span{int32(start), int32(min(end, len(l.text)))}
}

func encode(node *yaml.Node) (string, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(node)
	return out.String(), err
}

// maxRelaid bounds a function that is a flow mapping or has a quoted body.
const maxRelaid = 4 << 20

// inPlainLayout returns d as a block mapping with a literal body, or nil.
func (d *Document) inPlainLayout() *Document {
	var root yaml.Node
	if len(d.Text) > maxRelaid || yaml.Unmarshal([]byte(d.Text), &root) != nil || len(root.Content) == 0 {
		return nil
	}
	mapping := root.Content[0]
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	mapping.Style = 0
	var body string
	if node := child(mapping, "body"); node != nil {
		var ok bool
		if body, ok = scalar(node); !ok {
			return nil
		}
		for k := 0; k < len(mapping.Content); k += 2 {
			if mapping.Content[k+1] == node {
				mapping.Content = append(mapping.Content[:k], mapping.Content[k+2:]...)
				break
			}
		}
	}
	text, err := encode(&root)
	if err != nil {
		return nil
	}
	text = "---\n" + text + "body: |\n  " + strings.ReplaceAll(strings.TrimSpace(body), "\n", "\n  ") + "\n...\n"
	reader := NewReader(d.File, strings.NewReader(text))
	reader.line = d.Line
	plain, err := reader.Next()
	if err != nil || !plain.IsFunction() || plain.Text != text {
		return nil
	}
	return plain
}
