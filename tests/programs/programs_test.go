package programs

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

var (
	programs = flag.Int("csmith", 6, "how many random programs to try")
	first    = flag.Int("first", 1, "the seed of the first")
	sources  = flag.String("sources", "", "a `folder` with more C and C++ programs")
	keep     = flag.String("keep", "", "build in this `folder`, and leave the files there")
)

func TestMain(m *testing.M) { tool.Main(m) }

type machine struct {
	name, triple string
	jump         string // the opcode
	runner       []string
	// After selection, in SSA, before allocation, after it, after frame lowering, and just before emission.
	passes []string
}

var machines = []machine{
	{"x86", "x86_64-linux-gnu", "JMP_1", nil, strings.Fields(
		"x86-isel finalize-isel peephole-opt twoaddressinstruction machine-scheduler virtregrewriter prologepilog postrapseudos x86-fixup-leas stack-frame-layout")},
	{"aarch64", "aarch64-linux-gnu", "B", []string{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"}, strings.Fields(
		"aarch64-isel finalize-isel peephole-opt twoaddressinstruction machine-scheduler virtregrewriter prologepilog postrapseudos block-placement stack-frame-layout")},
	{"riscv", "riscv64-linux-gnu", "PseudoBR", []string{"qemu-riscv64", "-L", "/usr/riscv64-linux-gnu"}, strings.Fields(
		"riscv-isel finalize-isel peephole-opt twoaddressinstruction machine-scheduler stack-slot-coloring prologepilog postrapseudos block-placement stack-frame-layout")},
}

var actions = strings.Fields("forward bypass eraseUnused sink hoist delayStore recompute rebuild foldLoad foldForTarget prune thread fallThrough spellJump join part")

// phases returns a rule file that runs the actions, in an order of its own, after each of the machine's passes.
func (m machine) phases(random *rand.Rand) string {
	text := "target " + m.name + "\n"
	for n, pass := range m.passes {
		stages, rules := "", ""
		for _, k := range random.Perm(len(actions)) {
			stages += fmt.Sprintf("  stage s%d once\n", k)
			// Each pass has its own share of the code that never runs.
			more := map[string]string{"prune": fmt.Sprintf(`, "@never%d", %s`, n, m.jump), "spellJump": ", " + m.jump}[actions[k]]
			rules += fmt.Sprintf("phase at-%s stage s%d\nrule %s-%[1]s {\n  match i: _\n  do %[3]s(i%s)\n}\n", pass, k, actions[k], more)
		}
		text += fmt.Sprintf("phase at-%s {\n  after %[1]s\n%s}\n%s", pass, stages, rules)
	}
	return text
}

// build is one program for one machine.
type build struct {
	machine
	dir, source string
	flags       []string
}

// try builds and runs the program. It returns what that prints, and the compiler's messages.
func (b build) try(name string, patience time.Duration, launcher ...string) (printed, messages string, err error) {
	compiler := "clang-22"
	if strings.HasSuffix(b.source, ".cpp") {
		compiler = "clang++-22"
	}
	program := filepath.Join(b.dir, b.name+"-"+name)
	line := slices.Concat(launcher, []string{compiler, "--target=" + b.triple, "-fuse-ld=lld", "-w", "-fno-crash-diagnostics"},
		[]string{"-I/usr/include/csmith", "-idirafter", "/usr/include"}, b.flags, []string{b.source, "-lm", "-o", program})
	if _, messages, err = tool.Try("", line[0], line[1:]...); err != nil {
		return "", messages, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	line = append(slices.Clone(b.runner), program)
	out, err := exec.CommandContext(ctx, line[0], line[1:]...).Output()
	return string(out), messages, err
}

// compare builds the program with rules, which LLVM's verifier judges too, and holds it to what it should print.
func (b build) compare(t *testing.T, want, name string, flags ...string) {
	got, stats, err := b.try(name, time.Minute, slices.Concat([]string{tool.Rewrite, "cc", "-stats", "-verify-machineinstrs"}, flags, []string{"--"})...)
	if firings.add(name, stats); err == nil && got == want {
		return
	}
	if plain, _, err := b.try("plain", time.Minute); err != nil || plain != want {
		t.Logf("for %s with %q clang fails without rules too", b.name, b.flags)
		return
	}
	t.Errorf("for %s with %s and %q it prints %.200q, and without rules %.200q: %v", b.name, name, b.flags, got, want, err)
}

func (b build) keepValues(t *testing.T, want string, seed uint64) {
	rules := filepath.Join(b.dir, b.name+"-phases.rules")
	if err := os.WriteFile(rules, []byte(b.phases(rand.New(rand.NewPCG(seed, 0)))), 0o666); err != nil {
		t.Fatal(err)
	}
	b.compare(t, want, "value-keeping", "-rules", "testdata/generic.rules", "-rules", "testdata/graph.rules", "-rules", "testdata/"+b.name+".rules", "-rules", rules)
}

func (b build) combine(t *testing.T, want string) {
	b.flags = append(slices.Clone(b.flags), "-fglobal-isel", "-mllvm", "-global-isel-abort=0", "-fno-stack-protector") // which RISC-V's lacks
	b.compare(t, want, "generic-pack", "-run-pass=generic-combine")
}

// foldBranches runs the generic pack on IR that has only been put in SSA form, and so has branches on constants.
func (b build) foldBranches(t *testing.T, want string) {
	tool.Need(t, "opt-22")
	ir := tool.Run(t, "", "clang-22", "--target="+b.triple, "-w", "-I/usr/include/csmith", "-idirafter", "/usr/include",
		"-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-", b.source)
	b.source, b.flags = filepath.Join(b.dir, b.name+".ll"), []string{"-O1", "-Xclang", "-disable-llvm-passes"}
	tool.Run(t, ir, "opt-22", "-passes=mem2reg", "-S", "-o", b.source)
	b.combine(t, want)
}

func scratch(t *testing.T) string {
	tool.Need(t, "clang-22", "llvm-config-22", "ld.lld-22", "qemu-aarch64", "qemu-riscv64")
	if *keep == "" {
		return t.TempDir()
	}
	dir := filepath.Join(*keep, t.Name())
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestWrittenPrograms(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.c*")
	if *sources != "" {
		more, _ := filepath.Glob(filepath.Join(*sources, "*.c*"))
		files = append(files, more...)
	}
	t.Cleanup(func() { firings.report(t) })
	for _, source := range files {
		for _, m := range machines {
			t.Run(filepath.Base(source)+"/"+m.name, func(t *testing.T) {
				t.Parallel()
				b := build{m, scratch(t), source, []string{"-O2", "-g"}}
				want, _, err := b.try("plain", time.Minute)
				if err != nil || want == "" {
					t.Fatalf("without rules it prints %q (%v)", want, err)
				}
				b.keepValues(t, want, 0)
				b.combine(t, want)
			})
		}
	}
}

var levels = [][]string{{"-O2"}, {"-O1", "-g"}, {"-Os"}, {"-O2", "-g", "-fno-omit-frame-pointer"}, {"-O1", "-fno-inline", "-fstack-protector-all"}}

// A smaller random program does nothing, and a larger one takes long for no new kind of code.
const minBytes, maxBytes = 12_000, 45_000

// randomProgram returns a csmith program and what it prints. That is the same on every machine, so one native build says it.
func randomProgram(t *testing.T, seed int) (build, string) {
	dir := scratch(t)
	b := build{machines[0], dir, filepath.Join(dir, "random.c"), []string{"-O0"}}
	var want string
	for err, draw := error(nil), seed; want == "" || err != nil; draw += 1_000_000 { // some run for ever
		if draw > 100_000_000 {
			t.Fatal("no random program runs: ", err)
		}
		generate := exec.Command("csmith", "--seed", strconv.Itoa(draw), "--max-funcs", "4", "--no-unions", "-o", "random.c")
		if generate.Dir = dir; generate.Run() != nil {
			t.Fatal("csmith failed")
		}
		if info, _ := os.Stat(b.source); info.Size() > minBytes && info.Size() < maxBytes {
			want, _, err = b.try("plain", time.Second)
		}
	}
	return b, want
}

var statement = regexp.MustCompile(`;\n +(for|if|return) `)

const deadCode = "\nvolatile int zero;\n#define NEVER(N) if (zero) { never##N(); while (zero > 1) crc32_context += zero; }\n"

// addDeadCode puts calls that never happen before some statements of a csmith program.
func addDeadCode(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prelude, n := `#include "csmith.h"`+deadCode, 0
	for k := range 10 {
		prelude += fmt.Sprintf("__attribute__((noinline, weak)) void never%d(void) { puts(\"never\"); }\n", k)
	}
	source := statement.ReplaceAllStringFunc(strings.Replace(string(text), `#include "csmith.h"`, prelude, 1), func(start string) string {
		n++
		return fmt.Sprintf("; NEVER(%d)%s", n%10, start[1:])
	})
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestRandomPrograms(t *testing.T) {
	tool.Need(t, "csmith")
	t.Cleanup(func() { firings.report(t) })
	for seed := *first; seed < *first+*programs; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			b, want := randomProgram(t, seed)
			addDeadCode(t, b.source)
			for _, b.machine = range machines {
				b.flags = levels[seed%len(levels)]
				b.keepValues(t, want, uint64(seed))
				b.combine(t, want)
			}
			b.machine = machines[seed%len(machines)]
			b.foldBranches(t, want)
		})
	}
}

// tally adds up what -stats prints.
type tally struct {
	sync.Mutex
	counts map[string]int
}

var (
	firings   tally
	statsLine = regexp.MustCompile(`(?m)^ *(\d+) ([a-zA-Z]+)(\S*)$`)
)

func (f *tally) add(build, stats string) {
	f.Lock()
	defer f.Unlock()
	if f.counts == nil {
		f.counts = map[string]int{}
	}
	for _, line := range statsLine.FindAllStringSubmatch(stats, -1) {
		if n, _ := strconv.Atoi(line[1]); build != "value-keeping" {
			if f.counts[build] += n; line[2] == "branch" {
				f.counts["constant-branches"] += n
			}
		} else if strings.HasPrefix(line[3], "-") { // a rule, and not its action
			f.counts[line[2]] += n
		}
	}
}

// report fails if the rules did not fire, for then the programs show nothing.
func (f *tally) report(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(f.counts)) {
		t.Logf("%8d %s", f.counts[name], name)
	}
	for _, name := range append(actions, "generic-pack") {
		if f.counts != nil && f.counts[name] == 0 && !t.Failed() && flag.Lookup("test.run").Value.String() == "" {
			t.Errorf("%s never fired", name)
		}
	}
	f.counts = nil
}
