package plugin

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rewrite/rewrite/targets/mir"
)

func TestOneOfManyFillsTheCache(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	var made atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			path, err := cached("entry", func(path string) error {
				made.Add(1)
				return os.WriteFile(path, []byte("whole"), 0o666)
			})
			if text, _ := os.ReadFile(path); err != nil || string(text) != "whole" {
				t.Errorf("the entry holds %q (%v)", text, err)
			}
		})
	}
	if group.Wait(); made.Load() != 1 {
		t.Errorf("it was made %d times", made.Load())
	}
}

// compileEditing has llc compile IR with one stop after a pass, where edit changes each function.
func compileEditing(t *testing.T, ir, pass string, edit func(*mir.Function), flags ...string) string {
	for _, program := range []string{"llc-22", "llvm-config-22"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
			t.Skipf("%s is not installed", program)
		}
	}
	path, err := Build(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	parse := func(text string) (fn *mir.Function) {
		for document, err := range mir.NewReader("sent", strings.NewReader(text)).Functions() {
			if err == nil {
				fn, err = document.Function()
			}
			if err != nil || fn.Parse(nil) != nil {
				t.Errorf("the plug-in sent\n%s", text)
			}
		}
		return fn
	}
	var messages strings.Builder
	out := filepath.Join(t.TempDir(), "out.s")
	llc := exec.Command("llc-22", append(flags, "-load-pass-plugin="+path, "-verify-machineinstrs", "-o", out)...)
	llc.Stdin, llc.Stderr = strings.NewReader(ir), &messages
	err = Run(llc, func(channel *Channel) {
		for request, err := channel.Receive(); err == nil; request, err = channel.Receive() {
			reply := NewMessage("reply")
			switch request.TakeText() {
			case "pipeline":
				var words []string
				for !request.Ended() {
					words = append(words, request.TakeText())
				}
				reply.Int(slices.Index(words[3:], pass)/2, 0, 0, 0).Text("")
			case "function":
				_, _, text := request.TakeInt(), request.TakeText(), request.TakeText()
				after := parse(text)
				edit(after)
				Edits(reply, parse(text), after, false)
			}
			_ = channel.Send(reply)
		}
	})
	text, _ := os.ReadFile(out)
	if err != nil {
		t.Fatalf("%v\n%s", err, &messages)
	}
	return string(text)
}

// LLVM holds its dominators and loops across this stop, and its verifier holds the edges to the branches.
func TestEditsCanDropAnEdge(t *testing.T) {
	const ir = `declare void @g()
declare i1 @again()
define void @f() {
  br label %loop
loop:
  call void @g()
  %more = call i1 @again()
  br i1 %more, label %loop, label %end
end:
  ret void
}`
	got := compileEditing(t, ir, "early-machinelicm", func(fn *mir.Function) {
		loop := fn.Blocks[1]
		fn.Remove(loop.Last.Prev)
		loop.Succs = []*mir.Block{fn.Blocks[2]}
	}, "-mtriple=riscv64", "-verify-machine-dom-info")
	if strings.Contains(got, "bnez") || strings.Contains(got, "Loop") || !strings.Contains(got, "call\tagain") {
		t.Errorf("the loop is still there:\n%s", got)
	}
}

func TestEditsCanMakeABundle(t *testing.T) {
	const ir = "define i32 @f(i32 %a, i32 %b) {\n %x = xor i32 %a, %b\n %y = mul i32 %x, %b\n ret i32 %y\n}"
	got := compileEditing(t, ir, "stack-frame-layout", func(fn *mir.Function) {
		first := fn.Blocks[0].First.Next // behind the wait for the arguments
		fn.Insert(&mir.Instr{Op: mir.Intern("BUNDLE")}, first.Block, first)
		first.Bundled, first.Next.Bundled = true, true
	}, "-mtriple=amdgcn", "-mcpu=gfx900", "-stop-after=stack-frame-layout")
	if _, bundle, _ := strings.Cut(got, "BUNDLE {\n"); !strings.Contains(bundle, "V_MUL_LO") || strings.Count(strings.Split(bundle, "}")[0], "\n") != 2 {
		t.Errorf("there is no bundle of two:\n%s", got[max(0, strings.Index(got, "body:")):])
	}
}
