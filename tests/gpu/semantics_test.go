package gpu

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
	"github.com/rewrite/rewrite/tests/internal/tool"
)

var (
	all  = flag.Bool("all", false, "compile each operation for every GPU, and try more values")
	seed = flag.Uint64("seed", 1, "seed of the values")
)

var gpus = []gpu{
	{"gfx700", ""}, {"gfx803", ""}, {"gfx900", ""}, {"gfx90a", ""}, {"gfx950", ""}, {"gfx1030", ""}, {"gfx1030", "+wavefrontsize64"},
	{"gfx1100", "-real-true16"}, {"gfx1150", "+real-true16,+wavefrontsize64"}, {"gfx1200", ""}, {"gfx1250", ""},
}

func TestMain(m *testing.M) { tool.Main(m) }

// sample is the sources of an operation, with what opt folds it to.
type sample struct {
	sources [3]uint64
	want    uint64
}

// tally is what a comparison covered.
type tally struct {
	kernels, values int
	reached         map[string]bool
	skipped         map[string]int // kernels, by an opcode of theirs that has no semantics
}

// llc picks the instructions for an operation by its knowledge of the hardware, and opt folds the operation
// without that. So where the executor gets opt's result from llc's code, the semantics agree with LLVM's view of the opcodes.
// What opt cannot fold, the host computes.
func TestSemanticsAgreeWithLLVM(t *testing.T) {
	tool.Need(t, llc, opt)
	operations, values := slices.Concat(integerOperations(), floatOperations()), 32
	if *all {
		values = 128
	}
	samples := fold(t, operations, values)
	total := tally{reached: map[string]bool{}, skipped: map[string]int{}}
	for number, g := range gpus {
		var chosen []int
		var ir strings.Builder
		for k, o := range operations {
			if (*all || k%len(gpus) == number) && len(samples[k]) > 0 && o.mode.notOn != g.name {
				chosen = append(chosen, k)
				ir.WriteString(o.kernel(fmt.Sprint("vector", k), false) + o.kernel(fmt.Sprint("scalar", k), true))
			}
		}
		for at, code := range g.compile(t, ir.String()) {
			total.compare(t, g, code, operations[chosen[at/2]], samples[chosen[at/2]], at%2 == 1)
		}
	}
	total.compareWithHost(t)
	described := describedFamilies(t)
	missed := slices.DeleteFunc(slices.Clone(described), func(family string) bool { return total.reached[family] })
	t.Logf("%d operations, %d kernels, %d values; %d of %d opcodes reached", len(operations), total.kernels, total.values, len(described)-len(missed), len(described))
	t.Logf("kernels left out for an opcode with no semantics: %v", total.skipped)
	if *all {
		t.Logf("not reached: %v", missed)
	}
	if total.kernels < len(operations) {
		t.Error("too few kernels were compared")
	}
}

// kernel computes the operation in each lane on its own record, or in the scalar unit on the first.
func (o operation) kernel(name string, scalar bool) string {
	text := fmt.Sprintf("define amdgpu_kernel void @%s() %s {\n%s", name, o.mode.attributes, laneRecord)
	var sources []string
	for k, source := range o.sources {
		pointer := fmt.Sprintf("ptr addrspace(1) %%at%d", k)
		if scalar {
			pointer = fmt.Sprintf("ptr addrspace(4) inttoptr (i64 %d to ptr addrspace(4))", records+8*k)
		} else {
			text += fmt.Sprintf("%%at%d = getelementptr i8, ptr addrspace(1) %%record, i64 %d\n", k, 8*k)
		}
		text += fmt.Sprintf("%%in%d = load i%d, %s, align 8\n", k, typeBits(source), pointer)
		sources = append(sources, fmt.Sprint("%in", k))
	}
	return text + o.text(sources, "") + storeResult
}

// admit counts a kernel, and reports whether all its opcodes have semantics.
func (c *tally) admit(code kernel) bool {
	described, unknown := code.opcodes()
	if unknown != "" {
		c.skipped[unknown]++
		return false
	}
	c.kernels++
	for _, family := range described {
		c.reached[family] = true
	}
	return true
}

func (c *tally) compare(t *testing.T, g gpu, code kernel, o operation, samples []sample, scalar bool) {
	if !c.admit(code) {
		return
	}
	atOnce, active := code.Lanes, uint64(math.MaxUint64)
	if scalar || o.mode.uniform {
		atOnce, active = 1, 1
	}
	for batch := range slices.Chunk(samples, atOnce) {
		results := code.run(t, active, func(lane, number int) uint64 { return batch[lane%len(batch)].sources[number%3] })
		for lane, s := range batch {
			if c.values++; !o.accepts(results[lane], s.want) {
				t.Errorf("%s: %s %s\non %#x gives %#x, want %#x:\n%s", g, o.lines, o.mode.attributes, s.sources, results[lane], s.want, code)
				return
			}
		}
	}
}

// accepts reports whether a result is the wanted one. A NaN may have any sign and payload.
func (o operation) accepts(got formula.Value, want uint64) bool {
	bits, free := floatBits(o.result), uint64(0)
	for low := 0; bits > 0 && low < typeBits(o.result); low += bits {
		known := formula.Decode((got.Bits&^got.Undefined)>>low, bits)
		if f := formula.Decode(want>>low, bits); math.IsNaN(f) && math.IsNaN(known) {
			free |= formula.Mask(bits) << low
		} else if f == 0 && o.mode.anyZero {
			free |= 1 << (low + bits - 1)
		}
	}
	return got.Poison == 0 && (got.Bits^want|got.Undefined)&^free == 0
}

// floatBits gives the width of a type's floats, or 0.
func floatBits(name string) int {
	return map[string]int{"half": 16, "<2 x half>": 16, "float": 32, "double": 64}[name]
}

var (
	localName = regexp.MustCompile(`%[a-z]\d?\b`)
	folded    = regexp.MustCompile(`(?m)^  store volatile i64 (\S+), ptr`)
)

// fold has opt compute each operation on some values. It leaves out those that give poison.
func fold(t *testing.T, operations []operation, values int) [][]sample {
	random := rand.New(rand.NewPCG(*seed, 0))
	var ir strings.Builder
	var drawn []sample
	for k, o := range operations {
		fmt.Fprintf(&ir, "define void @f%d(ptr %%sink) %s {\n", k, o.mode.attributes)
		for n := range values {
			var s sample
			var sources []string
			for at, source := range o.sources {
				if s.sources[at] = o.draw(random, source); at > 0 && source == o.sources[0] && random.IntN(8) == 0 {
					s.sources[at] = s.sources[0]
				}
				sources = append(sources, strconv.FormatUint(s.sources[at], 10))
			}
			fmt.Fprintf(&ir, "%sstore volatile i64 %%z.%d, ptr %%sink\n", o.text(sources, fmt.Sprint(".", n)), n)
			drawn = append(drawn, s)
		}
		ir.WriteString("ret void\n}\n")
	}
	results := folded.FindAllStringSubmatch(tool.Run(t, ir.String(), opt, "-S", "-mtriple=amdgcn-amd-amdhsa", "-passes=instsimplify,instcombine<no-verify-fixpoint>"), -1)
	if len(results) != len(drawn) {
		t.Fatalf("opt gives %d results for %d values", len(results), len(drawn))
	}
	samples := make([][]sample, len(operations))
	for at, s := range drawn {
		if want, err := strconv.ParseInt(results[at][1], 10, 64); err == nil {
			s.want = uint64(want)
			samples[at/values] = append(samples[at/values], s)
		}
	}
	return samples
}

// draw gives a value of a type: random bits, or something at an edge.
func (o operation) draw(random *rand.Rand, name string) uint64 {
	if element, ok := map[string]string{"<2 x i16>": "i16", "<2 x half>": "half"}[name]; ok {
		return o.draw(random, element)<<16 | o.draw(random, element)
	}
	bits := typeBits(name)
	near, sign := uint64(random.IntN(3)-1), random.Uint64N(2)
	choices := []uint64{random.Uint64(), random.Uint64N(uint64(bits)), random.Uint64N(5000) - 2500, (1<<random.IntN(bits) + near) * (1 - 2*sign), sign<<(bits-1) + near}
	if floatBits(name) > 0 {
		encode := func(f float64) uint64 { return formula.Encode(f, bits).Bits }
		infinity := encode(math.Inf(1))
		leastNormal := infinity & -infinity
		choices = []uint64{
			random.Uint64(), near & 1, infinity + near, encode(math.NaN()), leastNormal + near, random.Uint64N(2 * leastNormal),
			encode(float64(random.IntN(40))/4) + near&1, encode(random.Float64() * 3), encode(math.Ldexp(1, random.IntN(34))) + near,
		}
		v := choices[random.IntN(len(choices))] ^ sign<<(bits-1)
		if o.mode.quiet && math.IsNaN(formula.Decode(v, bits)) {
			v |= leastNormal >> 1
		}
		return v & formula.Mask(bits)
	}
	return choices[random.IntN(len(choices))] & formula.Mask(bits)
}

// describedFamilies lists the target's own opcodes that compute by a formula, without their encodings.
func describedFamilies(t *testing.T) []string {
	set, err := amdgpu()
	if err != nil {
		t.Fatal(err)
	}
	families := map[string]bool{}
	for name := range set.Target.OpcodeNames("") {
		op := mir.Intern(name)
		if set.Describes(op) && !set.DoesNothing(op) && !set.Target.Opcode(op).Is(targets.IsEncoding) && targets.Generic().Opcode(op) == nil {
			families[set.Family(op)] = true
		}
	}
	return slices.Sorted(maps.Keys(families))
}
