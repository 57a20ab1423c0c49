package encoding_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
	"github.com/rewrite/rewrite/tests/internal/tool"
)

// AMDGPU's assembler must take exactly the offsets that Check does.
func TestOffsetsAgreeWithTheAssembler(t *testing.T) {
	tool.Need(t, "llvm-mc-22")
	const all, sinceGFX9 = "gfx700 gfx803 gfx900 gfx942 gfx1030 gfx1100 gfx1200", "gfx900 gfx942 gfx1030 gfx1100 gfx1200"
	const buffer = "$sgpr0_sgpr1_sgpr2_sgpr3"
	for _, c := range []struct{ cpus, instr, assembly string }{
		{sinceGFX9, "$vgpr0 = DS_READ_B32_gfx9 $vgpr0, %d, 0", "ds_read_b32 v0, v0 offset:%d"},
		{all, "$vgpr0 = FLAT_LOAD_DWORD $vgpr0_vgpr1, %d, 0", "flat_load_dword v0, v[0:1] offset:%d"},
		{sinceGFX9, "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, %d, 0", "global_load_dword v0, v[0:1], off offset:%d"},
		{sinceGFX9, "$vgpr0 = SCRATCH_LOAD_DWORD $vgpr0, %d, 0", "scratch_load_dword v0, v0, off offset:%d"},
		{"gfx1200", "$vgpr0 = BUFFER_LOAD_DWORD_VBUFFER_OFFSET " + buffer + ", $sgpr4, %d, 0, 0", "buffer_load_dword v0, off, s[0:3], s4 offset:%d"},
		{"gfx600 gfx803 " + sinceGFX9, "$sgpr0 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, %d, 0", "s_load_dword s0, s[0:1], %d"},
		{"gfx600 gfx803 " + sinceGFX9, "$sgpr0 = S_BUFFER_LOAD_DWORD_IMM " + buffer + ", %d, 0", "s_buffer_load_dword s0, s[0:3], %d"},
		{"gfx900", "S_CMPK_EQ_U32 $sgpr0, %d", "s_cmpk_eq_u32 s0, %d"},
	} {
		for cpu := range strings.FieldsSeq(c.cpus) {
			var instrs, assembly []string
			for _, value := range edges {
				if value == int64(int32(value)) {
					instrs, assembly = append(instrs, fmt.Sprintf(c.instr, value)), append(assembly, fmt.Sprintf(c.assembly, value))
				}
			}
			refused := refusedLines(strings.Join(assembly, "\n"), cpu)
			eachFunction(t, machine{triple: "amdgcn", cpu: cpu}.file(instrs), func(s *targets.Subtarget, f *mir.Function) {
				line := 0
				for i := range f.Instrs() {
					line++
					if _, err := s.Check(f, i); (err != nil) != refused[fmt.Sprint(line)] {
						t.Errorf("on %s, the assembler disagrees about %s: %v", cpu, f.InstrString(i), err)
						break
					}
				}
			})
		}
	}
}

var errorLine = regexp.MustCompile(`<stdin>:(\d+):\d+: error`)

func refusedLines(assembly, cpu string) map[string]bool {
	_, complaints, _ := tool.Try(assembly, "llvm-mc-22", "-triple=amdgcn", "-mcpu="+cpu)
	refused := map[string]bool{}
	for _, m := range errorLine.FindAllStringSubmatch(complaints, -1) {
		refused[m[1]] = true
	}
	return refused
}
