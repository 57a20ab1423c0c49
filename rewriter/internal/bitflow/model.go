package bitflow

import (
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Model holds what the functions of one CPU have in common. It is for one goroutine.
type Model struct {
	setting   *program.Setting
	cpu       *targets.Subtarget
	shapes    map[[2]mir.Sym]part // by class and type
	transfers map[*semantics.Meaning]*transfer
}

// NewModel returns the model of a CPU. An error is a fault in the semantics.
func NewModel(set *semantics.Set, cpu *targets.Subtarget) (*Model, error) {
	setting, err := program.NewSetting(set, cpu)
	return &Model{setting, cpu, map[[2]mir.Sym]part{}, map[*semantics.Meaning]*transfer{}}, err
}

// maxTransfers limits those that are remembered.
const maxTransfers = 1 << 15

func (m *Model) transferOf(meaning *semantics.Meaning, st *step, isGeneric bool) *transfer {
	t := m.transfers[meaning]
	if t == nil {
		if len(m.transfers) >= maxTransfers {
			clear(m.transfers)
		}
		t = compile(meaning, st.operands, len(st.operands)+len(m.setting.Semantics.Registers))
		if t.isThread = isGeneric; isGeneric {
			t.perLane = true
		}
		m.transfers[meaning] = t
	}
	return t
}

// part is the bits of a register that an operand names.
type part struct {
	offset, bits int // 0 bits if the width is not known
	kind         program.Kind
	isVectorType bool
	// isPlain says that the whole register is one number of at most 64 bits.
	isPlain bool
}

// fits reports whether the operand is one number of at most 64 bits.
func (p part) fits() bool { return p.bits > 0 && p.bits <= 64 && !p.isVectorType }

func (p part) mask() uint64 {
	if p.bits == 0 {
		return all
	}
	return formula.Mask(p.bits)
}

func (a *Analysis) shape(r mir.Reg) part {
	v := &a.f.VRegs[r]
	p, ok := a.shapes[[2]mir.Sym{v.Class, v.Type}]
	if ok {
		return p
	}
	place, class := a.setting.ShapeOf(v), a.cpu.Target.Class(v.Class)
	p = part{bits: place.Bits, kind: place.Kind, isVectorType: place.Elements > 0}
	if hasClass := class != nil && !class.IsBank && class.Bits > 0; !hasClass && v.Type == 0 ||
		hasClass && a.setting.ShapeOf(&mir.VReg{Class: v.Class}).Bits != p.bits {
		p.bits = 0 // it has no width, or two
	}
	p.isPlain = p.fits() && p.kind != program.Boolean && !mir.TypeOf(v.Type).Pointer // whose width is the module's to say
	a.shapes[[2]mir.Sym{v.Class, v.Type}] = p
	return p
}

func (a *Analysis) part(o *mir.Operand) part {
	if !o.Reg.IsVirtual() {
		place := a.setting.PhysicalShape(o.Reg)
		return part{bits: place.Bits, kind: place.Kind}
	}
	p := a.shape(o.Reg)
	if o.Sub != 0 {
		offset, bits, ok := a.cpu.Target.SubRegIndex(o.Sub)
		if !ok || offset < 0 || bits <= 0 || offset+bits > p.bits {
			return part{}
		}
		p.offset, p.bits = offset, bits
	}
	return p
}

// tracks reports whether r is a number with one definition, which writes all of it.
func (a *Analysis) tracks(r mir.Reg) bool {
	return r.IsVirtual() && int(r) < len(a.f.VRegs) && a.f.Def(r) != nil && a.f.Def(r).Sub == 0 && a.shape(r).isPlain
}
