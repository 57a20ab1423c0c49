package execute

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

var amdgpu = sync.OnceValues(func() (*semantics.Set, error) { return semantics.Load(targets.Lookup("amdgpu")) })

func parse(t *testing.T, set *semantics.Set, body string) *mir.Function {
	t.Helper()
	if !strings.Contains(body, "bb.0") {
		body = "bb.0:\n" + body
	}
	document, err := mir.NewReader("test", strings.NewReader("---\nname: f\nbody: |\n  "+strings.ReplaceAll(body, "\n", "\n  ")+"\n...\n")).Next()
	if err != nil {
		t.Fatal(err)
	}
	f, err := document.Function()
	if err == nil {
		err = f.Parse(set.Target)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func setUp(t *testing.T, cpuName string) (*semantics.Set, *targets.Subtarget) {
	t.Helper()
	set, err := amdgpu()
	if err != nil {
		t.Fatal(err)
	}
	cpu, err := set.Target.Subtarget(cpuName, "")
	if err != nil {
		t.Fatal(err)
	}
	return set, cpu
}

// Each file of an archive in testdata is named "CPU: verdict: title", and is a
// diff of a function body. A line "? text" is text that the report must hold.
func TestVerdicts(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	verdicts := map[string]Verdict{"checked": Checked, "refuted": Refuted, "not checked": NotChecked}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range txtar.Parse(text).Files {
			fields := strings.SplitN(file.Name, ": ", 3)
			t.Run(fields[2], func(t *testing.T) {
				var before, after, want string
				for line := range strings.Lines(string(file.Data)) {
					switch line[0] {
					case '?':
						want = strings.TrimSpace(line[1:])
					case '-':
						before += line[1:]
					case '+':
						after += line[1:]
					default:
						before, after = before+line, after+line
					}
				}
				set, cpu := setUp(t, fields[0])
				p, err := program.NewPair(set, cpu, parse(t, set, before), parse(t, set, after))
				if err != nil {
					t.Fatal(err)
				}
				r := Compare(p, Options{Trials: 48, MaxTrials: 100, ExhaustiveBits: 12})
				report := r.Reason
				if r.Counterexample != nil {
					report = r.Counterexample.String()
				}
				if r.Verdict != verdicts[fields[1]] || !strings.Contains(report, want) {
					t.Errorf("got verdict %d, want %s with %q:\n%s", r.Verdict, fields[1], want, report)
				}
			})
		}
	}
}

// The source lanes are those of the tables in AMD's instruction set manuals.
func TestDPPControls(t *testing.T) {
	const none = -1
	for _, c := range []struct {
		name                string
		control, row, bank  int
		off                 uint64
		sourceByDestination map[int]int
	}{
		{"quad_perm:[1,0,3,2]", 0xb1, 15, 15, 0, map[int]int{0: 1, 1: 0, 6: 7, 63: 62}},
		{"row_shl:3", 0x103, 15, 15, 0, map[int]int{0: 3, 12: 15, 13: none, 16: 19}},
		{"row_shr:1", 0x111, 15, 15, 0, map[int]int{0: none, 1: 0, 16: none, 63: 62}},
		{"row_ror:4", 0x124, 15, 15, 0, map[int]int{0: 12, 4: 0, 19: 31}},
		{"wave_shl:1", 0x130, 15, 15, 0, map[int]int{15: 16, 63: none}},
		{"wave_rol:1", 0x134, 15, 15, 0, map[int]int{15: 16, 63: 0}},
		{"wave_shr:1", 0x138, 15, 15, 0, map[int]int{0: none, 16: 15}},
		{"wave_ror:1", 0x13c, 15, 15, 0, map[int]int{0: 63, 16: 15}},
		{"row_mirror", 0x140, 15, 15, 0, map[int]int{0: 15, 17: 30}},
		{"row_half_mirror", 0x141, 15, 15, 0, map[int]int{0: 7, 9: 14}},
		{"row_bcast:15", 0x142, 10, 15, 0, map[int]int{3: none, 16: 15, 31: 15, 32: none, 50: 47}},
		{"row_bcast:31", 0x143, 12, 15, 0, map[int]int{20: none, 32: 31, 63: 31}},
		{"row_share:5", 0x155, 15, 15, 0, map[int]int{0: 5, 30: 21}},
		{"row_xmask:9", 0x169, 15, 15, 0, map[int]int{0: 9, 25: 16}},
		{"banks", 0x140, 15, 2, 0, map[int]int{3: none, 4: 11, 8: none, 23: 24}},
		{"a source that is off", 0x111, 15, 15, 1 << 4, map[int]int{5: none, 6: 5}},
	} {
		set, cpu := setUp(t, "gfx900")
		f := parse(t, set, fmt.Sprintf("%%0:vgpr_32 = V_MBCNT_LO_U32_B32_e64 -1, 0, implicit $exec\n%%1:vgpr_32 = V_MBCNT_HI_U32_B32_e64 -1, %%0, implicit $exec\n"+
			"%%2:vgpr_32 = V_MOV_B32_e32 -1, implicit $exec\n%%3:vgpr_32 = V_MOV_B32_dpp %%2, %%1, %d, %d, %d, 0, implicit $exec", c.control, c.row, c.bank))
		p, err := program.NewPair(set, cpu, f, f)
		if err != nil {
			t.Fatal(err)
		}
		m := newMachine(p.Versions[0], true)
		m.execute(&trial{active: ^c.off}, 1, 100)
		for lane, want := range c.sourceByDestination {
			if got := m.get(&m.Outputs[0], 0, lane); !got.Known() || int32(got.Bits) != int32(want) {
				t.Errorf("%s: lane %d gets %x, want %d", c.name, lane, got, want)
			}
		}
	}
}
