package docs_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

// recipe compiles IR to an object file and disassembles that.
type recipe struct {
	*testing.T
	ir    string
	flags []string
}

func (r recipe) object(command ...string) string {
	tool.Need(r, "llc-22", "llvm-config-22", "llvm-objdump-22")
	dir := r.TempDir()
	source, object := filepath.Join(dir, "f.ll"), filepath.Join(dir, "f.o")
	check(r.T, os.WriteFile(source, []byte(r.ir), 0o666))
	tool.Run(r, "", command[0], slices.Concat(command[1:], r.flags, []string{"-filetype=obj", "-o", object, source})...)
	_, code, _ := strings.Cut(tool.Run(r, "", "llvm-objdump-22", "-d", "--no-leading-addr", object), "Disassembly")
	return code
}

// with compiles with the block of the cookbook that has a rule.
func (r recipe) with(rule string) string {
	for _, block := range fence.FindAllStringSubmatch(read(r.T, filepath.Join(root, "docs/cookbook.md")), -1) {
		if strings.Contains(block[4], "\nrule "+rule+" {") {
			path := filepath.Join(r.TempDir(), "recipe.rules")
			check(r.T, os.WriteFile(path, []byte(block[4]), 0o666))
			return r.object(tool.Rewrite, "compile", "-verify-machineinstrs", "-rules", path)
		}
	}
	r.Fatalf("the cookbook has no rule %s", rule)
	return ""
}

func TestTheSkipIsGoneFromTheObject(t *testing.T) {
	r := recipe{t, `define float @f(float %x, i32 %lane) {
  %active = icmp ult i32 %lane, 5
  br i1 %active, label %then, label %join
then:
  %a = call afn float @llvm.sin.f32(float %x)
  %b = call afn float @llvm.cos.f32(float %a)
  %c = call afn float @llvm.sin.f32(float %b)
  %d = call afn float @llvm.cos.f32(float %c)
  %e = call afn float @llvm.sin.f32(float %d)
  br label %join
join:
  %r = phi float [ %e, %then ], [ %x, %0 ]
  ret float %r
}
`, []string{"-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"}}
	opcodes := func(code string) (words []string) {
		for line := range strings.Lines(code) {
			if strings.HasPrefix(line, "\t") {
				words = append(words, strings.Fields(line)[0])
			}
		}
		return words
	}
	plain, got := opcodes(r.object("llc-22")), opcodes(r.with("short-skip"))
	if at := slices.Index(plain, "s_cbranch_execz"); at < 0 || !slices.Equal(got, slices.Concat(plain[:at], plain[at+1:])) {
		t.Errorf("got %q, and without the rule %q", got, plain)
	}
}

func TestTheErratumIsRepairedAsLLCDoes(t *testing.T) {
	r := recipe{t, `define i64 @wide(i64 %a, i64 %b, ptr %p) {
  %x = load i64, ptr %p
  %product = mul i64 %x, %b
  %sum = add i64 %product, %a
  ret i64 %sum
}
define i64 @long(i64 %a, i32 %b, ptr %p) {
  %x = load i32, ptr %p
  %wx = sext i32 %x to i64
  %wb = sext i32 %b to i64
  %product = mul i64 %wx, %wb
  %sum = sub i64 %a, %product
  ret i64 %sum
}
define i64 @plain(i64 %b, ptr %p) {
  %x = load i64, ptr %p
  %product = mul i64 %x, %b
  ret i64 %product
}
`, []string{"-mtriple=aarch64-linux-gnu", "-mcpu=cortex-a53"}}
	want, got := r.object("llc-22", "-mattr=+fix-cortex-a53-835769"), r.with("part-access-from-accumulate")
	if got != want || got == r.object("llc-22") {
		t.Errorf("got\n%s\nand llc's workaround\n%s", got, want)
	}
}
