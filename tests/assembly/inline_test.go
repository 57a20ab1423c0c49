package assembly

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

var functions = flag.Int("functions", 25, "random functions of inline assembly for each CPU")

// vocabularies have instructions with hazards among them. Each # becomes 0 or 1.
var vocabularies = map[string][]string{
	"gfx950": {
		"v_mfma_f32_16x16x32_f16 v[0:3], v[4:7], v[8:11], 0", "v_mov_b32 v#, v1#", "v_mov_b32 v1#, v#", "v_mov_b32_dpp v1#, v1# row_shr:1",
		"v_readfirstlane_b32 s#, v1#", "v_readlane_b32 s#, v12, s#", "v_exp_f32 v1#, v1#", "s_load_dword s#, s[0:1], 0", "s_nop #", "s_mov_b32 s2, #",
	},
	"gfx1010": {
		"v_cmpx_eq_u32 v0, v1", "v_permlane16_b32 v#, v#, s0, s1", "s_load_dword s2, s[0:1], 0", "v_readfirstlane_b32 s#, v0",
		"global_load_dword v#, v2, s[0:1]", "s_mov_b32 s#, 0", "v_mov_b32 v#, 0",
	},
	"gfx1100": {"v_exp_f32 v#, v#", "v_mov_b32 v#, v#", "v_cmpx_eq_u32 v0, v1", "v_permlane16_b32 v#, v#, s0, s1", "s_mov_b32 s#, 0"},
}

// Whatever hazard is left in the compiled code lies within one statement, and was warned of.
func TestOnlyHazardsWithinAStatementAreLeft(t *testing.T) {
	needLLVM(t)
	for cpu, words := range vocabularies {
		t.Run(cpu, func(t *testing.T) {
			s, random := subject{T: t, cpu: cpu, folder: t.TempDir()}, rand.New(rand.NewPCG(1, 1))
			module := "target triple = \"amdgcn-amd-amdhsa\"\n"
			for k := range *functions {
				module += fmt.Sprintf("define void @f%d() {\n%s  ret void\n}\n", k, randomStatements(random, words))
			}
			text, warnings, err := tool.Try("", tool.Rewrite, "compile", "-mcpu="+cpu, "-verify-machineinstrs", s.save("f.ll", module))
			if err != nil {
				t.Fatal(err)
			}
			lines, left := strings.Split(text, "\n"), s.check(s.save("f.s", text))
			for _, finding := range left {
				m := regexp.MustCompile(`\.s:(\d+):.* line (\d+)`).FindStringSubmatch(finding)
				consumer, _ := strconv.Atoi(m[1])
				producer, _ := strconv.Atoi(m[2])
				above := strings.Join(lines[:consumer], "\n")
				function := above[strings.LastIndex(above, "; @")+len("; @"):]
				function, _, _ = strings.Cut(function, "\n")
				if !strings.Contains(warnings, "  in "+function+"\n") {
					t.Errorf("%s has no warning, but %s", function, finding)
				} else if between := strings.Join(lines[min(producer, consumer):max(producer, consumer)], "\n"); strings.Contains(between, "#ASM") {
					t.Errorf("%s%s", finding, between)
				}
			}
			if len(left) == 0 || !regexp.MustCompile(`#ASMEND\n\t(s_nop|s_waitcnt_depctr)`).MatchString(text) {
				t.Error("the functions lack hazards within statements, or between them")
			}
		})
	}
}

func randomStatements(random *rand.Rand, words []string) (body string) {
	for range 2 + random.IntN(4) {
		var rows []string
		for range random.IntN(4) {
			row := words[random.IntN(len(words))]
			for strings.Contains(row, "#") {
				row = strings.Replace(row, "#", strconv.Itoa(random.IntN(2)), 1)
			}
			rows = append(rows, row)
		}
		switch text := strings.Join(rows, `\0A`); random.IntN(6) {
		case 0:
			rows = []string{".L${:uid}:", text, "s_cbranch_scc1 .L${:uid}"}
		case 1:
			rows = []string{"s_cbranch_scc1 .L${:uid}", text, ".L${:uid}:"}
		}
		body += fmt.Sprintf("  call void asm sideeffect \"%s\", \"\"()\n", strings.Join(rows, `\0A`))
	}
	return body
}
