package custom

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/rewrite/rewrite/targets/mir"
)

// maxAliased is how many values aliases may add to a description.
const maxAliased = 1_000_000

// document reads typed values out of YAML, and keeps the first fault. After a
// fault its methods go on with empty values. A nil node is an absent one.
type document struct {
	file  string
	lines []string
	fault *mir.Error
}

func (d *document) failAt(line, column int, message string) {
	if d.fault != nil {
		return
	}
	line = min(max(line, 1), len(d.lines))
	source := d.lines[line-1]
	before := []rune(source)
	before = before[:min(max(column-1, 0), len(before))]
	d.fault = &mir.Error{File: d.file, Line: line, Column: len(string(before)) + 1, Message: message, Source: source}
}

func (d *document) fail(n *yaml.Node, format string, arguments ...any) {
	d.failAt(n.Line, n.Column, fmt.Sprintf(format, arguments...))
}

var syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// parse returns the root of the one YAML document in text, with aliases replaced.
func (d *document) parse(text []byte) *yaml.Node {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	d.lines = strings.Split(string(text), "\n")
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&first)
	if err == nil {
		if err = decoder.Decode(&second); err == io.EOF {
			budget := maxAliased
			d.expand(&first, nil, &budget)
			return first.Content[0]
		}
	}
	switch err {
	case nil:
		d.fail(&second, "a file describes one target, but a second document starts here")
	case io.EOF:
		d.failAt(1, 1, "the file is empty; a target needs a name and opcodes")
	default:
		line, message := 1, err.Error()
		if m := syntaxError.FindStringSubmatch(message); m != nil {
			line, _ = strconv.Atoi(m[1])
			message = message[len(m[0]):]
		}
		d.failAt(line, 1, "invalid YAML: "+message)
	}
	return nil
}

// expand replaces the aliases under n, and charges the values that they add to
// budget. open holds the anchors around n.
func (d *document) expand(n *yaml.Node, open []*yaml.Node, budget *int) {
	if n.Anchor != "" {
		open = append(open, n)
	}
	for k, child := range n.Content {
		switch {
		case child.Kind != yaml.AliasNode:
			d.expand(child, open, budget)
		case slices.Contains(open, child.Alias):
			d.fail(child, "the alias *%s is inside its own anchor", child.Value)
		case !spend(child.Alias, budget):
			d.fail(child, "aliases add more than %d values", maxAliased)
		default:
			n.Content[k] = child.Alias
		}
	}
}

func spend(n *yaml.Node, budget *int) bool {
	*budget--
	return *budget >= 0 && !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !spend(child, budget) })
}

// is reports whether n is present and of a kind. A value of another kind is a fault.
func (d *document) is(n *yaml.Node, kind yaml.Kind, what string) bool {
	if n == nil || n.Tag == "!!null" && kind != yaml.ScalarNode || d.fault != nil {
		return false
	}
	if n.Kind != kind {
		d.fail(n, "expected %s", what)
	}
	return n.Kind == kind
}

var namePattern = regexp.MustCompile(`^[\w][\w.-]*$`)

func (d *document) name(n *yaml.Node) string {
	if !d.is(n, yaml.ScalarNode, "a name") {
		return ""
	}
	if !namePattern.MatchString(n.Value) {
		d.fail(n, "%q is no name: use letters, digits, _, . and -", n.Value)
	}
	return n.Value
}

// known reads a name that must be one of a list.
func (d *document) known(n *yaml.Node, what string, names []string) string {
	name := d.name(n)
	if name == "" || slices.Contains(names, name) {
		return name
	}
	const longestHint = 40
	if len(names) == 0 || len(names) > longestHint {
		d.fail(n, "unknown %s %q", what, name)
	} else {
		d.fail(n, "unknown %s %q; expected one of %s", what, name, strings.Join(names, ", "))
	}
	return ""
}

func (d *document) items(n *yaml.Node) []*yaml.Node {
	if d.is(n, yaml.SequenceNode, "a list, such as [a, b]") {
		return n.Content
	}
	return nil
}

// allKnown reads a list of names that must be in another.
func (d *document) allKnown(n *yaml.Node, what string, names []string) (found []string) {
	for _, item := range d.items(n) {
		found = append(found, d.known(item, what, names))
	}
	return found
}

func (d *document) names(n *yaml.Node) (names []string) {
	for _, item := range d.items(n) {
		names = append(names, d.name(item))
	}
	return names
}

// entries yields the keys and values of a mapping in order.
func (d *document) entries(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if !d.is(n, yaml.MappingNode, "a mapping, such as {a: b}") {
			return
		}
		lines := map[string]int{}
		for pair := range slices.Chunk(n.Content, 2) {
			name := d.name(pair[0])
			if line, seen := lines[name]; seen {
				d.fail(pair[0], "%q is already given on line %d", name, line)
			}
			if lines[name] = pair[0].Line; d.fault != nil || !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

func (d *document) keys(n *yaml.Node) (names []string) {
	for key := range d.entries(n) {
		names = append(names, key.Value)
	}
	return names
}

// fields reads a mapping that may have only the given keys.
func (d *document) fields(n *yaml.Node, keys ...string) map[string]*yaml.Node {
	fields := map[string]*yaml.Node{}
	for key, value := range d.entries(n) {
		fields[d.known(key, "key", keys)] = value
	}
	return fields
}

// number reads an integer in a range. An absent one is 0.
func (d *document) number(n *yaml.Node, least, most int) (value int) {
	if d.is(n, yaml.ScalarNode, "an integer") && (n.Tag != "!!int" || n.Decode(&value) != nil || value < least || value > most) {
		d.fail(n, "expected an integer from %d to %d", least, most)
		return least
	}
	return value
}

func (d *document) boolean(n *yaml.Node) (value bool) {
	if d.is(n, yaml.ScalarNode, "true or false") && (n.Tag != "!!bool" || n.Decode(&value) != nil) {
		d.fail(n, "expected true or false")
	}
	return value
}
