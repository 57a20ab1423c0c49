package clauses

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

var count = flag.Int("functions", 100, "how many random functions to try for each CPU")

func TestMain(m *testing.M) { tool.Main(m) }

const phase = "-run-pass=si-insert-hard-clauses"

// In these lines V and S stand for the number of a base register, and M for a memory operand's address.
var (
	everywhere = []string{
		"$vgpr1 = GLOBAL_LOAD_DWORD $vgprV0_vgprV1, 0, 0, implicit $exec :: (load (s32) from M)",
		"$vgpr10 = GLOBAL_LOAD_DWORD_SADDR $sgprS0_sgprS1, $vgprV0, 0, 0, implicit $exec :: (load (s32) from M)",
		"GLOBAL_STORE_DWORD $vgprV0_vgprV1, $vgpr1, 0, 0, implicit $exec :: (store (s32) into M)",
		"GLOBAL_ATOMIC_ADD $vgprV0_vgprV1, $vgpr1, 0, 0, implicit $exec",
		"$vgpr2 = FLAT_LOAD_DWORD $vgprV0_vgprV1, 0, 0, implicit $exec, implicit $flat_scr :: (load (s32) from M)",
		"FLAT_STORE_DWORD $vgprV0_vgprV1, $vgpr2, 0, 0, implicit $exec, implicit $flat_scr",
		"$vgpr3 = SCRATCH_LOAD_DWORD_ST 0, 0, implicit $exec, implicit $flat_scr :: (load (s32) from M)",
		"$vgpr3 = SCRATCH_LOAD_DWORD_SADDR $sgprS0, 0, 0, implicit $exec, implicit $flat_scr",
		"$vgpr4 = BUFFER_LOAD_DWORD_OFFEN $vgprV0, $sgprS0_sgprS1_sgprS2_sgprS3, $sgpr0, 0, 0, 0, implicit $exec :: (load (s32) from M)",
		"BUFFER_STORE_DWORD_OFFSET $vgpr4, $sgprS0_sgprS1_sgprS2_sgprS3, $sgpr0, 0, 0, 0, implicit $exec",
		"$vgpr4 = TBUFFER_LOAD_FORMAT_X_OFFSET $sgprS0_sgprS1_sgprS2_sgprS3, $sgpr0, 0, 22, 0, 0, implicit $exec",
		"$sgpr1 = S_LOAD_DWORD_IMM $sgprS0_sgprS1, 0, 0 :: (load (s32) from M)",
		"$sgpr2 = S_BUFFER_LOAD_DWORD_IMM $sgprS0_sgprS1_sgprS2_sgprS3, 0, 0",
		"$vgpr5 = DS_READ_B32_gfx9 $vgprV0, 0, 0, implicit $exec",
		"BUFFER_GL0_INV implicit $exec", "S_DCACHE_INV", "S_NOP 2", "$vgpr6 = IMPLICIT_DEF", "KILL $vgpr6", "WAVE_BARRIER", "S_WAITCNT 0",
		"BUNDLE {\n      $sgpr1 = S_LOAD_DWORD_IMM $sgprS0_sgprS1, 0, 0\n      S_NOP 0\n    }",
	}
	image = "$sgprS0_sgprS1_sgprS2_sgprS3_sgprS4_sgprS5_sgprS6_sgprS7"
	tail  = ", 1, 0, 0, 0, 0, 0, 0, 0, 0, implicit $exec :: (load (s32) from M)"
	gfx10 = []string{
		"$vgpr7 = IMAGE_LOAD_V1_V1_gfx10 $vgprV0, " + image + tail,
		"$vgpr7 = IMAGE_LOAD_V1_V2_nsa_gfx10 $vgprV0, $vgpr0, " + image + dimension(1),
		"BUFFER_LOAD_DWORD_LDS_OFFSET $sgprS0_sgprS1_sgprS2_sgprS3, 0, 0, 0, 0, implicit $exec, implicit $m0",
	}
	gfx11 = []string{
		"$vgpr7 = IMAGE_LOAD_V1_V1_gfx11 $vgprV0, " + image + tail,
		"IMAGE_STORE_V1_V1_gfx11 $vgpr7, $vgprV0, " + image + ", 1, 0, 0, 0, 0, 0, 0, 0, 0, implicit $exec :: (store (s32))",
		"$vgpr7 = IMAGE_SAMPLE_V1_V1_gfx11 $vgprV0, " + image + ", $sgpr0_sgpr1_sgpr2_sgpr3" + tail,
		"$vgpr4_vgpr5_vgpr6_vgpr7 = IMAGE_MSAA_LOAD_V4_V3_gfx11 $vgprV0_vgprV1_vgprV2, " + image + dimension(6),
		"$vgpr4_vgpr5_vgpr6_vgpr7 = IMAGE_BVH_INTERSECT_RAY_nsa_gfx11 $vgpr0, $vgpr1, $vgpr0_vgpr1_vgpr2, $vgpr0_vgpr1_vgpr2, $vgpr0_vgpr1_vgpr2, $sgprS0_sgprS1_sgprS2_sgprS3, 0, implicit $exec :: (load (s32))",
	}
	gfx12 = []string{
		"$vgpr7 = IMAGE_LOAD_V1_V1_gfx12 $vgprV0, " + image + ", 1, 0, 0, 0, 0, 0, 0, implicit $exec :: (load (s32) from M)",
		"$vgpr7 = IMAGE_SAMPLE_V1_V1_gfx12 $vgprV0, " + image + ", $sgpr0_sgpr1_sgpr2_sgpr3" + tail,
	}
	addresses = []string{"%ir.p", "%ir.p4", "%ir.q", "%ir.q, addrspace 1", "@g", "%ir.g4", "`ptr poison`", "unknown-address"}
)

// dimension returns tail for another kind of image, which has more coordinates.
func dimension(n int) string { return strings.Replace(tail, "1, 0", fmt.Sprint("1, ", n), 1) }

func generate(random *rand.Rand, lines []string) string {
	var ir, functions strings.Builder
	ir.WriteString("--- |\n  @g = global [2 x i32] zeroinitializer\n")
	for n := range *count {
		fmt.Fprintf(&ir, "  define void @f%d(ptr %%p, ptr %%q) {\n    %%p4 = getelementptr i8, ptr %%p, i64 4\n    %%g4 = getelementptr i8, ptr @g, i64 4\n    ret void\n  }\n", n)
		fmt.Fprintf(&functions, "---\nname: f%d\nbody: |\n  bb.0:\n", n)
		// A few kinds make long runs. llc miscounts the S_NOPs in a clause of the greatest length, so the longest have one kind.
		few, length := make([]string, 1+random.IntN(3)), 25
		for k := range few {
			few[k] = lines[random.IntN(len(lines))]
		}
		bases := 1 + random.IntN(2)
		if len(few) == 1 {
			length = 70
		}
		for range length {
			base := func() string { return fmt.Sprint(2 + 2*random.IntN(bases)) }
			fill := strings.NewReplacer("vgprV", "vgpr"+base(), "sgprS", "sgpr"+base(), "M)", addresses[random.IntN(len(addresses))]+")")
			functions.WriteString("    " + fill.Replace(few[random.IntN(len(few))]) + "\n")
		}
		functions.WriteString("...\n")
	}
	return ir.String() + "...\n" + functions.String()
}

func TestTheClausesAreThoseOfLLC(t *testing.T) {
	tool.Need(t, "llc-22")
	for cpu, images := range map[string][]string{"gfx1010": gfx10, "gfx1030": gfx10, "gfx1100": gfx11, "gfx1200": gfx12, "gfx1250": nil} {
		t.Run(cpu, func(t *testing.T) {
			flags := []string{"-mtriple=amdgcn-amd-amdhsa", "-mcpu=" + cpu}
			llc := func(input, pass string) string {
				return tool.Run(t, input, "llc-22", append(flags, "-x=mir", pass, "-o", "-")...)
			}
			input := generate(rand.New(rand.NewPCG(1, 0)), slices.Concat(everywhere, images, images))
			want, got := llc(input, phase), llc(tool.Run(t, input, tool.Rewrite, append(flags, phase, "-")...), "-run-pass=none")
			if !strings.Contains(want, "S_CLAUSE") {
				t.Error("llc makes no clause")
			}
			if got != want {
				t.Errorf("%.6000s", udiff.Unified("llc", "rules", want, got))
			}
		})
	}
}

// The loads go through different registers, so only LLVM's IR shows that they read one array.
const kernel = `define amdgpu_kernel void @k(ptr addrspace(1) %p, i64 %far) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %b = getelementptr i32, ptr addrspace(1) %a, i64 %far
  %x = load i32, ptr addrspace(1) %a
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %a
  ret void
}
`

func TestInPlaceOfThePassOfLLC(t *testing.T) {
	tool.Need(t, "llc-22", "llvm-config-22")
	path := filepath.Join(t.TempDir(), "k.ll")
	if err := os.WriteFile(path, []byte(kernel), 0o666); err != nil {
		t.Fatal(err)
	}
	flags := []string{"-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-o", "-", path}
	compile := func(more ...string) string {
		return tool.Run(t, "", tool.Rewrite, slices.Concat([]string{"compile", "-enable=si-insert-hard-clauses"}, more, flags)...)
	}
	if want, got := tool.Run(t, "", "llc-22", flags...), compile(); got != want || !strings.Contains(got, "s_clause 0x1\n\tglobal_load") {
		t.Errorf("got\n%s\nand llc\n%s", got, want)
	}
	if got := compile("-option=maxClauseLength=1"); strings.Contains(got, "s_clause") {
		t.Errorf("llc's pass has run too:\n%s", got)
	}
}
