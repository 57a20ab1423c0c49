package assembly

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

// shapes are pieces of one kernel. %[1]d numbers each copy.
var shapes = map[string]string{
	"loops":  "l%[1]d:\n v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]\n v_add_u32 v4, v5, v6\n s_add_u32 s0, s0, 1\n s_cbranch_scc1 l%[1]d\n",
	"macros": " twice %[1]d\n twice %[1]d\n",
	"calls":  " s_getpc_b64 s[4:5]\n s_add_u32 s4, s4, f@rel32@lo+4 ; %[1]d\n s_addc_u32 s5, s5, f@rel32@hi+12\n s_swappc_b64 s[30:31], s[4:5]\n",
}

const preamble = `.macro once n
 v_mov_b32 v7, \n
.endm
.macro twice n
 once \n
 once \n
.endm
.type f,@function
f: s_setpc_b64 s[30:31]
.type k,@function
k:
`

// BenchmarkCheck gives the CPU time of -check, with the assembler that it starts, and as a multiple of llvm-mc's.
func BenchmarkCheck(b *testing.B) {
	needLLVM(b)
	for shape, piece := range shapes {
		for _, instructions := range []int{15_000, 60_000, 240_000} {
			b.Run(fmt.Sprint(shape, "/", instructions), func(b *testing.B) {
				var text strings.Builder
				for k := range instructions / 4 {
					fmt.Fprintf(&text, piece, k)
				}
				path := filepath.Join(b.TempDir(), "k.s")
				if err := os.WriteFile(path, []byte(preamble+text.String()+" s_endpgm\n"), 0o600); err != nil {
					b.Fatal(err)
				}
				var checking, assembling time.Duration
				for b.Loop() {
					checking += cpuTime(b, tool.Rewrite, "-check", "-mcpu=gfx942", path)
					assembling += cpuTime(b, "llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o", os.DevNull, path)
				}
				b.ReportMetric(float64(checking)/float64(b.N*instructions), "cpu-ns/instruction")
				b.ReportMetric(float64(checking)/float64(assembling), "x-llvm-mc")
			})
		}
	}
}

func cpuTime(b *testing.B, program string, args ...string) time.Duration {
	command := exec.Command(program, args...)
	if out, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%.1000s", err, out)
	}
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}
