package coverage

import (
	"fmt"
	"io"
	"strings"
)

// maxListed keeps a summary within what a pull request's comment can hold.
const maxListed = 100

func (p *Profile) writeMarkdown(w io.Writer) error {
	fmt.Fprintf(w, "## Rule coverage\n\n%s\n\n| File | Fired | Guards both ways |\n|---|--:|--:|\n", totals(p.files...).sentence())
	for _, f := range p.counted() {
		t := totals(f)
		fmt.Fprintf(w, "| %s | %s | %s |\n", strings.ReplaceAll(codeSpan(f.Path), "|", `\|`), share(t.Fired, t.Cases), share(t.BothWays, t.Guards))
	}
	cases, guards := p.gaps()
	listGaps(w, "Never fired", cases)
	listGaps(w, "Guards not seen both ways", guards)
	return nil
}

func listGaps(w io.Writer, title string, gaps []gap) {
	if len(gaps) > 0 {
		fmt.Fprintf(w, "\n### %s\n\n", title)
	}
	for _, g := range gaps[:min(len(gaps), maxListed)] {
		problem := g.Problem
		if g.Guard != "" {
			problem = codeSpan(g.Guard) + " was " + problem
		}
		fmt.Fprintf(w, "- %s at %s: %s\n", codeSpan(g.Name), codeSpan(fmt.Sprintf("%s:%d", g.Path, g.Line)), problem)
	}
	if len(gaps) > maxListed {
		fmt.Fprintf(w, "- and %d more\n", len(gaps)-maxListed)
	}
}

// codeSpan quotes text with more backticks than it holds in a row, so that none of it is markup.
func codeSpan(text string) string {
	fence, pad := "`", ""
	for strings.Contains(text, fence) {
		fence, pad = fence+"`", " "
	}
	return fence + pad + oneLine(text) + pad + fence
}
