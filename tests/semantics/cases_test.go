package semantics

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// sample is one instruction, in a function of its own.
type sample struct {
	op      *targets.Opcode
	line    string
	program *program.Program
	result  mir.Reg
	base    mir.Reg // of its address
}

// body ends each path with an instruction.
func (m *model) body(s *sample, end string) string {
	if !s.op.Is(targets.IsBranch) {
		return fmt.Sprintf("bb.0:\n  successors:\n  %s\n  %s", s.line, end)
	}
	taken := fmt.Sprintf("bb.2:\n  successors:\n  %s\n  %s", m.mark, end)
	if s.op.Is(targets.IsBarrier) {
		return fmt.Sprintf("bb.0:\n  successors: %%bb.2\n  %s\nbb.1:\n  successors:\n  %s\n%s", s.line, end, taken)
	}
	return fmt.Sprintf("bb.0:\n  successors: %%bb.1, %%bb.2\n  %s\nbb.1:\n  successors:\n  %s\n%s", s.line, end, taken)
}

// number draws from the edges of each width, small numbers and random bits.
func number(random *rand.Rand) uint64 {
	near, sign := uint64(random.IntN(3)-1), uint64(1-2*random.IntN(2))
	switch random.IntN(6) {
	case 0:
		return near
	case 1:
		return uint64(random.IntN(66))
	case 2:
		return (1<<(8<<random.IntN(4)-random.IntN(2)) + near) * sign
	case 3:
		return random.Uint64() >> random.IntN(64) * sign
	case 4: // an edge in the low half, under random bits
		return random.Uint64()<<32 | uint64(uint32(1<<(8<<random.IntN(3)-random.IntN(2))+near))
	}
	return random.Uint64()
}

// draw makes the nth sample of an opcode, or returns nil if it finds no valid instruction that has semantics.
func (m *model) draw(op *targets.Opcode, n int, random *rand.Rand) *sample {
	end := m.ret
	for _, r := range m.state() {
		end += ", implicit $" + r.Name().String()
	}
	for range 300 {
		s := m.spell(op, n, random)
		if s == nil {
			continue
		}
		f, err := instance.Parse(instance.Document("", m.body(s, end)), m.set.Target)
		if err != nil {
			continue
		} else if _, err := m.cpu.Check(f, f.Blocks[0].First); err != nil {
			continue
		}
		pair, err := program.NewPair(m.set, m.cpu, f, f)
		if err != nil {
			panic(err)
		}
		if s.program = pair.Versions[0]; !slices.ContainsFunc(s.program.Blocks[0].Steps, func(st program.Step) bool {
			return st.Instr == f.Blocks[0].First && (st.Effect || st.Opaque)
		}) {
			return s
		}
	}
	return nil
}

func (m *model) spell(op *targets.Opcode, n int, random *rand.Rand) *sample {
	s := &sample{op: op, base: m.integers[4]}
	var operands []string
	var taken []mir.Reg
	accesses := op.Is(targets.MayLoad) || op.Is(targets.MayStore)
	for k, info := range op.Operands {
		name, class := m.set.OperandName(op, k), m.cpu.OperandClass(op, k)
		examples, text := m.set.Examples.Operands[name], ""
		switch {
		case op.Is(targets.IsBranch) && (name == "target" || k == len(op.Operands)-1 && name != "condition"):
			text = "%bb.2"
		case info.TiedTo >= 0:
			text = operands[info.TiedTo]
		case name == "condition":
			text = fmt.Sprint(n % conditions)
		case class != nil && (len(examples) > 0 || name == "x" && m.target == "x86" && n%3 == 0):
			text = "$noreg"
		case class != nil:
			// The registers of an access are kept apart, so that its base can be chosen freely.
			fitting := slices.DeleteFunc(slices.Clone(m.pool), func(r mir.Reg) bool {
				return !class.Contains(r) || accesses && slices.ContainsFunc(slices.Concat(taken, m.set.Zero), func(other mir.Reg) bool { return m.set.Target.Overlap(r, other) })
			})
			if len(fitting) == 0 {
				return nil
			}
			taken = append(taken, fitting[random.IntN(len(fitting))])
			text = "$" + taken[len(taken)-1].Name().String()
		case len(examples) > 0 && random.IntN(2) == 0:
			text = fmt.Sprint(examples[random.IntN(len(examples))].Imm)
		default:
			text = fmt.Sprint(int64(number(random)) >> (random.IntN(2) * random.IntN(64)))
		}
		if operands = append(operands, text); name == "p" {
			s.base = registers(text[1:])[0]
		} else if k == 0 && op.NumDefs > 0 {
			s.result = taken[0]
		}
	}
	for _, r := range op.ImplicitDefs {
		operands = append(operands, "implicit-def $"+r.Name().String())
	}
	for _, r := range op.ImplicitUses {
		operands = append(operands, "implicit $"+r.Name().String())
	}
	if s.line = op.Name.String() + " " + strings.Join(operands[op.NumDefs:], ", "); op.NumDefs > 0 {
		s.line = strings.Join(operands[:op.NumDefs], ", ") + " = " + s.line
	}
	return s
}

// conditions is the most condition codes that a target has.
const conditions = 16

// samples draws some of an opcode, and one for each condition code.
func (m *model) samples(op *targets.Opcode, random *rand.Rand) (samples []*sample) {
	count := 4
	for k := range op.Operands {
		if m.set.OperandName(op, k) == "condition" {
			count = max(count, len(m.set.Examples.Operands["condition"]))
		} else if m.cpu.OperandClass(op, k) == nil && !op.Is(targets.MayLoad) && !op.Is(targets.MayStore) {
			count = max(count, 10)
		}
	}
	for n := range count * *effort {
		if s := m.draw(op, n, random); s != nil {
			samples = append(samples, s)
		}
	}
	return samples
}
