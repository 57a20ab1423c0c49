package lift

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/targets"
)

// Unit is code that control neither leaves nor enters by a known way. It becomes one function of machine IR.
type Unit []*Instr

func (r *routine) root() *routine {
	for r.unit != nil {
		if r.unit.unit != nil {
			r.unit = r.unit.unit
		}
		r = r.unit
	}
	return r
}

func unite(a, b *routine) {
	if a, b = a.root(), b.root(); a != b {
		b.unit = a
	}
}

// Units divides the program. A jump to anywhere may reach all but other kernels.
func (p *Program) Units() (units []Unit) {
	var jumper *routine
	for _, i := range p.Instrs {
		for _, succ := range i.Succs {
			unite(i.routine, succ.routine)
		}
		if i.Anywhere && jumper == nil {
			jumper = i.routine
		}
	}
	for _, i := range p.Instrs {
		if jumper != nil && (i.Anywhere || !i.routine.IsKernel) {
			unite(jumper, i.routine)
		}
	}
	numbers := map[*routine]int{}
	for _, i := range p.Instrs {
		number, known := numbers[i.routine.root()]
		if !known {
			number, numbers[i.routine.root()], units = len(units), len(units), append(units, nil)
		}
		units[number] = append(units[number], i)
	}
	return units
}

// maxWays bounds the product of a unit's unknown jumps and their landings, with which the time of a check grows.
const maxWays = 4_000_000

// Tangle returns the first jump with unknown targets and a refusal, if there are too many to follow.
func (u Unit) Tangle() (first *Instr, refusal string) {
	var jumps, landings, unknown int
	for _, i := range u {
		if i.Anywhere {
			first, jumps = cmp.Or(first, i), jumps+1
		}
		if i.isLanding() {
			landings++
		}
		if i.form == nil {
			unknown++
		}
	}
	if jumps*landings <= maxWays {
		return nil, ""
	}
	refusal = fmt.Sprintf("this is the first of %d jumps that may each lead to any of %d places, which are too many ways to follow", jumps, landings)
	if unknown > 0 {
		refusal += fmt.Sprintf("; %d words are no known instruction, so check -mcpu and -mattr", unknown)
	}
	return first, refusal
}

// isLanding reports whether a jump to anywhere may come to the instruction.
func (i *Instr) isLanding() bool { return i.Landing || i.Statement == nil }

// Module returns a MIR file with a function for each unit, whose instructions are in the unit's order.
func Module(units []Unit) []byte {
	const usualLine = 80
	size := 0
	for _, u := range units {
		size += len(u)
	}
	text := append(make([]byte, 0, usualLine*size), "--- |\n"...)
	for k, u := range units {
		in := u.principal()
		if k == 0 {
			text = fmt.Appendf(text, "  target triple = %q\n", in.target.Triple)
		}
		text = fmt.Appendf(text, "  define %svoid @%s() \"target-cpu\"=%q \"target-features\"=%q {\n    unreachable\n  }\n",
			u.convention(), u.name(k), in.target.CPU, in.target.Features)
	}
	text = append(text, "...\n"...)
	for k, u := range units {
		text = fmt.Appendf(text, "---\nname: %s\nisSSA: false\nnoVRegs: true\nframeInfo:\n  hasCalls: %t\nbody: |\n",
			u.name(k), slices.ContainsFunc(u, func(i *Instr) bool { return i.isCall() && i.leaves }))
		text = append(u.appendBody(text), "...\n"...)
	}
	return text
}

// principal returns the routine that decides how the unit runs: its first kernel, if it has one.
func (u Unit) principal() *routine {
	return u[max(0, slices.IndexFunc(u, func(i *Instr) bool { return i.routine.IsKernel }))].routine
}

func (u Unit) name(number int) string {
	return regexp.MustCompile(`^\d|\W`).ReplaceAllString(u.principal().Name, "_") + "." + strconv.Itoa(number)
}

// convention tells a kernel from a shader or a function, which may export.
func (u Unit) convention() string {
	if !u.principal().IsKernel && slices.ContainsFunc(u, func(i *Instr) bool { return i.role() == "export" || i.returns }) {
		return ""
	}
	return "amdgpu_kernel "
}

// appendBody starts a block wherever control can arrive or part. All jumps to anywhere go through one last, empty block.
func (u Unit) appendBody(text []byte) []byte {
	anywhere := slices.ContainsFunc(u, func(i *Instr) bool { return i.Anywhere })
	blocks, starts, landings := map[*Instr]int{}, []int(nil), []int(nil)
	for k, i := range u {
		isLanding := anywhere && i.isLanding()
		if k == 0 || isLanding || len(i.preds) != 1 || i.preds[0] != u[k-1] || u[k-1].parts() {
			if isLanding {
				landings = append(landings, len(blocks))
			}
			blocks[i], starts = len(blocks), append(starts, k)
		}
	}
	starts = append(starts, len(u))
	for number := range len(blocks) {
		block := u[starts[number]:starts[number+1]]
		var succs []int
		for _, succ := range block[len(block)-1].Succs {
			succs = append(succs, blocks[succ])
		}
		if block[len(block)-1].Anywhere {
			succs = append(succs, len(blocks))
		}
		text = AppendLabel(text, number, succs)
		for _, i := range block {
			text = append(i.AppendText(append(text, "    "...)), '\n')
		}
	}
	if anywhere {
		text = AppendLabel(text, len(blocks), landings)
	}
	return text
}

// parts reports whether the instruction must be the last of its block.
func (i *Instr) parts() bool {
	return i.Anywhere || len(i.Succs) != 1 || i.form != nil && i.form.op.Is(targets.IsTerminator)
}

// AppendLabel appends the first lines of a block.
func AppendLabel(text []byte, number int, succs []int) []byte {
	text = append(strconv.AppendInt(append(text, "  bb."...), int64(number), 10), ":\n    successors:"...)
	for k, succ := range succs {
		if k > 0 {
			text = append(text, ',')
		}
		text = strconv.AppendInt(append(text, " %bb."...), int64(succ), 10)
	}
	return append(text, '\n')
}
