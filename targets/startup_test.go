package targets

import (
	"slices"
	"testing"

	"github.com/rewrite/rewrite/targets/mir"
)

// BenchmarkFirstUse decodes a CPU and 200 opcodes with nothing cached.
func BenchmarkFirstUse(b *testing.B) {
	used := Lookup("amdgpu")
	names := slices.Collect(used.OpcodeNames("V_A"))[:200]
	for b.Loop() {
		fresh := &Target{Name: used.Name, table: used.table}
		s, err := fresh.Subtarget("gfx900", "")
		if err != nil {
			b.Fatal(err)
		}
		for _, name := range names {
			s.Available(fresh.Opcode(mir.Intern(name)))
		}
	}
}
