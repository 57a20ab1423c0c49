package matcher_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

// dialect is what random rules and functions are made of.
type dialect struct {
	target, cpu string
	class       string
	binary      []string
	constant    string // the opcode that makes a constant, and what precedes its value
	literal     string
	implicit    string
	inline      bool // an immediate may stand for a source
	guards      []string
}

var dialects = []dialect{
	{target: "generic", class: "_(s8)", binary: []string{"G_ADD", "G_SUB", "G_AND"}, constant: "G_CONSTANT", literal: "i8 ",
		guards: []string{"root in G_ADD", "root.isCommutable", "oneUse(d)", "root.next in G_SUB", "marked(d)", "useCount(d) == 0"}},
	{target: "amdgpu", cpu: "gfx1100", class: "vgpr_32", binary: []string{"V_SUB_U32_e32", "V_SUBREV_U32_e32", "V_OR_B32_e32"},
		constant: "V_MOV_B32_e32", implicit: ", implicit $exec", inline: true,
		guards: []string{"root in V_SUB_U32_e32", "root in VOP2", `has("dpp")`, `has("mai-insts")`, "oneUse(d)", "marked(d)", "root.src0.isInt"}},
}

type generator struct {
	*rand.Rand
	dialect
	lines      []string
	regs, ints []string
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) number() string { return pick(g, "0", "1", "2", "-1", "255", "4294967295") }

func (g *generator) integer() string {
	if g.IntN(2) == 0 {
		return g.number()
	}
	g.ints = append(g.ints, fmt.Sprint("k", len(g.ints)))
	return "#" + g.ints[len(g.ints)-1]
}

// operand may add the lines that define it.
func (g *generator) operand(depth int) string {
	name := fmt.Sprint("r", len(g.regs))
	switch kind := g.IntN(8); {
	case kind == 0:
		return "_"
	case kind == 1 && g.inline:
		return g.integer()
	case kind == 6 && g.inline:
		return pick(g, "$vgpr0", "$vgpr1", "$noreg")
	case kind == 2 && len(g.regs) > 0:
		return "%" + pick(g, g.regs...)
	case kind == 3:
		g.regs = append(g.regs, name)
		g.lines = append(g.lines, "%"+name+" = "+g.constant+" "+g.integer())
	case kind <= 5 && depth > 0:
		g.regs = append(g.regs, name)
		g.line("%"+name, depth-1)
	default:
		g.regs = append(g.regs, name)
	}
	return "%" + name
}

func (g *generator) line(result string, depth int) {
	opcode := pick(g, pick(g, g.binary...), pick(g, g.binary...), pick(g, g.binary...)+"|"+pick(g, g.binary...), g.binary[0][:4]+"*")
	a, b := g.operand(depth), g.operand(depth)
	g.lines = append(g.lines, fmt.Sprintf("%s = %s%s %s, %s", result, pick(g, "", "", "exactly "), opcode, a, b))
}

func (g *generator) rules() string {
	text := "target " + g.target + "\nfact marked(reg): bool\n" + pick(g, "", "", "phase p { order bottom-up }\n", "phase p { stage s once }\n")
	for n := range 2 + g.IntN(12) {
		g.lines, g.regs, g.ints = nil, nil, nil
		g.line("root: %d", 2)
		steps := g.lines
		if len(g.ints) > 0 && g.IntN(2) == 0 {
			steps = append(steps, "where "+pick(g, g.ints...)+pick(g, " == ", " == ", " != ")+g.number())
		}
		for g.IntN(3) == 0 {
			steps = append(steps, "where "+pick(g, "", "!")+"("+pick(g, g.guards...)+")")
		}
		effects := []string{"replace %d = " + g.constant + " " + g.number(), "erase root"}
		if len(g.regs) > 0 {
			reg := pick(g, g.regs...)
			effects = append(effects, "replace %d with %"+reg, "set marked("+reg+") = true", "where oneUse("+reg+")\n"+effects[0])
		}
		text += fmt.Sprintf("rule r%d {\nmatch\n%s\n%s\n}\n", n, strings.Join(steps, "\n"), pick(g, effects...))
	}
	return text
}

func (g *generator) function(name int) string {
	text := fmt.Sprintf("---\nname: f%d\nbody: |\n  bb.0:\n    %%0:%s = IMPLICIT_DEF\n", name, g.class)
	reuses := g.IntN(5) == 0 // so that it is not in SSA form
	for n := 1; n < 25; n++ {
		result := n
		if reuses && n%4 == 0 {
			text += fmt.Sprintf("    %%%d:%s = IMPLICIT_DEF\n", n, g.class)
			result = g.IntN(n)
		}
		source := func() string { return fmt.Sprint("%", max(0, n-1-g.IntN(4))) }
		first := source()
		if g.inline && g.IntN(4) == 0 {
			first = pick(g, g.number(), g.number(), "$vgpr0", "$vgpr1", "$noreg")
		}
		operation := pick(g, g.binary...) + " " + first + ", " + source()
		if g.IntN(4) == 0 {
			operation = g.constant + " " + g.literal + pick(g, "0", "1", "2", "-1", "255")
		}
		text += fmt.Sprintf("    %%%d:%s = %s%s\n", result, g.class, operation, g.implicit)
		if n == 12 {
			text += "  bb.1:\n"
		}
	}
	return text
}

// The automaton and the worklist fire the same rules, in the same order, as plain sweeps that try every rule.
func TestTheAutomatonAgreesWithTheInterpreter(t *testing.T) {
	firings := 0
	for seed := range uint64(200) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), dialect: dialects[seed%2]}
		var loader rewriter.Loader
		text, input := g.rules(), ""
		loader.AddText("random.rules", text)
		rules, err := loader.Load()
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		for k := range 8 {
			input += g.function(k)
		}
		var logs [3]strings.Builder
		for k, options := range []rewriter.Options{{Interpret: true}, {}, {Guards: true}} {
			var out strings.Builder
			options.CPU, options.OnFiring = g.cpu, func(f rewriter.Firing) { fmt.Fprintln(&logs[k], f.Line, f.Rule); firings++ }
			if _, err := rules.Rewrite(&out, "random.mir", strings.NewReader(input), options); err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, text)
			}
			if logs[k].WriteString(out.String()); logs[k].String() != logs[0].String() {
				t.Fatalf("seed %d, %+v:\n%s\n%s\ninterpreted:\n%s\ngot:\n%s", seed, options, text, input, &logs[0], &logs[k])
			}
		}
	}
	if firings < 15000 {
		t.Errorf("only %d firings were compared", firings)
	}
}
