package hazards

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// A group is a CPU and the instructions that take part in its hazards.
//
// A template is one or more MIR lines with holes:
//
//	<v> <a> <s>   a VGPR, AGPR or SGPR among the first few, so that they often collide
//	<v4> <s2>     an aligned tuple of that many
//	<v2@16>       the same, counted from register 16
//	<x|y|z>       one of these texts, which may hold holes
//	<=>           the first register that a hole of this template gave, for tied operands
type group struct {
	cpu, attrs string
	templates  []string
	longestGap int  // the greatest operand of the S_NOPs that are strewn in; 0 means 3
	unbundled  bool // no bundles are made
}

// fillers take part in no hazard, or only as wait states.
var fillers = []string{
	"$sgpr40 = S_MOV_B32 0",
	"$vgpr100 = V_MOV_B32_e32 0, implicit $exec",
	"<WAVE_BARRIER|SCHED_BARRIER 0|$vgpr101 = IMPLICIT_DEF|KILL $vgpr101>",
	`INLINEASM &"", 1`,
}

var (
	registerHole = regexp.MustCompile(`<([vas])(\d*)(?:@(\d+))?>`)
	choiceHole   = regexp.MustCompile(`<([^<>|]*(?:\|[^<>|]*)+)>`)
)

// registerSpread is how many registers the first of a hole is chosen from.
const registerSpread = 8

type generator struct {
	group
	random *rand.Rand
}

// tuple spells count registers of the file "v", "a" or "s".
func tuple(file string, first, count int) string {
	parts := make([]string, count)
	for k := range parts {
		parts[k] = fmt.Sprintf("%sgpr%d", file, first+k)
	}
	return "$" + strings.Join(parts, "_")
}

func (g generator) fill(template string) string {
	first := ""
	text := registerHole.ReplaceAllStringFunc(template, func(hole string) string {
		parts := registerHole.FindStringSubmatch(hole)
		count, _ := strconv.Atoi(parts[2])
		base, _ := strconv.Atoi(parts[3])
		count = max(count, 1)
		alignment := min(count, 2)
		if parts[1] == "s" && count > 2 {
			alignment = 4
		}
		register := tuple(parts[1], base+g.random.IntN(registerSpread)/alignment*alignment, count)
		if first == "" {
			first = register
		}
		return register
	})
	text = strings.ReplaceAll(text, "<=>", first)
	for choiceHole.MatchString(text) {
		text = choiceHole.ReplaceAllStringFunc(text, func(hole string) string {
			return g.pick(strings.Split(hole[1:len(hole)-1], "|"))
		})
	}
	return text
}

func (g generator) pick(texts []string) string { return texts[g.random.IntN(len(texts))] }

func (g generator) instruction(templates []string) string {
	switch g.random.IntN(10) {
	case 0:
		return fmt.Sprintf("S_NOP %d", g.random.IntN(max(g.longestGap, 3)+1))
	case 1:
		return g.fill(g.pick(fillers))
	}
	return g.fill(g.pick(templates))
}

// body is one block or, half of the time, a graph of up to five with branches in both directions.
// It draws on a few templates only, so that they meet each other often.
func (g generator) body() []string {
	templates := make([]string, 2+g.random.IntN(5))
	for k := range templates {
		templates[k] = g.pick(g.templates)
	}
	blocks, longest := 1, 12
	if g.random.IntN(2) == 0 {
		blocks, longest = 2+g.random.IntN(4), 4
	}
	var lines []string
	for block := range blocks {
		lines = append(lines, fmt.Sprintf("bb.%d:", block))
		for range g.random.IntN(longest) + 2/blocks {
			if g.random.IntN(25) == 0 && !g.unbundled {
				lines = append(lines, "BUNDLE {", g.fill(g.pick(templates)), g.fill(g.pick(templates)), "}")
			} else {
				lines = append(lines, g.instruction(templates))
			}
		}
		switch end := g.random.IntN(6); {
		case block == blocks-1:
			lines = append(lines, "S_ENDPGM 0")
		case end < 3:
			lines = append(lines, fmt.Sprintf("S_CBRANCH_SCC1 %%bb.%d, implicit $scc", 1+g.random.IntN(blocks-1)))
		case end == 3:
			lines = append(lines, fmt.Sprintf("S_BRANCH %%bb.%d", 1+g.random.IntN(blocks-1)))
		}
	}
	return lines
}

// mirFile makes a function of each body.
func mirFile(bodies [][]string) string {
	var text strings.Builder
	for k, body := range bodies {
		fmt.Fprintf(&text, "---\nname: f%d\nbody: |\n", k)
		for line := range strings.SplitSeq(strings.Join(body, "\n"), "\n") {
			fmt.Fprintf(&text, "  %s\n", strings.TrimSpace(line))
		}
		text.WriteString("...\n")
	}
	return text.String()
}
