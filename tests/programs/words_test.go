package programs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

var (
	wordPhase = []string{"-enable", "riscv-opt-w-instrs"}
	riscv     = machines[2]
	// RV64GC; with the extensions for bits; and with operations behind a short branch.
	riscvFlavours = [][]string{nil, {"-march=rv64gc_zba_zbb_zbs"}, nil, {"-mcpu=sifive-u74"}}

	anyInstruction = regexp.MustCompile(`(?m)^\t[a-z]`)
	extension      = regexp.MustCompile(`(?m)^\tsext\.w\t`)
)

// noMoreExtensions holds the phase to LLVM's pass, which narrows volatile loads too.
func (b build) noMoreExtensions(t *testing.T) {
	line := slices.Concat([]string{"clang-22", "--target=" + b.triple, "-w", "-I/usr/include/csmith", "-idirafter", "/usr/include"}, b.flags,
		[]string{"-g0", "-S", "-o", "-", b.source})
	theirs, ours := tool.Run(t, "", line[0], line[1:]...), tool.Run(t, "", tool.Rewrite, slices.Concat([]string{"cc", "-option", "narrowOrderedLoads=true"}, wordPhase, []string{"--"}, line)...)
	count := func(what *regexp.Regexp, text string) int { return len(what.FindAllStringIndex(text, -1)) }
	t.Logf("sext.w %d, with LLVM's pass %d; instructions %d, with LLVM's pass %d",
		count(extension, ours), count(extension, theirs), count(anyInstruction, ours), count(anyInstruction, theirs))
	if count(extension, ours) > count(extension, theirs) || count(anyInstruction, ours) > count(anyInstruction, theirs) {
		t.Errorf("with %q the code is worse than with LLVM's pass", b.flags)
	}
}

func TestWordsInWrittenPrograms(t *testing.T) {
	files := []string{"testdata/words/arguments.c"}
	if *sources != "" {
		more, _ := filepath.Glob(filepath.Join(*sources, "*.c*"))
		files = append(files, more...)
	}
	for _, source := range files {
		b := build{riscv, scratch(t), source, []string{"-O2", "-g"}}
		want, _, err := b.try("plain", time.Minute)
		if err != nil || want == "" {
			t.Fatalf("without rules %s prints %q (%v)", source, want, err)
		}
		b.compare(t, want, "words", wordPhase...)
		b.noMoreExtensions(t)
	}
}

func TestWordsInRandomPrograms(t *testing.T) {
	tool.Need(t, "csmith")
	for seed := *first; seed < *first+*programs; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			b, want := randomProgram(t, seed)
			b.machine, b.flags = riscv, slices.Concat(levels[seed%len(levels)], riscvFlavours[seed%len(riscvFlavours)])
			b.compare(t, want, "words", wordPhase...)
			b.noMoreExtensions(t)
		})
	}
}
