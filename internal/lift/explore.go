package lift

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/rewrite/rewrite/internal/codeobject"
	"github.com/rewrite/rewrite/internal/mc"
)

// reader finds the instructions by following control, so that data among them is left alone.
type reader struct {
	*Program
	tools  *mc.Tools
	isText bool
	err    error

	pending  []*Instr // whose successors are yet to be visited
	computed []*Instr // whose targets are in a register
	edges    int
}

func (r *reader) explore() {
	for _, from := range r.Object.Sections {
		s := r.sections[from]
		for _, st := range s.statements {
			if st.Kind == mc.Instruction {
				r.visitIn(s, s.Address+int64(st.Start))
			}
		}
		for _, routine := range s.routines[1:] {
			r.visit(routine.Address)
		}
		if len(s.routines) == 1 && s.pastData(s.Address) == s.Address {
			r.visit(s.Address)
		}
	}
	for r.follow(); r.adopt(); {
		r.follow()
	}
}

// follow visits all that the instructions so far lead to. A new edge may show where a register points.
func (r *reader) follow() {
	for before := -1; before != r.edges; {
		r.drain()
		before = r.edges
		slices.SortFunc(r.computed, func(a, b *Instr) int { return cmp.Compare(a.Address, b.Address) })
		for k := 0; k < len(r.computed); k++ {
			r.goTo(r.computed[k], r.targets(r.computed[k]))
			r.drain()
		}
	}
}

func (r *reader) drain() {
	for len(r.pending) > 0 {
		i := r.pending[len(r.pending)-1]
		r.pending = r.pending[:len(r.pending)-1]
		if i.isCall() {
			if site := r.next(i); site != nil {
				site.call = i
			}
		}
		switch i.role() {
		case "stop":
		case "jump", "jump-by", "call-register":
			r.computed = append(r.computed, i)
		case "call", "goto":
			r.goTo(i, r.targets(i))
		case "branch":
			r.goTo(i, r.targets(i))
			r.connect(i, r.next(i))
		default:
			i.Anywhere = i.role() == "fork"
			r.connect(i, r.next(i))
		}
	}
}

// distantTarget returns where a branch that holds a distance goes.
func (p *Program) distantTarget(i *Instr) int64 {
	if target, isRelocated := p.Object.Relocations[i.Address]; isRelocated {
		return target
	}
	s := i.routine.section
	return i.Address + mc.WordSize + mc.WordSize*int64(int16(binary.LittleEndian.Uint16(s.Bytes[i.Address-s.Address:])))
}

// goTo adds the edges of a jump or call. Code outside the object is trusted to keep to the calling convention, as llc trusts it.
func (r *reader) goTo(i *Instr, targets []value) {
	if i.Anywhere, i.returns, i.leaves = false, false, false; len(targets) == 0 {
		targets = []value{{}}
	}
	for _, v := range targets {
		switch {
		case v.kind == caller && !i.isCall():
			i.returns = true
		case v.kind == address && r.Object.SectionAt(v.n) != nil:
			r.connect(i, r.visit(v.n))
		case v.kind == address && codeobject.IsElsewhere(v.n) && i.role() == "jump", i.linksByConvention():
			i.leaves = true
		case v.kind == address && v.n == i.routine.section.End(): // nothing follows
		default:
			i.Anywhere = true
		}
	}
	if i.isCall() && (i.leaves || i.Anywhere) {
		r.connect(i, r.next(i))
	}
}

func (r *reader) connect(from, to *Instr) {
	if to != nil && !slices.Contains(from.Succs, to) {
		from.Succs, to.preds = append(from.Succs, to), append(to.preds, from)
		r.edges++
	}
}

// next visits the instruction after i, if its section has one.
func (r *reader) next(i *Instr) *Instr { return r.visitIn(i.routine.section, i.End()) }

func (r *reader) visit(address int64) *Instr {
	if s := r.sections[r.Object.SectionAt(address)]; s != nil {
		return r.visitIn(s, address)
	}
	return nil
}

// pastAlignment skips the no-ops that align code in a text. They are not counted, since any edit changes their number.
func (s *section) pastAlignment(address int64) int64 {
	for s.alignments[address] != 0 {
		address = s.alignments[address]
	}
	return address
}

func (r *reader) visitIn(s *section, address int64) *Instr {
	if address = s.pastAlignment(address); address >= s.End() {
		return nil
	} else if i := s.instrs[s.word(address)]; i != nil {
		return i
	}
	i := r.fetch(s, address)
	for i.Inst.Opcode == "" && i.End() < s.End() && r.continuesUnknown(s, i.End()) {
		i.Size += mc.WordSize
	}
	i.Size = min(i.Size, int(s.End()-address))
	s.instrs[s.word(address)], r.pending = i, append(r.pending, i)
	return i
}

// continuesUnknown reports whether a word may belong to the unknown instruction before it, whose size nothing tells.
func (r *reader) continuesUnknown(s *section, address int64) bool {
	if s.isLabel(address) {
		return false
	} else if r.isText {
		return s.statementAt(address).Kind == mc.Data
	}
	return r.fetch(s, address).Inst.Opcode == ""
}

func (s *section) isLabel(address int64) bool {
	_, found := slices.BinarySearch(s.labels, address)
	return found
}

// fetch returns the instruction at an address: as the text has it, or else as its bytes do.
func (r *reader) fetch(s *section, address int64) *Instr {
	i := &Instr{Address: address, Statement: s.statementAt(address), routine: s.routineAt(address)}
	if st := i.Statement; st != nil && st.Kind == mc.Instruction && s.Address+int64(st.Start) == address {
		i.Inst, i.Size = st.Inst, st.End-st.Start
	} else {
		d := r.decode(i.routine, address)
		i.Inst, i.Size = d.inst, max(d.size, mc.WordSize)
	}
	i.form = i.routine.formOf(i.Inst)
	return i
}

// decode has LLVM read on from an address, as far as is likely to be needed.
func (r *reader) decode(in *routine, address int64) decoded {
	const longest, mostAtOnce = 32, 1 << 16
	s := in.section
	if s.decoded == nil {
		s.decoded = make([]decoded, len(s.instrs))
	}
	if known := s.decoded[s.word(address)]; known.size > 0 && known.address == address {
		return known
	} else if r.err != nil || !in.Has("gfx8-plus") { // LLVM decodes nothing older
		return decoded{}
	}
	end := address + mc.WordSize
	for end < min(address+mostAtOnce, s.End()) && s.decoded[s.word(end)].size == 0 && s.routineAt(end).dialect == in.dialect &&
		(!r.isText || s.statementAt(end).Kind == mc.Data) {
		end += mc.WordSize
	}
	s.decoded[s.word(address)] = decoded{}
	r.err = r.tools.Decode(in.target, s.Bytes[address-s.Address:min(end+longest, s.End())-s.Address], func(offset, size int, inst mc.Inst) {
		if at := address + int64(offset); at < end {
			s.decoded[s.word(at)] = decoded{at, size, inst}
		}
	})
	return s.decoded[s.word(address)]
}
