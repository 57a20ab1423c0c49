package mir

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// printer collects the differences between a function and its source text.
type printer struct {
	*Function
	splices []splice
	out     []byte // the texts of the splices, one after another
	taken   int    // how much of out belongs to splices

	declare map[*Operand]bool // operands that must state their class and type anew
	respell []bool            // by ID: the instruction has such an operand
	reread  []Operand         // room for the operands of one instruction
	lines   []string          // what newLines returned last; their bytes are in spelt
	spelt   []byte
	seen    []int32 // for inferSuccs
}

// usualLine is more than most new lines take.
const usualLine = 96

// splice replaces a range of the source with one of printer.out.
type splice struct{ start, end, from, to int }

// AppendText appends the function's whole document, parsed or not. What no edit
// touched is copied, and the header is kept true. New registers that are
// mentioned get their names here: unused numbers, in order of creation.
func (f *Function) AppendText(out []byte) []byte {
	if f.arena == nil || !f.Changed() {
		return append(out, f.doc.Text...)
	}
	p := printer{Function: f, declare: map[*Operand]bool{}, respell: make([]bool, f.NumInstrs)}
	made := int(f.NumInstrs) - len(f.places)
	p.splices, p.out = make([]splice, 0, min(2*made, len(f.places))+8), make([]byte, 0, usualLine*min(made, len(f.places)+8))
	p.nameRegisters()
	p.declareRegisters()
	p.updateTable()
	p.updateProperties()
	p.addSubstitutions()
	p.updatePositions("callSites")
	p.updatePositions("calledGlobals")
	for _, b := range f.Blocks {
		p.block(b)
	}

	slices.SortStableFunc(p.splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	out = slices.Grow(out, len(f.text)+len(p.out))
	at := 0
	for _, s := range p.splices {
		out = append(append(out, f.text[at:max(at, s.start)]...), p.out[s.from:s.to]...)
		at = max(at, s.end)
	}
	return append(out, f.text[at:]...)
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out = append(p.out, text...)
	}
}

// replace puts what was written since the last call in place of a range of the source.
func (p *printer) replace(start, end int) {
	if start < end || p.taken < len(p.out) {
		p.splices = append(p.splices, splice{start, end, p.taken, len(p.out)})
		p.taken = len(p.out)
	}
}

// WasRead reports whether i stands in the source.
func (f *Function) WasRead(i *Instr) bool {
	return int(i.ID) < len(f.places) && f.places[i.ID].instr == i
}

// survives reports whether the instruction that was read with an ID is still in its place.
func (f *Function) survives(id int32) bool {
	i := f.places[id].instr
	return !i.Removed && i.ID == id
}

func (p *printer) nameRegisters() {
	next, used := p.nextNumber, map[int64]bool{}
	if next+int64(len(p.VRegs)) > math.MaxInt32 {
		// There is no room above the highest number, so the gaps are filled.
		next = 0
		for _, v := range p.VRegs[:p.readVRegs] {
			if number, err := strconv.ParseInt(v.Name, 10, 64); err == nil {
				used[number] = true
			}
		}
	}
	for r := int(p.readVRegs); r < len(p.VRegs); r++ {
		v := &p.VRegs[r]
		if v.Name = ""; v.mentioned() {
			for used[next] {
				next++
			}
			v.Name = strconv.FormatInt(next, 10)
			next++
		}
	}
}

// declareRegisters finds the operands that state a class or a type that is no
// longer true, and one for each register whose class or type would be lost.
func (p *printer) declareRegisters() {
	mark := func(o *Operand) { p.declare[o], p.respell[o.Parent.ID] = true, true }
	for r := Reg(1); r < p.readVRegs; r++ {
		v := &p.VRegs[r]
		retyped := v.Class != v.readClass || v.Type != v.readType
		var missing spelling
		if v.listed.end == 0 && v.Class|v.Type != 0 {
			missing = withClass
		}
		if v.Type != 0 {
			missing |= withType
		}
		var first *Operand
		for _, o := range [...]*Operand{v.defs, v.uses} {
			for ; o != nil && (retyped || missing != 0); o = o.next {
				if first == nil || first.Tied != 0 {
					first = o
				}
				switch {
				case o.spelt == 0 && o.Flags&Def != 0:
					missing = 0
				case !retyped:
					missing &^= o.spelt
				case o.spelt&withClass != 0 || o.Flags&Def != 0:
					mark(o)
					missing = 0
				case o.spelt&withType != 0 && v.Type != v.readType:
					mark(o)
				}
			}
		}
		if missing != 0 && first != nil {
			mark(first)
		}
	}
}
