// Savings measures how many instructions a phase takes out of llc's final
// assembly, in total and for each of its rules, and prints a Markdown table.
//
//	go run ./tests/savings -mcpu gfx90a kernels.ll devlibs.ll
//
// llc stops after the pass that the phase names, and starts again on the
// rewritten MIR. The baseline is the same round trip with no rule. A rule's
// figure is what the assembly grows by when that rule alone is disabled.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/rewriter"
)

var (
	cpu   = flag.String("mcpu", "gfx90a", "the CPU")
	llc   = flag.String("llc", "llc-22", "the llc `program`")
	phase = flag.String("phase", "amdgpu-peephole", "the phase to measure")
	after = flag.String("after", "si-shrink-instructions", "the llc `pass` that the phase follows")
	packs = flag.String("rules", rewriter.Builtin, "the `path` of the rules")
)

// measurement is the outcome for one input.
type measurement struct {
	before, after int
	fired, saved  map[string]int // by rule
}

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() == 0 {
		log.Fatal("usage: savings [flags] FILE.ll...")
	}
	rules, err := rewriter.Load(*packs)
	if err != nil {
		log.Fatal(err)
	}
	var all []measurement
	for _, path := range flag.Args() {
		m, err := measure(rules, path)
		if err != nil {
			log.Fatalf("%s: %v", path, err)
		}
		all = append(all, m)
	}
	printTable(flag.Args(), all)
}

func measure(rules *rewriter.Rules, path string) (m measurement, err error) {
	ir, err := os.ReadFile(path)
	if err != nil {
		return m, err
	}
	mir, err := runLLC(ir, "-stop-after="+*after)
	if err != nil {
		return m, err
	}
	length := func(options rewriter.Options) (int, error) {
		var rewritten bytes.Buffer
		options.CPU, options.Phases = *cpu, []string{*phase}
		if _, err := rules.Rewrite(&rewritten, path, bytes.NewReader(mir), options); err != nil {
			return 0, err
		}
		assembly, err := runLLC(rewritten.Bytes(), "-x=mir", "-start-after="+*after)
		return len(instruction.FindAllIndex(assembly, -1)), err
	}
	m.fired, m.saved = map[string]int{}, map[string]int{}
	if m.before, err = length(rewriter.Options{Limit: new(0)}); err != nil {
		return m, err
	}
	if m.after, err = length(rewriter.Options{OnFiring: func(f rewriter.Firing) { m.fired[f.Rule]++ }}); err != nil {
		return m, err
	}
	for rule := range m.fired {
		without, err := length(rewriter.Options{Disable: []string{rule}})
		if err != nil {
			return m, err
		}
		m.saved[rule] = without - m.after
	}
	return m, nil
}

// instruction matches a line of assembly that is no label, directive or comment.
var instruction = regexp.MustCompile(`(?m)^\t[a-z]`)

func runLLC(input []byte, flags ...string) ([]byte, error) {
	var diagnostics strings.Builder
	command := exec.Command(*llc, append(flags, "-mcpu="+*cpu, "-o", "-")...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &diagnostics
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w\n%s", command, err, &diagnostics)
	}
	return output, nil
}

func printTable(paths []string, all []measurement) {
	row := func(title string, cell func(k int) string) {
		fmt.Print("| ", title)
		for k := range all {
			fmt.Print(" | ", cell(k))
		}
		fmt.Println(" |")
	}
	var rules []string
	for _, m := range all {
		for rule := range m.fired {
			rules = append(rules, rule)
		}
	}
	slices.Sort(rules)
	row("Rule", func(k int) string { return filepath.Base(paths[k]) + ": saved (fired)" })
	row("---", func(int) string { return "---:" })
	for _, rule := range slices.Compact(rules) {
		row("`"+rule+"`", func(k int) string { return fmt.Sprintf("%d (%d)", all[k].saved[rule], all[k].fired[rule]) })
	}
	row("All rules", func(k int) string { return fmt.Sprintf("%d of %d", all[k].before-all[k].after, all[k].before) })
}
