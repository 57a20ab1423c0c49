package targets

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/table"
	"github.com/rewrite/rewrite/targets/internal/view"
	"github.com/rewrite/rewrite/targets/mir"
)

// Property is something that an opcode is or is not. It indexes Target.PropertyNames.
type Property uint8

// The properties that every target has. A target's own follow them.
const (
	IsMeta Property = iota // emits no code
	IsPseudo
	IsVariadic
	IsCommutable // LLVM's flag; Subtarget.Commuted says how
	IsTerminator
	IsBranch
	IsBarrier // control never falls through it
	IsCall
	IsReturn
	IsCompare
	IsMoveImmediate
	IsConvergent
	IsGeneric // a G_ opcode
	MayLoad
	MayStore
	MayRaiseFPException
	HasSideEffects
	IsPHI
	IsCopy
	IsEncoding        // the form that a pseudo takes in the assembler, which llc's MIR does not use
	IsDivergentBranch // may send the lanes of a wave different ways
	IsDeclaration     // its position does not matter
	IsNeverUniform
	IsIndirectBranch
	IsMoveRegister
	IsLabel           // defines a symbol for its place; it also has IsPosition
	IsPosition        // describes the place where it stands, and so is neither unused nor to be crossed
	IsLifetimeMarker  // starts or ends the life of a stack slot
	IsFrameAdjustment // opens or closes the frame of a call
	IsLandingMarker   // an indirect branch must land on it; see also Target.IsLandingMarker
	AssumesUpperBits  // relies on what the instruction that wrote its source did to the rest of the register
	MayTrap           // may stop the program, as a division by zero does
	IsInlineAsm
	MayKeepImplicitDefs // may leave the registers that it defines implicitly as they were
	MaySplitBlock       // a pass on SSA form may turn it into branches, and list no further live-in register for them
)

// OperandKind says what an operand of an opcode may be.
type OperandKind uint8

// The kinds of operand. An immediate may also be a symbol or a frame index.
const (
	AnyOperand OperandKind = iota
	RegisterOperand
	ImmediateOperand
	RegisterOrImmediate
)

func (k OperandKind) String() string { return table.OperandKinds[k] }

// OperandInfo describes an explicit operand of an opcode.
type OperandInfo struct {
	Name         mir.Sym // 0 if unnamed
	Kind         OperandKind
	Bits         int // the width at which an immediate here compares and wraps; 0 if it does not
	IsFloat      bool
	TypeIndex    int // generic type index, or -1
	TiedTo       int // for a use, the index of its definition; or -1
	EarlyClobber bool
	Default      *int64 // what a new instruction gets if a rule does not name the operand; nil if it must

	class  mir.Sym
	byMode string    // the key of its class in a mode record
	values *valueSet // that an immediate can take, or nil for any
	slot   view.Slot
}

// FloatFormat returns the format of a float whose bits are an immediate here.
// It is "" if the operand has no width, or packs several values.
func (o *OperandInfo) FloatFormat() mir.FloatFormat {
	if o.slot.Type == "bf16" {
		return mir.BFloat
	} else if strings.HasPrefix(o.slot.Type, "v") {
		return ""
	}
	return mir.FloatFormatOfWidth(o.Bits)
}

// Opcode describes one opcode.
type Opcode struct {
	Name                       mir.Sym
	NumDefs                    int
	Operands                   []OperandInfo // explicit, definitions first
	ImplicitDefs, ImplicitUses []mir.Reg

	target        *Target
	operandNames  []mir.Sym
	properties    propertySet
	propertyNames []string
	support       string    // the name of its support record
	related       []mir.Sym // by relation
	commuted      mir.Sym
	order         []uint8
	mirror        *Mirror
}

// Opcode returns the opcode of a name, or nil.
func (t *Target) Opcode(name mir.Sym) *Opcode {
	if known := t.opcodes.entries.Load(name); known != nil {
		return known
	}
	return t.opcodes.get(name, t.decodeOpcode)
}

// Is reports whether the opcode has a property.
func (o *Opcode) Is(p Property) bool { return o.properties[p/64]>>(p%64)&1 != 0 }

// OperandIndex returns the index of the operand of a name, or -1.
func (o *Opcode) OperandIndex(name mir.Sym) int {
	if name == 0 {
		return -1
	}
	return slices.Index(o.operandNames, name)
}

// HasOperand reports whether the opcode has the operand of a name, or all those of a group.
func (o *Opcode) HasOperand(name mir.Sym) bool {
	if has := o.OperandIndex(name) >= 0; has || !slices.Contains(o.target.OperandGroupNames(), name.String()) {
		return has
	}
	return !slices.ContainsFunc(o.target.OperandGroup(name.String()), func(member string) bool { return o.OperandIndex(mir.Intern(member)) < 0 })
}

// Related returns the opcode in a relation to o, or nil. The relation indexes
// Target.RelationNames. A CPU that has o may lack the result.
func (o *Opcode) Related(relation int) *Opcode {
	if relation < 0 || relation >= len(o.related) {
		return nil
	}
	return o.target.Opcode(o.related[relation])
}

// Needs lists the alternatives, one of which must hold for a named CPU to have
// the opcode. Each is features with blanks between them, and one after "!" must
// be off. It is nil if features alone do not decide; ask Subtarget.Available.
func (o *Opcode) Needs() []string { return o.target.needs(o.target.table.Find("support", o.support)) }

func (t *Target) needs(support table.Record) []string { return t.table.Find("needs", support.Field(4)) }

func (t *Target) decodeOpcode(name mir.Sym) *Opcode {
	record := t.table.Find("opcode", name.String())
	if record == nil {
		if t == generic {
			return nil
		}
		return generic.Opcode(name)
	}
	operands := t.operandLists.get(record.Field(0), func() operandList { return t.decodeOperands(record.Field(0)) })
	traits := t.traitSets.get(record.Field(1), func() traits { return t.decodeTraits(record.Field(1)) })
	o := &Opcode{
		Name: name, NumDefs: operands.numDefs, Operands: operands.infos, ImplicitDefs: traits.defs, ImplicitUses: traits.uses,
		target: t, operandNames: operands.names, properties: traits.properties, propertyNames: traits.names, support: record.Field(2),
	}
	for relation, other := range record.Pairs(3) {
		if o.related == nil {
			o.related = make([]mir.Sym, len(t.RelationNames()))
		}
		o.related[slices.Index(t.RelationNames(), relation)] = mir.Intern(other)
	}
	if words := record.Words(4); len(words) > 0 {
		o.commuted, o.order = mir.Intern(words[0]), decodeOrder(words[1:])
	}
	o.mirror = t.decodeMirror(record.Words(5))
	return o
}

type propertySet [table.MaxProperties / 64]uint64

type traits struct {
	properties propertySet
	names      []string // of the properties
	defs, uses []mir.Reg
}

func (t *Target) decodeTraits(name string) traits {
	record := t.table.Find("traits", name)
	decoded := traits{names: record.Words(0), defs: physicals(record.Words(1)), uses: physicals(record.Words(2))}
	for _, word := range decoded.names {
		p, _ := t.Property(word)
		decoded.properties[p/64] |= 1 << (p % 64)
	}
	return decoded
}

type operandList struct {
	numDefs int
	infos   []OperandInfo
	names   []mir.Sym
}

func (t *Target) decodeOperands(name string) operandList {
	record := t.table.Find("operands", name)
	list := operandList{table.Number(record.Field(0)), make([]OperandInfo, len(record)-1), make([]mir.Sym, len(record)-1)}
	for k := range list.infos {
		list.infos[k] = t.decodeOperand(record, k+1)
		list.names[k] = list.infos[k].Name
	}
	return list
}

func (t *Target) decodeOperand(record table.Record, field int) OperandInfo {
	info := OperandInfo{TypeIndex: -1, TiedTo: -1}
	for key, value := range record.Pairs(field) {
		switch key {
		case "name":
			info.Name, info.slot.Name = mir.Intern(value), value
		case "bits":
			info.Bits = table.Number(value)
		case "float":
			info.IsFloat = true
		case "type":
			info.TypeIndex = table.Number(value)
		case "tied":
			info.TiedTo = table.Number(value)
		case "early-clobber":
			info.EarlyClobber = true
		case "default":
			info.Default = new(int64(table.Number(value)))
		case "class":
			info.class = mir.Intern(value)
		case "by-mode":
			info.byMode = value
		case "values":
			info.values = t.valueSet(value)
		case "encoding":
			info.slot.Role, info.slot.Type, _ = strings.Cut(value, "-")
		default:
			info.Kind = OperandKind(slices.Index(table.OperandKinds, key))
		}
	}
	info.slot.HasClass = info.class != 0 || info.byMode != ""
	if info.Name == 0 {
		info.slot.Name = "operand " + strconv.Itoa(field-1)
	}
	return info
}

func physicals(names []string) []mir.Reg {
	var registers []mir.Reg
	for _, name := range names {
		registers = append(registers, physical(name))
	}
	return slices.Clip(registers)
}

func physical(name string) mir.Reg { return mir.Physical(mir.Intern(name)) }
