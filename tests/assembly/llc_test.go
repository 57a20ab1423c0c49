package assembly

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

var (
	ir     = flag.String("ir", "testdata/kernels.ll", "LLVM IR to compile: a `glob`, in which CPU stands for each CPU's name")
	sample = flag.Int("sample", 6, "pads to take out of each file, one at a time")
)

var cpus = []string{"gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200"}

const pass = "post-RA-hazard-rec"

// subject is a file of IR and a CPU.
type subject struct {
	*testing.T
	path, cpu, folder string
}

func forEachSubject(t *testing.T, test func(subject)) {
	needLLVM(t)
	for _, cpu := range cpus {
		paths, _ := filepath.Glob(strings.ReplaceAll(*ir, "CPU", cpu))
		if len(paths) == 0 {
			t.Errorf("no file matches %s for %s", *ir, cpu)
		}
		for _, path := range paths {
			t.Run(cpu+"/"+filepath.Base(path), func(t *testing.T) { test(subject{t, path, cpu, t.TempDir()}) })
		}
	}
}

func (s subject) llc(flags ...string) string {
	return tool.Run(s, "", "llc-22", append(flags, "-mcpu="+s.cpu, "-o", "-", s.path)...)
}

func (s subject) save(name, text string) string {
	path := filepath.Join(s.folder, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
	return path
}

var limits = regexp.MustCompile(`(?m)^(rewrite: note: not checked: |.*: warning: (M0 picks|nothing states the size of a wave)).*\n`)

// check returns the lines of -check, which must have nothing else to say but its limits.
func (s subject) check(args ...string) []string {
	stdout, stderr, err := tool.Try("", tool.Rewrite, append([]string{"-check", "-mcpu=" + s.cpu}, args...)...)
	if limits.ReplaceAllString(stderr, "") != "" || (err != nil) != (stdout != "") {
		s.Fatalf("%v\n%s", err, stderr)
	}
	return slices.Collect(strings.Lines(stdout))
}

var hazard = regexp.MustCompile(`: ((?:[a-z0-9-]+: )+(?:\d+ of \d+)?)`)

// hazards reduces findings to their rules and counts.
func hazards(findings []string) (all []string) {
	for _, line := range findings {
		all = append(all, hazard.FindStringSubmatch(line)[1])
	}
	return all
}

var (
	padInMIR      = regexp.MustCompile(`(?m)^ *(S_NOP|S_WAITCNT_DEPCTR) .*\n`)
	padInAssembly = regexp.MustCompile(`^\t(s_nop|s_waitcnt_depctr) `)
)

func TestAssemblyAndObjectsHaveTheFindingsOfTheirMIR(t *testing.T) {
	forEachSubject(t, func(s subject) {
		want := hazards(s.check("-inline-asm", s.save("f.mir", s.llc("-stop-after="+pass))))
		object, linked := s.save("f.o", s.llc("-filetype=obj")), filepath.Join(s.folder, "f.hsaco")
		files := []string{s.save("f.s", s.llc()), object}
		if _, _, err := tool.Try("", "ld.lld-22", "-shared", object, "-o", linked); err == nil {
			files = append(files, linked)
		}
		for _, file := range files {
			if got := hazards(s.check(file)); !slices.Equal(got, want) {
				s.Errorf("%s has %q, and the MIR %q", filepath.Base(file), got, want)
			}
		}
		s.Logf("%d findings in each of %d files", len(want), len(files)+1)
	})
}

// pads returns the indices of the lines that llc's hazard pass has written.
func pads(lines []string) (found []int) {
	inline := false
	for k, line := range lines {
		if inline = strings.Contains(line, "#ASMSTART") || inline && !strings.Contains(line, "#ASMEND"); !inline && padInAssembly.MatchString(line) {
			found = append(found, k)
		}
	}
	return found
}

func without(lines []string, indices ...int) string {
	var text strings.Builder
	for k, line := range lines {
		if _, goes := slices.BinarySearch(indices, k); !goes {
			text.WriteString(line)
		}
	}
	return text.String()
}

// artefacts are what llc pads for although the hardware does not have it: inline assembly
// that is only a comment, and the whole tuple that it marks as written when it spills a part.
var artefacts = regexp.MustCompile(`(?m)^ *INLINEASM &"(;[^"\\]*)?".*\n|, implicit-def \$[sva]gpr\d+_\w+`)

// withoutArtefacts returns the pads that llc's hazard pass makes if it does not see those.
func (s subject) withoutArtefacts() []string {
	before := artefacts.ReplaceAllString(s.llc("-stop-before="+pass), "")
	before = strings.ReplaceAll(before, "tracksRegLiveness: true", "tracksRegLiveness: false")
	before = regexp.MustCompile(`(implicit(?:-def)? (?:\w+ )*\$vcc)_lo\b| *scavengeFI: .*\n`).ReplaceAllString(before, "$1") // llc cannot read these back
	return padInMIR.FindAllString(tool.Run(s, before, "llc-22", "-x", "mir", "-mcpu="+s.cpu, "-run-pass="+pass, "-o", "-"), -1)
}

// restored reports for each pad whether a repaired text has one in its place.
func restored(lines []string, taken []int, repaired string) []bool {
	has := make([]bool, len(taken))
	rest := slices.Collect(strings.Lines(repaired))
	for k, line := range lines {
		at, isTaken := slices.BinarySearch(taken, k)
		if isTaken {
			has[at] = padInAssembly.MatchString(rest[0])
			continue
		}
		for rest[0] != line {
			rest = rest[1:]
		}
		rest = rest[1:]
	}
	return has
}

func TestPadsThatAreTakenOutComeBack(t *testing.T) {
	total := 0
	forEachSubject(t, func(s subject) {
		lines := slices.Collect(strings.Lines(s.llc()))
		all := pads(lines)
		if total += len(all); len(all) == 0 {
			return
		}
		repaired := tool.Run(s, without(lines, all...), tool.Rewrite, "-x", "assembler")
		tool.Run(s, repaired, "llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu="+s.cpu, "-filetype=obj", "-o", os.DevNull)
		if left := s.check(s.save("repaired.s", repaired)); left != nil {
			s.Errorf("the repaired text is not clean: %s", left)
		}
		isBack := restored(lines, all, repaired)
		back := len(slices.DeleteFunc(slices.Clone(isBack), func(is bool) bool { return !is }))
		if back < len(all) {
			// Without the artefacts, a pad may belong at another place in its clause.
			if needed, made := len(s.withoutArtefacts()), len(pads(slices.Collect(strings.Lines(repaired)))); made < needed {
				s.Errorf("the repaired text has %d pads, but llc needs %d", made, needed)
			} else {
				s.Logf("without its artefacts llc needs %d pads", needed)
			}
		}
		chosen := rand.New(rand.NewPCG(1, 1)).Perm(len(all))[:min(*sample, len(all))]
		var files []string
		for _, k := range chosen {
			start, end := functionAround(lines, all[k])
			files = append(files, s.save(fmt.Sprint(k, ".s"), without(lines[start:end], all[k]-start)), s.save(fmt.Sprint(k, ".whole.s"), without(lines[start:end])))
		}
		findings, found := s.check(files...), 0
		in := func(name string) []string {
			return hazards(slices.DeleteFunc(slices.Clone(findings), func(line string) bool { return !strings.Contains(line, name) }))
		}
		for _, k := range chosen {
			if !slices.Equal(in(fmt.Sprint("/", k, ".s:")), in(fmt.Sprint("/", k, ".whole.s:"))) {
				found++
			} else if isBack[k] {
				s.Errorf("line %d is not missed when it alone is taken out", all[k]+1)
			}
		}
		s.Logf("all at once, %d of %d pads are back; one at a time, %d of %d are found", back, len(all), found, len(chosen))
	})
	if total == 0 {
		t.Error("llc has written no pad")
	}
}

// functionAround returns the range of lines of the function that holds one.
func functionAround(lines []string, at int) (start, end int) {
	for start = at; !strings.HasSuffix(lines[start], ",@function\n"); start-- {
	}
	for end = at; !strings.HasPrefix(lines[end], ".Lfunc_end") && !strings.HasPrefix(lines[end], "\t.section"); end++ {
	}
	return start, end
}
