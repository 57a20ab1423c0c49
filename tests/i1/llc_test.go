package i1

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets/mir"
	"github.com/rewrite/rewrite/tests/internal/tool"
)

var (
	graphs = flag.Int("graphs", 100, "random functions of each kind in each wave size")
	seed   = flag.Uint64("seed", 1, "seed of the random functions")
)

const (
	llc   = "llc-22"
	lower = "-run-pass=si-i1-copies"
	// likeLLC turns off the rules that mend llc's faults after a loop.
	likeLLC = "-disable=i1-phi-read-after-loop,i1-input-from-earlier-loop"
)

func TestMain(m *testing.M) { tool.Main(m) }

// machine is a CPU with its wave size.
type machine struct {
	cpu  string
	wave int
}

var machines = []machine{{"gfx1030", 32}, {"gfx900", 64}}

func (m machine) flags(more ...string) []string {
	return append([]string{"-mtriple=amdgcn-amd-amdpal", "-mcpu=" + m.cpu, "-o", "-"}, more...)
}

// verify has llc read a MIR file. It prints an implicit $vcc as $vcc_lo in wave32, but cannot read that.
func (m machine) verify(text string) error {
	_, _, err := tool.Try(readable.Replace(text), llc, m.flags("-x", "mir", "-run-pass=none", "-verify-machineinstrs")...)
	return err
}

var readable = strings.NewReplacer("implicit $vcc_lo", "implicit $vcc")

// forMachines calls check with the text of a file of random functions for each machine.
func forMachines(t *testing.T, function func(random *rand.Rand, name string, wave int) string, check func(*testing.T, machine, string)) {
	tool.Need(t, llc)
	for _, m := range machines {
		t.Run(fmt.Sprint("wave", m.wave), func(t *testing.T) {
			var text strings.Builder
			random := rand.New(rand.NewPCG(*seed, uint64(m.wave)))
			for k := range *graphs {
				text.WriteString(function(random, fmt.Sprint("f", k), m.wave))
			}
			check(t, m, text.String())
		})
	}
}

func TestCompiledGraphs(t *testing.T) {
	function := func(random *rand.Rand, name string, _ int) string { return randomIR(random, name) }
	forMachines(t, function, func(t *testing.T, m machine, ir string) {
		input := tool.Run(t, ir, llc, m.flags("-stop-before=si-i1-copies")...)
		compare(t, m, input, 0)
		_, verdicts, err := tool.Try(input, tool.Rewrite, m.flags(lower, "-verify")...)
		if t.Log(verdicts); err != nil {
			t.Error(err)
		}
	})
}

// On a few of these llc misses a loop, misplaces an entry or keeps a needless PHI; see docs/passes/i1.md.
func TestUnstructuredGraphs(t *testing.T) {
	forMachines(t, randomMIR, func(t *testing.T, m machine, input string) { compare(t, m, input, *graphs/100) })
}

// lowered runs the phase, and checks that the result is complete, valid and final.
func lowered(t *testing.T, m machine, input string, options ...string) string {
	t.Helper()
	flags := m.flags(append(options, lower)...)
	output := tool.Run(t, input, tool.Rewrite, flags...)
	if strings.Contains(output, ":vreg_1") {
		t.Error("a vreg_1 is left")
	}
	if err := m.verify(output); err != nil {
		t.Error(err)
	}
	if tool.Run(t, output, tool.Rewrite, flags...) != output {
		t.Error("a second run changes the result")
	}
	return output
}

// reference is what llc makes of a function. The zero value means that it crashed.
type reference struct {
	text     string
	function *mir.Function
}

// lowerByLLC runs llc's pass on the functions, and halves a batch on which it crashes.
func (m machine) lowerByLLC(t *testing.T, module string, texts []string) []reference {
	input := readable.Replace(module + strings.Join(texts, ""))
	output, _, err := tool.Try(input, llc, m.flags("-x", "mir", lower)...)
	if half := len(texts) / 2; err != nil && half > 0 {
		return append(m.lowerByLLC(t, module, texts[:half]), m.lowerByLLC(t, module, texts[half:])...)
	}
	results := make([]reference, len(texts))
	if err == nil {
		parsed := parse(t, readable.Replace(output))
		for k := range results {
			results[k] = reference{parsed.texts[k], parsed.functions[k]}
		}
	}
	return results
}

// compare demands llc's result for all but so many of the functions where that is valid.
func compare(t *testing.T, m machine, input string, tolerated int) {
	lowered(t, m, input, "-option", "skipUniformMerges=true")
	lowered(t, m, input)
	before, got := parse(t, input), parse(t, readable.Replace(tool.Run(t, input, tool.Rewrite, m.flags(lower, likeLLC)...)))
	if len(got.functions) != *graphs {
		t.Fatalf("rewrite gives %d functions", len(got.functions))
	}
	var idle, agree, invalid, differ int
	for k, want := range m.lowerByLLC(t, before.module, before.texts) {
		switch found := difference(want.function, got.functions[k]); {
		case found == "" && !strings.Contains(before.texts[k], ":vreg_1"):
			idle++
		case found == "":
			agree++
		case want.function == nil || m.verify(before.module+want.text) != nil:
			invalid++
		default:
			differ++
			_, body, _ := strings.Cut(before.texts[k], "\nbody:")
			t.Logf("f%d: %s%s", k, found, body)
		}
	}
	t.Logf("%d have no vreg_1, %d agree, %d differ; llc crashes or gives invalid code on %d", idle, agree, differ, invalid)
	if differ > tolerated {
		t.Error("too many functions differ")
	}
	if idle+invalid > *graphs/2 {
		t.Error("too few functions were compared")
	}
}
