package lint

import (
	"io"
	"strings"

	"github.com/emicklei/dot"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter"
)

// Draw writes the automaton of each stage of the named phases, or of all, in Graphviz's
// language. It shows the tests of patterns, which are those of every CPU, and no guards.
func Draw(w io.Writer, rules *rewriter.Rules, names []string) error {
	phases, err := rules.Phases(names...)
	if err != nil {
		return err
	}
	graph := dot.NewGraph(dot.Directed)
	graph.Attr("rankdir", "LR")
	for _, phase := range phases {
		for _, stage := range phase.Stages {
			if err := drawStage(graph, stage); err != nil {
				return err
			}
		}
	}
	_, err = io.WriteString(w, graph.String())
	return err
}

func drawStage(graph *dot.Graph, stage *dsl.Stage) error {
	if len(stage.Rules.Parts) == 0 {
		return nil
	}
	target := stage.Phase.Target
	subtarget, err := target.Subtarget("", "")
	if err != nil {
		return err
	}
	context := &dsl.Context{Target: target, Subtarget: subtarget}
	var cases []*dsl.Case
	for _, part := range stage.Rules.Parts {
		cases = append(cases, part.Cases()...)
	}
	matcher.New(context, cases, matcher.Patterns).Draw(graph, strings.TrimSpace(stage.Phase.Name+" "+stage.Name))
	return nil
}
