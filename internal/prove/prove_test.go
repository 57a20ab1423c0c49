package prove

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/targets"
)

func prover(t *testing.T, command string, limit time.Duration) *Prover {
	solver, err := smt.NewSolver(command)
	if _, missing := exec.LookPath(command); missing != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not installed", command)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(solver.Close)
	return &Prover{solver, limit}
}

// decide takes a diff of a function body.
func decide(t *testing.T, p *Prover, cpuName, diff string) Outcome {
	var bodies [2]string
	for line := range strings.Lines(diff) {
		for k, own := range "-+" {
			if rest, marked := strings.CutPrefix(line, string(own)); marked || !strings.ContainsAny(line[:1], "-+?") {
				bodies[k] += rest
			}
		}
	}
	set, err := (*semantics.Library)(nil).Of(targets.Lookup("amdgpu"))
	check(t, err)
	cpu, err := set.Target.Subtarget(cpuName, "")
	check(t, err)
	problem := &symbolic.Problem{Builder: smt.NewBuilder()}
	for k, body := range bodies {
		if !strings.Contains(body, "bb.0") {
			body = "bb.0:\n" + body
		}
		f, err := instance.Parse(instance.Document("", body), set.Target)
		if check(t, err); k == 0 {
			problem.Before = f
		}
		problem.After = f
	}
	check(t, problem.Prepare(set, cpu))
	pair, err := program.NewPair(set, cpu, problem.Before, problem.After)
	check(t, err)
	o, err := p.Decide(problem, func(_ smt.Model, inputs execute.Given) (execute.Result, error) {
		return execute.Replay(pair, inputs), nil
	})
	check(t, err)
	return o
}

func check(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// each runs a test for each file of some archives. Its name is "CPU: verdict: title".
func each(t *testing.T, pattern string, test func(t *testing.T, cpu, verdict, diff string)) {
	names, _ := filepath.Glob(pattern)
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		check(t, err)
		for _, file := range archive.Files {
			fields := strings.SplitN(file.Name, ": ", 3)
			t.Run(fields[2], func(t *testing.T) { test(t, fields[0], fields[1], string(file.Data)) })
		}
	}
}

func TestTheExecutorsCases(t *testing.T) {
	p := prover(t, "z3", time.Second) // a time-out does not fail it
	each(t, "../execute/testdata/*.txtar", func(t *testing.T, cpu, verdict, diff string) {
		o := decide(t, p, cpu, diff)
		if verdict == "refuted" && o.Verdict == Proved && !o.Bounded || verdict == "checked" && o.Verdict == Refuted {
			t.Errorf("it is %s, but the prover says %d\n%v", verdict, o.Verdict, o.Result.Counterexample)
		} else if o.Verdict == Open {
			t.Log(verdict, o.Reason)
		}
	})
}

func TestVerdicts(t *testing.T) {
	for _, solver := range []string{"z3", "cvc5"} {
		t.Run(solver, func(t *testing.T) {
			p := prover(t, solver, time.Minute)
			each(t, "testdata/*.txtar", func(t *testing.T, cpu, verdict, diff string) {
				o := decide(t, p, cpu, diff)
				got, report := []string{"open", "proved", "refuted"}[o.Verdict], o.Reason
				if o.Verdict == Refuted {
					report = o.Result.Counterexample.String()
				} else if o.Bounded {
					got = "bounded"
				}
				_, want, _ := strings.Cut(diff, "? ")
				if want, _, _ = strings.Cut(want, "\n"); got != verdict || !strings.Contains(report, want) {
					t.Errorf("got %s, want %s with %q:\n%s", got, verdict, want, report)
				}
			})
		})
	}
}
