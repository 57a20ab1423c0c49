package programs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

var widening = []string{"-enable", "x86-fixup-bw-insts"}

// narrowLoad matches a load of a byte or a word: its address, and the register.
var narrowLoad = regexp.MustCompile(`^\tmov[bw]\t(.*\(.*\)), %(\w+)`)

// loadsIntoItsAddress reports whether a line of assembly loads a part of a register that it takes the address from.
func loadsIntoItsAddress(line string) bool {
	parts := narrowLoad.FindStringSubmatch(line)
	if parts == nil {
		return false
	}
	stem := strings.TrimRight(strings.TrimPrefix(parts[2], "r"), "lxbw")
	if stem == "" { // of %bl or %bx
		stem = "b"
	}
	return regexp.MustCompile(`%[re]` + stem + `[xd]?\b`).MatchString(parts[1])
}

// sameAssembly holds the phase to LLVM's pass, but for the loads that LLVM widens without knowing that it may.
// It returns how many writes were widened.
func (b build) sameAssembly(t *testing.T) (widened int) {
	line := slices.Concat([]string{"clang-22", "--target=" + b.triple, "-w", "-I/usr/include/csmith", "-idirafter", "/usr/include"}, b.flags,
		[]string{"-g0", "-S", "-o", "-", b.source})
	want := strings.Split(tool.Run(t, "", line[0], line[1:]...), "\n")
	ours, stats, err := tool.Try("", tool.Rewrite, slices.Concat([]string{"cc", "-stats", "-verify-machineinstrs"}, widening, []string{"--"}, line)...)
	got := strings.Split(ours, "\n")
	if err != nil || len(got) != len(want) {
		t.Fatalf("with %q there are %d lines of assembly, and %d with LLVM's pass: %v", b.flags, len(got), len(want), err)
	}
	for k := range got {
		if got[k] == want[k] {
			continue
		} else if loadsIntoItsAddress(got[k]) && strings.HasPrefix(want[k], "\tmovz") {
			t.Logf("left narrow: %q", got[k])
		} else {
			t.Errorf("with %q line %d is %q, and %q with LLVM's pass", b.flags, k+1, got[k], want[k])
		}
	}
	for _, line := range statsLine.FindAllStringSubmatch(stats, -1) {
		if n, _ := strconv.Atoi(line[1]); line[2] == "widen" {
			widened += n
		}
	}
	t.Logf("%d widened", widened)
	return widened
}

func TestWideningInWrittenPrograms(t *testing.T) {
	files := []string{"testdata/unwind.cpp", "testdata/narrow/extend.c"}
	if *sources != "" {
		more, _ := filepath.Glob(filepath.Join(*sources, "*.c*"))
		files = append(files, more...)
	}
	widened := 0
	for _, source := range files {
		b := build{machines[0], scratch(t), source, []string{"-O2", "-g"}}
		want, _, err := b.try("plain", time.Minute)
		if err != nil || want == "" {
			t.Fatalf("without rules %s prints %q (%v)", source, want, err)
		}
		b.compare(t, want, "widening", widening...)
		widened += b.sameAssembly(t)
	}
	if widened == 0 {
		t.Error("nothing was widened")
	}
}

// LLVM 22's own pass clears the upper bits here.
func TestWideningKeepsTheRestOfAnAddress(t *testing.T) {
	b := build{machines[0], scratch(t), "testdata/narrow/insert.c", []string{"-O2"}}
	got, messages, err := b.try("widening", time.Minute, slices.Concat([]string{tool.Rewrite, "cc"}, widening, []string{"--"})...)
	if err != nil || got != "1 1\n" {
		t.Errorf("it prints %q: %v\n%s", got, err, messages)
	}
}

func TestWideningInRandomPrograms(t *testing.T) {
	tool.Need(t, "csmith")
	for seed := *first; seed < *first+*programs; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			b, want := randomProgram(t, seed)
			b.flags = levels[seed%len(levels)]
			b.compare(t, want, "widening", widening...)
			b.sameAssembly(t)
		})
	}
}
