// Command mutate measures how well tests and verification guard rule files. It
// makes one small fault at a time, and sees whether rewrite test or else
// rewrite verify notices. It lists the mutants that neither does.
// With -prove it takes the tests away, and lists the mutants that the prover leaves undecided.
//
//	go run ./tests/mutate [-prove] [-all] [-n COUNT] [-seed N] [-effort N] [-min PERCENT] [DIRECTORY...]
package main

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

var shipped = []string{"rules/amdgpu/dpp", "rules/amdgpu/i1", "rules/generic"}

func main() {
	all := flag.Bool("all", false, "try every mutant")
	count := flag.Int("n", 20, "otherwise try this many of each directory")
	seed := flag.Uint64("seed", 1, "which picks them")
	least := flag.Float64("min", 0, "exit with 1 if fewer than this `percent` are caught")
	effort := flag.Float64("effort", 1, "as for rewrite verify")
	prove := flag.Bool("prove", false, "use rewrite verify -prove alone; -effort is then for a second look at what it proves")
	flag.Parse()
	packs := flag.Args()
	if len(packs) == 0 {
		packs = shipped
	}
	if *all {
		*count = -1
	}
	var total score
	for _, pack := range packs {
		s, err := measure(os.Stdout, pack, *count, *seed, *effort, *prove)
		if err != nil {
			fmt.Fprintln(os.Stderr, "mutate:", err)
			os.Exit(2)
		}
		fmt.Printf("%s: %v\n", pack, s)
		for fate, n := range s {
			total[fate] += n
		}
	}
	if fmt.Printf("total: %v\n", total); total.percent() < *least {
		os.Exit(1)
	}
}

// fate is what became of a mutant.
type fate int

const (
	refused fate = iota // it does not load, and so does not count
	tested
	refuted
	survived
	proved  // to be as right as the original
	unsound // it was proved, and then refuted
	fates
)

type score [fates]int

func (s score) percent() float64 {
	if s[unsound] > 0 {
		return -1
	}
	decided := s[tested] + s[refuted] + s[proved]
	return 100 * float64(decided) / float64(max(decided+s[survived], 1))
}

func (s score) String() string {
	return fmt.Sprintf("%.1f%% decided: %d caught by test, %d refuted, %d proved, %d survived, %d proved and refuted (%d did not load)",
		s.percent(), s[tested], s[refuted], s[proved], s[survived], s[unsound], s[refused])
}

// measure tries count mutants of a directory of rules, or all if count is negative.
func measure(out io.Writer, pack string, count int, seed uint64, effort float64, prove bool) (s score, err error) {
	rules, err := rewriter.Load(pack)
	if err != nil {
		return s, err
	}
	verifier, err := rewriter.NewVerifier(0)
	if err != nil {
		return s, err
	}
	try := try
	if prove {
		prover, _ := rewriter.NewVerifier(0) // as it reads no file, it cannot fail
		stop, err := prover.UseSolver(rewriter.SolverOptions{})
		if err != nil {
			return s, err
		}
		defer stop()
		try = func(original *dsl.Program, m mutant, tester *rewriter.Verifier, effort float64) (fate, error) {
			return tryProving(original, m, tester, prover, effort)
		}
	}
	if name := failingTest(rules, ""); name != "" {
		return s, fmt.Errorf("test %q of %s fails with no mutation", name, pack)
	}
	all := mutants(rules.Program())
	if count >= 0 && count < len(all) {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		all = all[:count]
	}
	for _, m := range all {
		f, err := try(rules.Program(), m, verifier, effort)
		if err != nil {
			return s, err
		}
		if s[f]++; f >= survived || f == refuted && !prove {
			outcome := map[fate]string{survived: "survived", refuted: "only verify caught", proved: "proved", unsound: "PROVED AND REFUTED"}[f]
			fmt.Fprintf(out, "%v: %s: %s: %s -> %s\n", m.at, outcome, m.kind, strings.Join(strings.Fields(m.from), " "), strings.Join(strings.Fields(m.to), " "))
		}
	}
	return s, nil
}

func try(original *dsl.Program, m mutant, verifier *rewriter.Verifier, effort float64) (fate, error) {
	rules, err := load(original, m, true)
	if err != nil {
		return refused, nil
	}
	if failingTest(rules, m.at.File.Path) != "" {
		return tested, nil
	}
	affected := dependents(original, m.at)
	verdicts, err := rules.Verify(verifier, rewriter.VerifyOptions{Effort: effort, Select: func(rule *dsl.Case) bool { return affected[rule.Name] }})
	if slices.ContainsFunc(verdicts, func(v rewriter.RuleVerdict) bool { return v.Verdict == rewriter.Refuted }) {
		return refuted, err
	}
	return survived, err
}

// failingTest names a test that fails, looking in one file first.
func failingTest(rules *rewriter.Rules, first string) string {
	for _, inFirst := range []bool{true, false} {
		for _, t := range rules.Program().Tests() {
			if (t.Pos.File.Path == first) == inFirst && len(rules.RunTest(t, rewriter.Options{}).Failures) > 0 {
				return t.Name
			}
		}
	}
	return ""
}
