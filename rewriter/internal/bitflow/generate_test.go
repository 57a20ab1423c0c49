package bitflow

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

var effort = flag.Int("effort", 1, "try this many times the usual number of functions")

// kit is what the random functions of one target are made from.
type kit struct {
	target, triple, cpu string
	count, lanes        int
	shapes, inputs      []string // of registers, and a physical one for each
	constant            map[string]string
	// scramble flips some bits of a register, by the user's semantics of an opcode that the function does not hold.
	scramble, scrambleLanes, semantics string
	loop                               []string // a counter's PHI and the branch back, which is taken three times
	start                              string   // of that counter
	extra                              []line   // moves, in which <shape> is a source
}

var kits = []kit{
	{
		target: "generic", count: 300, lanes: 1, shapes: []string{"_(s1)", "_(s8)", "_(s8)", "_(s13)", "_(s32)", "_(s64)"},
		constant: map[string]string{}, scramble: "G_ASSERT_ALIGN %s, %d", semantics: "perWave:\n  G_ASSERT_ALIGN(d, a, k): bitxor(a, k)",
		start: "%first:_(s8) = G_CONSTANT i8 64",
		loop:  []string{"%n:_(s8) = G_PHI %first, %bb.0, %next, %bb.1", "%next:_(s8) = G_ADD %n, %first\n%more:_(s1) = G_ICMP intpred(ugt), %next, %n\nG_BRCOND %more, %bb.1"},
		extra: []line{{"", "_(s64)", "G_MERGE_VALUES <_(s32)>, <_(s32)>"}, {"", "_(s32)", "G_MERGE_VALUES <_(s8)>, <_(s8)>, <_(s8)>, <_(s8)>"}},
	},
	{
		target: "riscv", triple: "riscv64", cpu: "sifive-p670", count: 150, lanes: 1, shapes: []string{"gpr"}, inputs: []string{"$x10"},
		constant: map[string]string{"gpr": "PseudoMovImm %d"}, scramble: "PseudoLI %s, %d", semantics: "perWave:\n  PseudoLI(d, a, k): bitxor(a, k)",
		start: "%first:gpr = ADDI $x0, 3",
		loop:  []string{"%n:gpr = PHI %first, %bb.0, %next, %bb.1", "%next:gpr = ADDI %n, -1\nBNE %next, $x0, %bb.1"},
	},
	{
		target: "aarch64", triple: "aarch64", count: 150, lanes: 1, shapes: []string{"gpr32common", "gpr64common"}, inputs: []string{"$w0", "$x1"},
		constant: map[string]string{"gpr32common": "MOVi32imm %d", "gpr64common": "MOVi64imm %d"},
		scramble: "SMAXXri %s, %d", semantics: "perWave:\n  SMAXXri(d, a, k): bitxor(a, k)", start: "%first:gpr32common = MOVi32imm 3",
		loop:  []string{"%n:gpr32common = PHI %first, %bb.0, %next, %bb.1", "%next:gpr32common = SUBWri %n, 1, 0\nCBNZW %next, %bb.1"},
		extra: []line{{"", "gpr64common", "SUBREG_TO_REG 0, <gpr32common>, %subreg.sub_32"}, {"", "gpr32common", "COPY <gpr64common>.sub_32"}},
	},
	{
		target: "x86", triple: "x86_64", cpu: "x86-64-v3", count: 150, lanes: 1,
		shapes: []string{"gr8", "gr16", "gr32", "gr64_nosp"}, inputs: []string{"$bl", "$si", "$edi", "$r8"},
		constant: map[string]string{"gr8": "MOV8ri %d", "gr16": "MOV16ri %d", "gr32": "MOV32ri %d", "gr64_nosp": "MOV64ri %d"},
		scramble: "BEXTRI64ri %s, %d", semantics: "perWave:\n  BEXTRI64ri(d, a, k): bitxor(a, k)", start: "%first:gr32 = MOV32ri 3\nCMP32rr $r9d, $r10d, implicit-def $eflags",
		loop: []string{"%n:gr32 = PHI %first, %bb.0, %next, %bb.1", "%next:gr32 = SUB32ri %n, 1, implicit-def $eflags\nJCC_1 %bb.1, 5, implicit $eflags"},
		extra: []line{{"", "gr32", "INSERT_SUBREG <gr32>, <gr8>, %subreg.sub_8bit_hi"}, {"", "gr8", "COPY <gr32>.sub_8bit_hi"},
			{"", "gr64_nosp", "INSERT_SUBREG <gr64_nosp>, <gr16>, %subreg.sub_16bit"}},
	},
	{
		target: "amdgpu", triple: "amdgcn", cpu: "gfx900", count: 30, lanes: 64,
		shapes: []string{"vgpr_32", "sreg_32", "sreg_64_xexec"}, inputs: []string{"$vgpr0", "$sgpr0", "$sgpr2_sgpr3"},
		constant: map[string]string{"vgpr_32": "V_MOV_B32_e32 %d, implicit $exec", "sreg_32": "S_MOV_B32 %d", "sreg_64_xexec": "S_MOV_B64_IMM_PSEUDO %d"},
		scramble: "S_QUADMASK_B64 %s, %d", semantics: "perLane:\n  V_SIN_F32(d, a, k): bitxor(a, k)\nperWave:\n  S_QUADMASK_B64(d, a, k): bitxor(a, k)",
		scrambleLanes: "V_SIN_F32_e32 %s, %d",
		start:         "%first:sreg_32 = S_MOV_B32 3\nS_CMP_LT_U32 $sgpr8, $sgpr9, implicit-def $scc",
		loop: []string{"%n:sreg_32 = PHI %first, %bb.0, %next, %bb.1",
			"%next:sreg_32 = S_ADD_I32 %n, -1, implicit-def dead $scc\nS_CMP_LG_U32 %next, 0, implicit-def $scc\nS_CBRANCH_SCC1 %bb.1, implicit $scc"},
		extra: []line{{"", "sreg_64_xexec", "REG_SEQUENCE <sreg_32>, %subreg.sub0, <sreg_32>, %subreg.sub1"}, {"", "sreg_32", "COPY <sreg_64_xexec>.sub1"}},
	},
}

// line is an instruction, or several that define nothing to be read.
type line struct{ result, shape, text string }

type generator struct {
	kit
	*rand.Rand
	set       *semantics.Set
	cpu       *targets.Subtarget
	model     *Model
	opcodes   []*targets.Opcode
	lines     []line
	functions [][]line
}

func eachGenerator(t *testing.T, test func(*testing.T, *generator)) {
	for _, g := range generators() {
		g.Rand = rand.New(rand.NewPCG(2, 0))
		t.Run(g.target, func(t *testing.T) { test(t, g) })
	}
}

var generators = sync.OnceValue(func() (all []*generator) {
	for _, k := range kits {
		g := &generator{kit: k, Rand: rand.New(rand.NewPCG(1, 0))}
		g.set = must(semantics.Load(targets.Lookup(k.target), semantics.File{Name: "own.yaml", Text: []byte(k.semantics)}))
		g.cpu = must(g.set.Target.SubtargetOn(k.triple, k.cpu, ""))
		g.model = must(NewModel(g.set, g.cpu))
		for name := range g.set.Target.OpcodeNames("") {
			op := g.set.Target.Opcode(mir.Intern(name))
			if g.set.Describes(op.Name) && g.cpu.Available(op) && op.Is(targets.IsGeneric) == (k.target == "generic") && !strings.Contains(k.semantics, name+"(") &&
				!slices.ContainsFunc([]targets.Property{targets.IsTerminator, targets.IsVariadic, targets.IsEncoding, targets.AssumesUpperBits}, op.Is) &&
				!slices.Contains(op.ImplicitDefs, g.set.Wave.Mask) {
				g.opcodes = append(g.opcodes, op)
			}
		}
		for range k.count * *effort {
			g.functions = append(g.functions, g.function())
		}
		all = append(all, g)
	}
	return all
})

func pick[T any](g *generator, list []T) T { return list[g.IntN(len(list))] }

// number draws from small numbers, runs of ones and random bits.
func number(r *rand.Rand) uint64 {
	return []uint64{uint64(r.IntN(9)), uint64(r.IntN(66)), -uint64(r.IntN(9)), all >> r.IntN(64) << (r.IntN(2) * r.IntN(32)),
		1 << r.IntN(64), uint64(int64(r.Uint64()) >> r.IntN(64)), r.Uint64()}[r.IntN(7)]
}

func (g *generator) parse(lines []line) *mir.Function {
	var text strings.Builder
	for _, l := range lines {
		if l.result != "" {
			fmt.Fprintf(&text, "%%%s:%s = ", l.result, l.shape)
		}
		text.WriteString(l.text + "\n")
	}
	return must(instance.Parse(instance.Document("", text.String()), g.set.Target))
}

func (g *generator) define(shape, text string) string {
	g.lines = append(g.lines, line{fmt.Sprint("v", len(g.lines)), shape, text})
	return "%" + g.lines[len(g.lines)-1].result
}

// source picks a register of a shape, mostly a recent one.
func (g *generator) source(shape string) string {
	var fitting []string
	for _, l := range g.lines {
		if l.result != "" && l.shape == shape {
			fitting = append(fitting, "%"+l.result)
		}
	}
	return pick(g, fitting[max(len(fitting)-1-g.IntN(8), 0):])
}

// function makes inputs and constants, a loop of random instructions with a PHI for each shape, and a few results.
func (g *generator) function() []line {
	g.lines = []line{{text: "bb.0:\n" + g.start}}
	for k, shape := range g.shapes {
		input, constant := fmt.Sprint("$in", k), ""
		if g.target == "generic" {
			constant = "G_CONSTANT i" + strings.Trim(shape, "_(s)") + " %d"
		} else {
			input, constant = g.inputs[k], g.constant[shape]
		}
		g.define(shape, "COPY "+input)
		bits := g.model.setting.ShapeOf(&g.parse([]line{{text: "bb.0:"}, g.lines[len(g.lines)-1]}).VRegs[1]).Bits
		for range 2 {
			g.define(shape, fmt.Sprintf(constant, int64(number(g.Rand))<<(64-bits)>>(64-bits)))
		}
	}
	g.lines = append(g.lines, line{text: "bb.1:\nsuccessors: %bb.1, %bb.2\n" + g.loop[0]})
	phis := len(g.lines)
	for _, shape := range g.shapes {
		before := g.lines
		g.lines = g.lines[:phis]
		start := g.source(shape)
		g.lines = before
		g.define(shape, strings.Fields(g.loop[0])[2]+" "+start+", %bb.0, ")
	}
	for wanted := len(g.lines) + 4 + g.IntN(12); len(g.lines) < wanted; {
		g.instruction()
	}
	for k, shape := range g.shapes {
		g.lines[phis+k].text += g.source(shape) + ", %bb.1"
	}
	end := g.loop[1] + "\nbb.2:\nFAKE_USE " + g.source(pick(g, g.shapes))
	if !slices.ContainsFunc(g.lines[phis:], func(l line) bool { return strings.Contains(l.text, "implicit $") }) {
		for k := phis; k < len(g.lines); k++ {
			g.lines[k].text = strings.ReplaceAll(g.lines[k].text, "implicit-def ", "implicit-def dead ")
		}
	}
	return append(g.lines, line{text: end})
}

// instruction adds a random one, if that turns out valid and has semantics.
func (g *generator) instruction() {
	if len(g.extra) > 0 && g.IntN(60) == 0 {
		l := pick(g, g.extra)
		for _, shape := range g.shapes {
			for strings.Contains(l.text, "<"+shape+">") {
				l.text = strings.Replace(l.text, "<"+shape+">", g.source(shape), 1)
			}
		}
		g.define(l.shape, l.text)
		return
	}
	if l, ok := g.spell(pick(g, g.opcodes)); ok && g.isValid(l) {
		g.lines = append(g.lines, l)
	}
}

func (g *generator) spell(op *targets.Opcode) (l line, ok bool) {
	var operands []string
	types := map[int]string{}
	for k, info := range op.Operands {
		class, shape := g.cpu.OperandClass(op, k), ""
		examples := g.set.Examples.Operands[g.set.OperandName(op, k)]
		if info.TypeIndex >= 0 {
			if types[info.TypeIndex] == "" {
				types[info.TypeIndex] = pick(g, g.shapes)
			}
			shape = types[info.TypeIndex]
		} else if class != nil && len(examples) == 0 {
			fitting := slices.DeleteFunc(slices.Clone(g.shapes), func(name string) bool {
				return g.set.Target.CommonSubclass(class, g.set.Target.Class(mir.Intern(name))) == nil
			})
			if len(fitting) == 0 {
				return l, false
			}
			shape = pick(g, fitting)
		}
		switch {
		case k == 0 && op.NumDefs > 0:
			l.result, l.shape = fmt.Sprint("v", len(g.lines)), shape
		case k < op.NumDefs:
			return l, false
		case shape != "":
			operands = append(operands, g.source(shape))
		case len(examples) > 0:
			operands = append(operands, new(mir.Function).OperandString(new(pick(g, examples))))
		default:
			operands = append(operands, fmt.Sprint(int64(number(g.Rand))>>(g.IntN(2)*g.IntN(64))))
		}
	}
	for _, r := range op.ImplicitDefs {
		operands = append(operands, "implicit-def $"+r.Name().String())
	}
	for _, r := range op.ImplicitUses {
		operands = append(operands, "implicit $"+r.Name().String())
	}
	l.text = pick(g, []string{"", "", "", "", "nsw ", "nuw ", "exact ", "disjoint ", "nneg "}) + op.Name.String() + " " + strings.Join(operands, ", ")
	return l, l.result == "" || l.shape != ""
}

func (g *generator) isValid(l line) bool {
	lines := []line{{text: "bb.0:"}}
	for _, earlier := range g.lines {
		if earlier.result != "" && strings.Contains(l.text+",", "%"+earlier.result+",") {
			lines = append(lines, line{earlier.result, earlier.shape, "IMPLICIT_DEF"})
		}
	}
	f := g.parse(append(lines, l))
	steps := must(program.NewPair(g.set, g.cpu, f, f)).Versions[0].Blocks[0].Steps
	return must(program.Inspect(g.set, g.cpu, f)).Malformed == 0 && !slices.ContainsFunc(steps, func(st program.Step) bool { return st.Opaque || st.Effect })
}
