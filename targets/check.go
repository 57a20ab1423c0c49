package targets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/view"
	"github.com/rewrite/rewrite/targets/mir"
)

// Narrowing asks for a virtual register to be given a subclass of its class.
type Narrowing struct {
	Reg mir.Reg
	To  *Class
}

// Check says why the CPU cannot encode i, whose virtual registers are those of
// f, or returns nil. A virtual register that would do if it had a smaller class
// is no error: it is returned in narrow. The generic target accepts opcodes
// that it does not know.
//
// That the CPU lacks the opcode is not held against f's uncommitted edits if
// they only changed an operand of i, or made i from a related opcode that the
// CPU lacks too.
func (s *Subtarget) Check(f *mir.Function, i *mir.Instr) (narrow []Narrowing, err error) {
	op := s.Target.Opcode(i.Op)
	switch {
	case op == nil && s.Target == generic:
		return nil, nil
	case op == nil:
		return nil, fmt.Errorf("%s is no opcode of %s", i.Op, s.Target.Name)
	}
	v := &instrView{Subtarget: s, function: f, instr: i, opcode: op}
	if !s.Available(op) && !v.inheritsOpcode() {
		if needs := op.Needs(); needs != nil {
			return nil, fmt.Errorf("%s has no %s, which needs %s", v.CPU(), i.Op, strings.Join(needs, ", or "))
		}
		return nil, fmt.Errorf("%s has no %s", v.CPU(), i.Op)
	}
	if err := v.checkCount(); err != nil {
		return nil, err
	}
	for k := range op.Operands {
		err := cmp.Or(v.checkKind(k), v.checkValue(k), v.checkTie(k), v.checkEarlyClobber(k), v.checkClass(k, s.OperandClass(op, k)))
		if err != nil {
			return nil, err
		}
	}
	if op.Is(IsGeneric) {
		err = cmp.Or(v.checkTypes(), v.checkConstant(), v.checkShuffle(), v.checkBanks())
	} else if s.Target.code.Check != nil {
		err = s.Target.code.Check(v)
	}
	if err != nil {
		return nil, err
	}
	return v.narrow, nil
}

func (v *instrView) Run(all []view.Check) error {
	checks := v.Target.checks.get(v.opcode.Name, func(mir.Sym) *[]view.Check {
		return new(slices.DeleteFunc(slices.Clone(all), func(c view.Check) bool { return !v.Is(c.Property) }))
	})
	for _, check := range *checks {
		if err := check.Run(v); err != nil {
			return err
		}
	}
	return nil
}

// inheritsOpcode reports whether the input was already for another CPU.
func (v *instrView) inheritsOpcode() bool {
	edited, inserted := false, false
	for _, edit := range v.function.Edits() {
		edited = edited || edit.Kind == mir.OperandSet && edit.Instr == v.instr
		inserted = inserted || edit.Kind == mir.Inserted && edit.Instr == v.instr
		if edit.Kind != mir.Removed || slices.ContainsFunc(v.function.Edits(), func(e mir.Edit) bool { return e.Kind == mir.Inserted && e.Instr == edit.Instr }) {
			continue
		}
		if old := v.Target.Opcode(edit.Instr.Op); old != nil && !v.Available(old) &&
			(old == v.opcode || v.Encodes(v.opcode) && slices.Contains(old.related, v.opcode.Name)) {
			return true
		}
	}
	return edited && !inserted
}

func (v *instrView) checkCount() error {
	want, have := len(v.opcode.Operands), v.instr.Explicit()
	for len(have) > want && have[len(have)-1].Kind == mir.RegMask {
		have = have[:len(have)-1]
	}
	variadic := v.opcode.Is(IsVariadic)
	switch {
	case variadic && len(have) < want:
		return fmt.Errorf("%s takes at least %d operands, but has %d", v.instr.Op, want, len(have))
	case !variadic && len(have) != want:
		return fmt.Errorf("%s takes %d operands, but has %d", v.instr.Op, want, len(have))
	}
	return nil
}

// mustBe words the complaint about operand k.
func (v *instrView) mustBe(k int, what string) error {
	return fmt.Errorf("%s of %s must be %s, but is %s", v.Slot(k).Name, v.instr.Op, what, v.Describe(k))
}

func (v *instrView) checkKind(k int) error {
	o, kind := &v.instr.Ops[k], v.opcode.Operands[k].Kind
	switch {
	case k < v.opcode.NumDefs && !o.IsDef() && !(v.opcode.Is(IsVariadic) && v.opcode.Is(IsCall)): // a patch point may have none
		return v.mustBe(k, "a result")
	case k >= v.opcode.NumDefs && k < int(v.instr.NumDefs) && !v.opcode.Is(IsVariadic):
		return v.mustBe(k, "a source, right of the =")
	case kind == RegisterOperand && (o.IsInt() || o.Kind == mir.Float || o.Kind == mir.BlockRef || o.Kind != mir.Register && v.hasExactKinds()):
		return v.mustBe(k, "a register") // a frame index may stand in for one
	case kind == ImmediateOperand && o.Kind == mir.Register:
		return v.mustBe(k, "an immediate")
	case kind == AnyOperand && o.Kind == mir.Register && v.hasExactKinds():
		return v.mustBe(k, "no register")
	}
	return nil
}

// hasExactKinds reports whether the opcode's register operands, and no others, hold registers.
// That is so for the generic opcodes that all targets share, unless they are variadic.
func (v *instrView) hasExactKinds() bool {
	return v.opcode.Is(IsGeneric) && !v.opcode.Is(IsVariadic) && generic.Opcode(v.opcode.Name) != nil
}

func (v *instrView) checkTie(k int) error {
	def := v.opcode.Operands[k].TiedTo
	if def < 0 {
		return nil
	}
	o, result := &v.instr.Ops[k], &v.instr.Ops[def]
	switch {
	case o.Kind != mir.Register:
		return v.mustBe(k, "a register, because it is tied to the result")
	case result.Reg.IsPhysical() && o.Reg.IsPhysical() && o.Reg != result.Reg:
		return v.mustBe(k, v.Describe(def)+", to which it is tied")
	}
	return nil
}

// checkEarlyClobber keeps a result that is written early apart from the sources.
func (v *instrView) checkEarlyClobber(k int) error {
	result := &v.instr.Ops[k]
	if !v.opcode.Operands[k].EarlyClobber || !result.Reg.IsPhysical() {
		return nil
	}
	for j, info := range v.opcode.Operands {
		if o := &v.instr.Ops[j]; o.IsUse() && o.Flags&mir.Undef == 0 && info.TiedTo != k && o.Reg.IsPhysical() && v.Target.Overlap(o.Reg, result.Reg) {
			return v.mustBe(j, "apart from "+v.Describe(k)+", which is written early")
		}
	}
	return nil
}

// checkClass holds operand k to a class, and notes if that takes narrowing.
func (v *instrView) checkClass(k int, want *Class) error {
	t, o := v.Target, &v.instr.Ops[k]
	if want == nil || o.Kind != mir.Register || o.Reg == mir.NoReg {
		return nil
	}
	if o.Reg.IsPhysical() {
		if want.Contains(t.SubRegister(o.Reg, o.Sub)) || want.memberText == "" ||
			slices.Contains(t.placeholders.get(func() []string { return t.table.List("placeholders") }), o.Reg.Name().String()) {
			return nil
		}
		return v.mustBe(k, "in "+want.Name.String())
	}
	have := v.classOf(o.Reg)
	earlier := slices.IndexFunc(v.narrow, func(n Narrowing) bool { return n.Reg == o.Reg })
	if earlier >= 0 {
		have = v.narrow[earlier].To
	}
	if have == nil || have.IsBank {
		return nil
	}
	switch to := t.SubclassWithPart(have, o.Sub, want); {
	case to == have || v.standsIn(have, want):
	case to == nil:
		return v.mustBe(k, "in "+want.Name.String())
	case earlier >= 0:
		v.narrow[earlier].To = to
	default:
		v.narrow = append(v.narrow, Narrowing{o.Reg, to})
	}
	return nil
}

func (v *instrView) Restrict(k int, class mir.Sym) error {
	return v.checkClass(k, v.Target.Class(class))
}

func (v *instrView) In(k int, class mir.Sym) bool {
	t, o := v.Target, &v.instr.Ops[k]
	if o.Reg.IsPhysical() {
		return t.Class(class).Contains(t.SubRegister(o.Reg, o.Sub))
	}
	have := v.classOf(o.Reg)
	return have != nil && t.SubclassWithPart(have, o.Sub, t.Class(class)) == have
}

// standsIn reports whether have is a class that a later pass turns into one
// that suits want.
func (v *instrView) standsIn(have, want *Class) bool {
	record := v.Target.table.Find("stand-in", have.Name.String())
	if record == nil {
		return false
	}
	return v.Target.CommonSubclass(v.Target.Class(v.modeClasses[record.Field(0)]), want) != nil
}

// checkTypes holds operands of one type index to one type.
func (v *instrView) checkTypes() error {
	typeOf := func(k int) mir.Sym {
		if o := &v.instr.Ops[k]; o.Kind == mir.Register && o.Reg.IsVirtual() {
			return v.function.VRegs[o.Reg].Type
		}
		return 0
	}
	for k, info := range v.opcode.Operands {
		if info.TypeIndex < 0 || typeOf(k) == 0 {
			continue
		}
		for j, other := range v.opcode.Operands[:k] {
			if other.TypeIndex == info.TypeIndex && typeOf(j) != 0 && typeOf(j) != typeOf(k) {
				return fmt.Errorf("%s needs one type for %s and %s, but they have %s and %s",
					v.instr.Op, v.Describe(j), v.Describe(k), typeOf(j), typeOf(k))
			}
		}
	}
	return nil
}

var integerConstant, floatConstant, shuffle = mir.Intern("G_CONSTANT"), mir.Intern("G_FCONSTANT"), mir.Intern("G_SHUFFLE_VECTOR")

// checkConstant holds a typed constant to the type of its result.
func (v *instrView) checkConstant() error {
	ops := v.instr.Explicit()
	if len(ops) != 2 || !ops[0].Reg.IsVirtual() {
		return nil
	}
	name := v.function.VRegs[ops[0].Reg].Type
	llt, bits := mir.TypeOf(name), int(ops[1].Bits)
	if ops[1].Kind == mir.Float {
		bits = mir.FloatFormatNamed(ops[1].Sub.String()).Bits()
	}
	if v.instr.Op == integerConstant && ops[1].Kind == mir.Float {
		return v.mustBe(1, "an integer")
	} else if v.instr.Op == floatConstant && ops[1].IsInt() {
		return v.mustBe(1, "a float")
	}
	if bits > 0 && (llt.Lanes > 0 || llt.Bits > 0 && llt.Bits != bits) {
		return fmt.Errorf("its constant is a scalar of %d bits, but %s is %s", bits, v.Describe(0), name)
	}
	return nil
}

// checkShuffle holds a shuffle mask to the lanes of the result and of the two sources.
func (v *instrView) checkShuffle() error {
	ops := v.instr.Explicit()
	if v.instr.Op != shuffle || !ops[0].Reg.IsVirtual() || !ops[1].Reg.IsVirtual() {
		return nil
	}
	mask := ops[3].ShuffleMask()
	result, source := mir.TypeOf(v.function.VRegs[ops[0].Reg].Type), mir.TypeOf(v.function.VRegs[ops[1].Reg].Type)
	switch {
	case mask == nil:
		return v.mustBe(3, "a shufflemask")
	case len(mask) != result.Lanes || source.Lanes == 0 || source.Bits != result.Bits || source.Pointer != result.Pointer:
		return fmt.Errorf("a mask of %d lanes cannot make %s from %s", len(mask), result.Sym(), source.Sym())
	case slices.Max(mask) >= int64(2*source.Lanes):
		return fmt.Errorf("its mask picks lane %d, but the two sources have %d", slices.Max(mask), 2*source.Lanes)
	}
	return nil
}

// checkBanks demands a bank or class of a result once banks have been selected.
func (v *instrView) checkBanks() error {
	for k, o := range v.instr.Ops[:v.instr.NumDefs] {
		if !o.Reg.IsVirtual() || v.function.VRegs[o.Reg].Class != 0 {
			continue
		}
		if selected, _ := v.function.Property("regBankSelected"); selected {
			return fmt.Errorf("%s has no register bank, and banks have been selected; give it one, or use like(...)", v.Describe(k))
		}
	}
	return nil
}
