package gpu

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

const clang = "clang-22"

// Each XOR shuffle within its width must lose its DS_BPERMUTE, and all must give what they did, whichever lanes are on.
func TestXORShufflesOfClang(t *testing.T) {
	tool.Need(t, clang, llc)
	const place = "si-shrink-instructions"
	random := rand.New(rand.NewPCG(*seed, 2))
	for _, g := range []gpu{{"gfx90a", ""}, {"gfx1030", ""}, {"gfx1030", "+wavefrontsize64"}, {"gfx1100", ""}, {"gfx1100", "+wavefrontsize64"}} {
		flags := []string{"-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "--offload-arch=" + g.name, "-O3", "-S", "-emit-llvm", "-o", "-"}
		if g.features != "" {
			flags = append(flags, "-mwavefrontsize64")
		}
		text := tool.Run(t, tool.Run(t, "", clang, append(flags, "testdata/shuffles.hip")...), llc, g.flags("-stop-after="+place)...)
		text = tool.Run(t, text, tool.Rewrite, g.flags("-run-pass=amdgpu-peephole")...)
		kernels := g.read(t, tool.Run(t, text, llc, g.flags("-x", "mir", "-verify-machineinstrs", "-start-after="+place, lastPass)...))
		if len(kernels) == 0 {
			t.Fatal("there are no kernels")
		}
		for _, code := range kernels {
			var mask, width int
			if _, err := fmt.Sscanf(code.Function.Name, "xor_%d_%d", &mask, &width); err != nil {
				t.Fatal(err)
			}
			width = cmp.Or(width, code.Lanes)
			opcodes, _ := code.opcodes()
			if slices.Contains(opcodes, "DS_BPERMUTE_B32") != (mask >= width) || mask < 4 && mask < width && !strings.Contains(code.String(), "V_ADD_U32_dpp") {
				t.Errorf("%s: %s becomes\n%s", g, code.Function.Name, code)
			}
			for trial := range 4 {
				randomWave(random, code.Lanes, trial == 0).check(t, g, code, func(w wave, lane int) uint32 {
					if partner := lane ^ mask; partner/width > lane/width {
						return 2 * w.a[lane]
					} else if w.isOn(partner) {
						return w.a[lane] + w.a[partner]
					}
					return w.a[lane]
				})
			}
		}
	}
}
