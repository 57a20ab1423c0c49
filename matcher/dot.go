package matcher

import (
	"fmt"
	"slices"
	"strings"

	"github.com/emicklei/dot"

	"github.com/rewrite/rewrite/targets/mir"
)

// maxDrawn bounds the states of one drawing, and maxNamed the names on one node or edge.
const (
	maxDrawn = 2000
	maxNamed = 8
)

// Draw adds the automaton to a graph, from a start node with that name.
// Opcodes that lead to the same tests and cases share an edge.
func (a *Automaton) Draw(graph *dot.Graph, name string) {
	d := drawing{Automaton: a, graph: graph, prefix: name, nodes: map[string]dot.Node{}}
	var out fan
	for op := range a.context.Target.OpcodeNames("") {
		out.add(d.node(a.Start(mir.Intern(op))), op)
	}
	d.connect(graph.Node(name).Attr("shape", "oval").Attr("style", "bold"), out)
}

// drawing has a node for each distinct state, by a key that spells out all that follows it.
type drawing struct {
	*Automaton
	graph  *dot.Graph
	prefix string
	nodes  map[string]dot.Node
}

// fan is the edges out of one node, in order. It has none to a state with no case left.
type fan struct {
	keys   []string
	labels map[string][]string
}

func (f *fan) add(key, label string) {
	if key == "" {
		return
	}
	if f.labels == nil {
		f.labels = map[string][]string{}
	}
	if f.labels[key] == nil {
		f.keys = append(f.keys, key)
	}
	f.labels[key] = append(f.labels[key], label)
}

// node draws s unless an equal state has been, and returns its key; "" if no case is left.
func (d *drawing) node(s *State) string {
	var names []string
	for _, c := range s.candidates {
		names = append(names, c.Case.Name)
	}
	key, label, shape := strings.Join(names, " "), abridged(names), "box"
	var out fan
	if s.Probe != nil && len(d.nodes) < maxDrawn {
		values := slices.Clone(s.Values())
		if s.Probe.Kind != Integer { // the number of a name depends on when it was first seen
			slices.SortFunc(values, func(a, b int64) int { return strings.Compare(s.Probe.spell(a), s.Probe.spell(b)) })
		}
		for _, value := range values {
			out.add(d.node(d.Next(s, value, 0)), s.Probe.spell(value))
		}
		out.add(d.node(d.Otherwise(s)), "else")
		key, label, shape = s.Probe.String(), s.Probe.String(), "hexagon"
		for _, to := range out.keys {
			key += fmt.Sprint(" ", out.labels[to], d.nodes[to].ID())
		}
	}
	if _, drawn := d.nodes[key]; !drawn && key != "" {
		d.nodes[key] = d.graph.Node(fmt.Sprint(d.prefix, " ", len(d.nodes))).Label(label).Attr("shape", shape)
		d.connect(d.nodes[key], out)
	}
	return key
}

func (d *drawing) connect(from dot.Node, out fan) {
	for _, key := range out.keys {
		d.graph.Edge(from, d.nodes[key], abridged(out.labels[key]))
	}
}

func abridged(names []string) string {
	if len(names) > maxNamed {
		return strings.Join(names[:maxNamed-1], "\n") + fmt.Sprintf("\nand %d more", len(names)-maxNamed+1)
	}
	return strings.Join(names, "\n")
}

// String says what p reads. "operand 2.1" is operand 1 of the instruction that defines the root's operand 2.
func (p *Probe) String() string {
	path := fmt.Sprint(p.Index)
	for parent := p.Parent; parent != nil; parent = parent.Parent {
		path = fmt.Sprint(parent.Index, ".", path)
	}
	if p.Kind == DefiningOpcode {
		return "definition of operand " + path
	}
	return "operand " + path
}

func (p *Probe) spell(value int64) string {
	if p.Kind == Integer {
		return fmt.Sprint(value)
	}
	return mir.Sym(value).String()
}
