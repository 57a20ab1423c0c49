package lift

import (
	"slices"

	"github.com/rewrite/rewrite/internal/codeobject"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/targets/mir"
)

// value is one thing that a scalar register may hold. The low half of a pair stands for the whole.
type value struct {
	kind valueKind
	n    int64
}

type valueKind uint8

const (
	unknown valueKind = iota
	number
	address
	caller // the return address that a function outside the object has passed
)

// Bounds on the work for one jump. Beyond them its target is unknown.
const (
	deepest      = 12
	mostSearches = 256
	mostSums     = 1024
)

// tracer finds what a register may hold, from the instructions that can have written it last.
type tracer struct {
	*Program
	searches int
}

// targets returns where a branch, jump or call may go, other than on.
func (p *Program) targets(i *Instr) []value {
	switch t := (tracer{Program: p}); i.role() {
	case "branch", "goto", "call":
		return []value{{address, p.distantTarget(i)}}
	case "jump-by":
		return combine([]value{{address, i.End()}}, t.operand(i, 0, 0), 1)
	case "jump", "call-register":
		return t.operand(i, i.form.op.NumDefs, 0)
	}
	return nil
}

func link() mir.Reg { return physical(facts.Text("link")) }

// linksByConvention reports whether i is a call that passes its return address as compiled code does.
func (i *Instr) linksByConvention() bool { return i.isCall() && i.register(0) == link() }

// lowHalf returns the first 32 bits of a register.
func lowHalf(r mir.Reg) mir.Reg {
	if low := Target.SubRegister(r, mir.Intern("sub0")); low != mir.NoReg {
		return low
	}
	return r
}

func (t *tracer) operand(i *Instr, k, depth int) []value {
	o := i.operand(k)
	n, isRelocated := t.Object.Relocations[i.Address+mc.WordSize]
	switch isRelocated = isRelocated && i.Size > mc.WordSize; {
	case o.Register != "":
		return t.before(i, lowHalf(i.register(k)), depth+1)
	case isRelocated && (t.Object.SectionAt(n) != nil || codeobject.IsElsewhere(n)) && i.role() == "move":
		return []value{{address, n}}
	case isRelocated && (o.Relocated || o.Value == 0):
		return []value{{number, n}}
	case i.Size > 2*mc.WordSize:
		return []value{{number, int64(i.literal(8))}}
	case o.Relocated: // the assembler has filled it in
		return []value{{number, int64(int32(i.literal(4)))}}
	}
	return []value{{number, int64(int32(o.Value))}}
}

// literal returns the last bytes of an instruction as a number.
func (i *Instr) literal(size int) (n uint64) {
	s := i.routine.section
	for _, b := range slices.Backward(s.Bytes[i.End()-s.Address-int64(size):][:size]) {
		n = n<<8 | uint64(b)
	}
	return n
}

// before returns the values of a 32-bit register when control comes to start.
func (t *tracer) before(start *Instr, r mir.Reg, depth int) (values []value) {
	if t.searches++; depth > deepest || t.searches > mostSearches {
		return []value{{}}
	}
	var writers []*Instr
	isLink := r == lowHalf(link())
	t.stamp++
	for work := []*Instr{start}; len(work) > 0; {
		i := work[len(work)-1]
		work = work[:len(work)-1]
		if in := i.routine; i.Address == in.Address && (in.IsFunction || len(i.preds) == 0) {
			if isLink && !in.IsKernel {
				values = append(values, value{kind: caller})
			} else if in.IsKernel || len(i.preds) == 0 {
				values = append(values, value{})
			}
		}
		for _, pred := range i.sources() {
			if pred.stamp == t.stamp {
				continue
			} else if pred.stamp = t.stamp; pred.writes(r) {
				writers = append(writers, pred)
			} else {
				work = append(work, pred)
			}
		}
	}
	for _, writer := range writers {
		values = append(values, t.result(writer, r, depth)...)
	}
	if len(values) == 0 && isLink && !start.routine.IsKernel { // a function that only a label marks
		return []value{{kind: caller}}
	}
	return values
}

// sources returns the instructions from which registers keep their values. A call by the convention keeps those that are used after it.
func (i *Instr) sources() []*Instr {
	if i.call == nil || !i.call.linksByConvention() {
		return i.preds
	}
	return append(slices.DeleteFunc(slices.Clone(i.preds), func(pred *Instr) bool { return pred.role() == "jump" }), i.call)
}

func (i *Instr) writes(r mir.Reg) bool {
	if i.form == nil {
		return true
	}
	for k := range i.form.op.NumDefs {
		if Target.Overlap(i.register(k), r) {
			return true
		}
	}
	return slices.ContainsFunc(i.form.op.ImplicitDefs, func(def mir.Reg) bool { return Target.Overlap(def, r) })
}

// result returns what an instruction leaves in a register that it writes.
func (t *tracer) result(i *Instr, r mir.Reg, depth int) []value {
	if i.form == nil || i.form.op.NumDefs == 0 || lowHalf(i.register(0)) != r {
		return []value{{}}
	}
	switch i.role() {
	case "pc", "call", "call-register":
		return []value{{address, i.End()}}
	case "move":
		return t.operand(i, 1, depth)
	case "select":
		return append(t.operand(i, 1, depth), t.operand(i, 2, depth)...)
	case "add":
		return combine(t.operand(i, 1, depth), t.operand(i, 2, depth), 1)
	case "subtract":
		return combine(t.operand(i, 1, depth), t.operand(i, 2, depth), -1)
	case "absolute":
		return each(t.operand(i, 1, depth), func(v value) (value, bool) { return value{number, max(v.n, -v.n)}, v.kind == number })
	case "load":
		return each(t.operand(i, 1, depth), func(v value) (value, bool) {
			return value{address, codeobject.Elsewhere}, v.kind == address && t.Object.InOffsetTable(v.n)
		})
	case "restore":
		if entry := t.At(i.routine.Address); entry != nil && r == lowHalf(link()) {
			return t.before(entry, r, depth+1)
		}
	}
	return []value{{}}
}

// each maps values in place. One that has no image becomes unknown.
func each(values []value, image func(value) (value, bool)) []value {
	for k, v := range values {
		if to, ok := image(v); ok {
			values[k] = to
		} else {
			values[k] = value{}
		}
	}
	return values
}

// combine returns each a + sign*b.
func combine(as, bs []value, sign int64) (sums []value) {
	if len(as)*len(bs) > mostSums {
		return []value{{}}
	}
	for _, a := range as {
		for _, b := range bs {
			sum := value{n: a.n + sign*b.n}
			switch kinds := [2]valueKind{a.kind, b.kind}; {
			case kinds == [2]valueKind{number, number}, kinds == [2]valueKind{address, address} && sign < 0:
				sum.kind = number
			case kinds == [2]valueKind{address, number}, kinds == [2]valueKind{number, address} && sign > 0:
				sum.kind = address
			}
			sums = append(sums, sum)
		}
	}
	return sums
}
