// Package custom turns a user's YAML description of a target into a table.
// docs/targets.md gives the format.
package custom

import (
	"maps"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/rewrite/rewrite/targets/internal/table"
)

// reader holds the names that a description has declared so far.
type reader struct {
	document
	out table.Builder

	features, registers, classes, properties []string
}

// Read returns a target's name and table, or a *mir.Error. generic is the table
// of the opcodes that every target has.
func Read(file string, text []byte, generic table.Table) (string, table.Table, error) {
	r := &reader{document: document{file: file}}
	root := r.parse(text)
	top := r.fields(root, "name", "triples", "features", "cpus", "subRegisters", "registers", "classes", "banks",
		"ambient", "reserved", "constant", "stackPointer", "framePointers", "calleeSaved", "clearsUpperBits", "properties", "opcodes")
	if r.fault == nil && top["name"] == nil {
		r.fail(root, "the target needs a name")
	}
	name := r.name(top["name"])
	r.readTriples(top["triples"])
	r.readFeatures(top["features"], top["cpus"])
	r.readRegisters(top)
	r.readConventions(top)
	r.readProperties(top["properties"])
	r.readOpcodes(top["opcodes"], generic)
	if r.fault != nil {
		return "", "", r.fault
	}
	return name, r.out.Table(), nil
}

func (r *reader) readTriples(n *yaml.Node) {
	var patterns []string
	for _, item := range r.items(n) {
		if _, err := path.Match(item.Value, ""); err != nil || len(strings.Fields(item.Value)) != 1 {
			r.fail(item, "expected a triple, an architecture or a glob of either")
		}
		patterns = append(patterns, strings.TrimSpace(item.Value))
	}
	r.out.List("triples", patterns)
}

func (r *reader) readFeatures(features, cpus *yaml.Node) {
	r.features = r.keys(features)
	implies := map[string][]string{}
	for key, value := range r.entries(features) {
		if key.Value != strings.ToLower(key.Value) {
			r.fail(key, "write the feature %q in lower case, as llc reads it", key.Value)
		}
		implies[key.Value] = r.allKnown(value, "feature", r.features)
	}
	for feature, implied := range implies {
		r.out.Add("feature", feature, table.Closure(implied, implies))
	}
	for key, value := range r.entries(cpus) {
		r.out.Add("cpu", key.Value, table.Closure(r.allKnown(value, "feature", r.features), implies))
	}
	r.out.List("default-cpu", []string{"generic"})
}

func (r *reader) readProperties(n *yaml.Node) {
	r.properties = slices.Clone(table.CommonProperties)
	for _, item := range r.items(n) {
		if slices.Contains(r.properties[:table.FixedProperties], r.name(item)) || r.ownsProperty(item.Value) {
			r.fail(item, "the property %q exists already", item.Value)
		}
		if r.properties = append(r.properties, item.Value); len(r.properties) > table.MaxProperties {
			r.fail(item, "a target can have at most %d properties", table.MaxProperties)
		}
	}
	r.out.List("properties", r.properties[len(table.CommonProperties):])
}

func (r *reader) ownsProperty(name string) bool {
	return slices.Contains(r.properties[len(table.CommonProperties):], name)
}

func (r *reader) readConventions(top map[string]*yaml.Node) {
	frame := r.allKnown(top["framePointers"], "register", r.registers)
	if n := top["stackPointer"]; n != nil {
		frame = slices.Insert(frame, 0, r.known(n, "register", r.registers))
	} else if len(frame) > 0 {
		r.fail(top["framePointers"], "a target with frame pointers needs a stackPointer")
	}
	r.out.List("frame", frame)
	lists := map[string]string{}
	for convention, registers := range r.entries(top["calleeSaved"]) {
		lists[convention.Value] = r.out.Share("saved", strings.Join(r.allKnown(registers, "register", r.registers), " "))
	}
	r.out.Add("system", "any", "", table.Pairs(lists))
	r.out.List("systems", []string{"any"})
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
