package gpu

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
	"github.com/rewrite/rewrite/tests/internal/tool"
)

const (
	llc = "llc-22"
	opt = "opt-22"
	// lastPass is where llc has allocated registers and chosen encodings, but has not yet paired instructions.
	lastPass = "-stop-before=postmisched"
)

// A kernel takes no arguments. Each lane has a record at a fixed address, with three sources and a result of 8 bytes each.
const (
	records     = 0x10000
	recordBytes = 32
	resultAt    = 24
	maxSteps    = 20000
)

// laneRecord is IR that gives the lane's number as %lane, and its record's address as %record.
var laneRecord = fmt.Sprintf(`%%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
%%lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %%low)
%%start = mul i32 %%lane, %d
%%wide = zext i32 %%start to i64
%%record = getelementptr i8, ptr addrspace(1) inttoptr (i64 %d to ptr addrspace(1)), i64 %%wide
`, recordBytes, records)

// storeResult is IR that ends a kernel by storing %z.
var storeResult = fmt.Sprintf("%%out = getelementptr i8, ptr addrspace(1) %%record, i64 %d\nstore i64 %%z, ptr addrspace(1) %%out\nret void\n}\n", resultAt)

var amdgpu = sync.OnceValues(func() (*semantics.Set, error) { return semantics.Load(targets.Lookup("amdgpu")) })

// gpu is a CPU with its features.
type gpu struct{ name, features string }

func (g gpu) String() string { return g.name + g.features }

func (g gpu) flags(more ...string) []string {
	return append([]string{"-mtriple=amdgcn-amd-amdhsa", "-mcpu=" + g.name, "-mattr=" + g.features, "-o", "-"}, more...)
}

// kernel is a function that can be run.
type kernel struct{ *program.Program }

// compile gives llc's machine code for each function of a module.
func (g gpu) compile(t *testing.T, ir string, flags ...string) []kernel {
	t.Helper()
	return g.read(t, tool.Run(t, ir, llc, g.flags(append(flags, lastPass)...)...))
}

// unwanted is what would hide a kernel's result: the set-up of hardware registers, which counts as an
// effect, and the undef flags that whole-wave code has on registers whose values it needs.
var unwanted = regexp.MustCompile(`(?m)^ +S_SETREG.*\n|\bundef `)

func (g gpu) read(t *testing.T, text string) (kernels []kernel) {
	t.Helper()
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	set, err := amdgpu()
	must(err)
	cpu, err := set.Target.Subtarget(g.name, g.features)
	must(err)
	for reader := mir.NewReader("kernels.mir", strings.NewReader(unwanted.ReplaceAllString(text, ""))); ; {
		document, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return kernels
		}
		if must(err); !document.IsFunction() {
			continue
		}
		f, err := document.Function()
		must(err)
		must(f.Parse(set.Target))
		pair, err := program.NewPair(set, cpu, f, f)
		must(err)
		kernels = append(kernels, kernel{pair.Versions[0]})
	}
}

// opcodes lists the families of the opcodes that have semantics, and gives one that has none, or "".
func (k kernel) opcodes() (described []string, unknown string) {
	for _, b := range k.Blocks {
		for _, st := range b.Steps {
			if family := k.Semantics.Family(st.Instr.Op); st.Opaque || st.Effect && !st.Returns && !strings.Contains(family, "_ATOMIC_") {
				unknown = family
			} else if !st.Effect {
				described = append(described, family)
			}
		}
	}
	return described, unknown
}

// run gives each lane's result. Those lanes are on that have a bit in active, and an atomic access reads 0.
func (k kernel) run(t *testing.T, active uint64, source func(lane, number int) uint64) []formula.Value {
	t.Helper()
	state := execute.Run(k.Program, execute.Given{
		Active:   active & formula.Mask(k.Lanes),
		Register: func(mir.Reg, int, int) formula.Value { return formula.Value{} },
		Result:   func(uint64, int, int, int) formula.Value { return formula.Value{} },
		Memory: func(_, address, _ uint64) formula.Value {
			at := int((address - records) % (64 * recordBytes))
			return formula.Value{Bits: source(at/recordBytes, at%recordBytes/8) >> (at % 8 * 8)}.And(formula.Mask(32))
		},
	}, maxSteps)
	if !state.Finished() {
		t.Errorf("this does not run to its end:\n%s", k)
	}
	results := make([]formula.Value, k.Lanes)
	for lane := range results {
		word := func(at int) formula.Value {
			return state.Memory(formula.Hash(""), uint64(records+lane*recordBytes+resultAt+at), lane)
		}
		results[lane] = word(4).Left(32).Merge(word(0), formula.Mask(32))
	}
	return results
}

func (k kernel) String() string {
	var text strings.Builder
	for i := range k.Function.Instrs() {
		line, _, _ := strings.Cut(k.Function.InstrString(i), " :: ")
		text.WriteString(line + "\n")
	}
	return text.String()
}
