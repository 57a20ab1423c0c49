package dsl

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// MaxCallDepth bounds the nesting of calls to actions and functions.
const MaxCallDepth = 20_000

// Fault is a rule's failure at run time. Evaluation panics with one, and the
// driver recovers it.
type Fault struct{ Message string }

// Faultf panics with a Fault.
func Faultf(format string, args ...any) { panic(Fault{fmt.Sprintf(format, args...)}) }

// Host answers what expressions and patterns ask about the function being rewritten.
type Host interface {
	// Call runs the cases of a function.
	Call(def *Definition, args []Value) Value
	// Fact returns what rules have recorded about a register.
	Fact(fact *Fact, r mir.Reg) Value
	// Definition returns the operand that gives a reg its value, or nil if there is not just one.
	Definition(reg Value) *mir.Operand
	// Watch notes that the outcome depends on r's class, definition or uses.
	Watch(r mir.Reg)
	// WatchAll notes that the outcome may depend on anything in the function.
	WatchAll()
}

// Witness hears why the parts of an expression have their values.
type Witness interface {
	// Evidence reports a fact that decided a built-in that was called in f.
	Evidence(f *Frame, fact string)
	// Called reports that a function of one expression has run in f, which has not ended.
	Called(f *Frame, def *Definition, body *Expr)
}

// Context is where rules run: one goroutine's state for one subtarget.
type Context struct {
	Target    *targets.Target
	Subtarget *targets.Subtarget
	Options   map[*Const]Value // those that differ from their defaults
	Host      Host
	Fn        *mir.Function
	Triple    string // of Fn; several triples share a subtarget
	Fuel      int    // the calls, elements and search steps that the current attempt may still take
	// Plain has expressions run without hoisting, and search lists without an index.
	Plain bool
	// Witness is set only while a guard is being explained.
	Witness Witness

	consts []*Value // by Const.id
	frames []*Frame
	depth  int
	listBuilder
}

// Frame holds the names of one running body.
type Frame struct {
	*Context
	Slots []Value

	offering *Find // the search whose offers are being tried, if any
}

// Fill puts a call's arguments in the first slots.
func (f *Frame) Fill(args []Value) {
	//lint:ignore S1001 for so few, a call of copy is slower
	for k := range args {
		f.Slots[k] = args[k]
	}
}

// Blame says, if a guard is being explained, that i decided a built-in by what it does to r.
func (f *Frame) Blame(i *mir.Instr, does string, r mir.Reg) {
	if f.Witness == nil || i == nil {
		return
	}
	if r != mir.NoReg {
		does += " " + f.Format(RegValue(r, 0))
	}
	f.Witness.Evidence(f, f.Format(InstValue(i))+" "+does)
}

// Push returns a frame whose slots hold stale values. It lasts until Pop.
func (c *Context) Push(slots int) *Frame {
	if c.depth == len(c.frames) || len(c.frames[c.depth].Slots) < slots {
		c.makeFrame(slots)
	}
	f := c.frames[c.depth]
	c.depth++
	f.offering = nil
	return f
}

func (c *Context) makeFrame(slots int) {
	if c.depth == len(c.frames) {
		if c.depth == MaxCallDepth {
			Faultf("actions and functions nest more than %d deep", MaxCallDepth)
		}
		c.frames = append(c.frames, &Frame{Context: c})
	}
	c.frames[c.depth].Slots = make([]Value, slots+slots/2)
}

var outOfFuel = Fault{"this attempt takes too many steps; look for a recursion or a tracked value that has no bound"}

// Spend uses up fuel, so that a rule that recurses or searches without end stops.
func (c *Context) Spend(fuel int) {
	if c.Fuel -= fuel; c.Fuel < 0 {
		panic(outOfFuel)
	}
}

// Pop ends the latest frame.
func (c *Context) Pop() { c.depth-- }

// Depth returns the number of frames.
func (c *Context) Depth() int { return c.depth }

// Catch runs work and returns the Fault that stopped it, if any. The frames that work left open are ended.
func (c *Context) Catch(work func()) (stopped *Fault) {
	defer func(depth, open int) {
		cause := recover()
		if fault, ok := cause.(Fault); ok {
			stopped, c.depth, c.open = new(fault), depth, c.open[:open]
		} else if cause != nil {
			panic(cause)
		}
	}(c.depth, len(c.open))
	work()
	return nil
}

// Eval evaluates an expression that needs no frame of its caller's.
func (c *Context) Eval(e *Closed) Value {
	v := e.Eval(c.Push(e.Slots))
	c.Pop()
	return v
}

// Const returns the value of a constant or option on this subtarget.
func (c *Context) Const(k *Const) Value {
	if k.id < len(c.consts) && c.consts[k.id] != nil {
		return *c.consts[k.id]
	}
	return c.computeConst(k)
}

func (c *Context) computeConst(k *Const) Value {
	v, ok := c.Options[k]
	if !ok {
		v = c.Eval(k.Value)
	}
	c.consts = append(c.consts, make([]*Value, max(0, k.id+1-len(c.consts)))...)
	c.consts[k.id] = &v
	return v
}

// OpcodeOf returns the opcode of an inst or opcode. It is nil if the target does not know it.
func (c *Context) OpcodeOf(v Value) *targets.Opcode {
	i, ok := v.ref.(*mir.Instr)
	if !ok {
		return Deref[targets.Opcode](v)
	}
	op := c.Target.Opcode(i.Op)
	if v.Commuted() && op.Mirror() == nil {
		op, _ = c.Subtarget.Commuted(op)
	}
	return op
}

// View is an instruction as a pattern sees it: as written, or commuted. An opcode with a mirror is commuted by that.
type View struct {
	Instr   *mir.Instr
	Name    mir.Sym
	Opcode  *targets.Opcode // nil if the target does not know it
	written *targets.Opcode
	order   []uint8
}

// View returns the form of the instruction that inst stands for.
func (c *Context) View(inst Value) View {
	i := inst.Instr()
	op := c.Target.Opcode(i.Op)
	if !inst.Commuted() {
		return View{i, i.Op, op, op, nil}
	} else if mirror := op.Mirror(); mirror != nil {
		return View{i, i.Op, op, op, mirror.Order}
	}
	commuted, order := c.Subtarget.Commuted(op)
	return View{i, commuted.Name, commuted, op, order}
}

// namedOperand returns the operand of that name, or nil.
func (c *Context) namedOperand(inst Value, name mir.Sym) Value {
	i := inst.Instr()
	if i == nil {
		return Value{}
	} else if inst.Commuted() {
		view := c.View(inst)
		return view.Operand(view.Index(name))
	}
	if op := c.Target.Opcode(i.Op); op != nil {
		if k := op.OperandIndex(name); k >= 0 && k < int(i.NumExplicit) {
			return OperandValue(&i.Ops[k], op.Operands[k].Bits)
		}
	}
	return Value{}
}

// Operand returns explicit operand k, or nil.
func (v *View) Operand(k int) Value {
	if k < 0 || k >= int(v.Instr.NumExplicit) {
		return Value{}
	}
	o := &v.Instr.Ops[v.writtenIndex(k)]
	if v.order != nil && v.written.Mirror() != nil && k == v.written.Mirror().Condition {
		if o = v.written.Mirror().ConditionOf(v.Instr); o == nil {
			return Value{}
		}
	}
	if o.Kind == mir.Immediate {
		return OperandValue(o, v.Width(k))
	}
	return OperandValue(o, 0)
}

// Width returns the bits at which the integer in operand k compares, or 0 for all.
func (v *View) Width(k int) int {
	k = v.writtenIndex(k)
	if o := &v.Instr.Ops[k]; o.Kind == mir.TypedInt {
		return int(o.Bits)
	} else if v.written != nil && k < len(v.written.Operands) {
		return v.written.Operands[k].Bits
	}
	return 0
}

func (v *View) writtenIndex(k int) int {
	if k < len(v.order) && len(v.order) <= int(v.Instr.NumExplicit) {
		return int(v.order[k])
	}
	return k
}

// Index returns the position of the operand of that name, or -1.
func (v *View) Index(name mir.Sym) int {
	if v.Opcode == nil {
		return -1
	}
	return v.Opcode.OperandIndex(name)
}

// ClassOf returns the class of a virtual reg, narrowed to its sub-register, or nil.
func (c *Context) ClassOf(reg Value) *targets.Class {
	if !reg.Reg().IsVirtual() {
		return nil
	}
	c.Host.Watch(reg.Reg())
	class := c.Target.Class(c.Fn.VRegs[reg.Reg()].Class)
	if class == nil || reg.Sub() == 0 {
		return class
	}
	return c.Target.SubRegClass(class, reg.Sub())
}

// TypeOf returns the low-level type of a reg, or 0.
func (c *Context) TypeOf(reg Value) mir.Sym {
	if !reg.Reg().IsVirtual() {
		return 0
	}
	c.Host.Watch(reg.Reg())
	return c.Fn.VRegs[reg.Reg()].Type
}

// InClass reports whether a reg or class lies within class.
func (c *Context) InClass(v Value, class *targets.Class) bool {
	own := v.Class()
	if v.Kind == Reg {
		if v.Reg().IsPhysical() {
			return class.Contains(v.Reg())
		} else if v.Sub() != 0 && class.IsEmpty() {
			return false // a part's class has members, and may take long to find
		}
		own = c.ClassOf(v)
	}
	return own != nil && (own == class || class.HasSubclass(own))
}

// Format writes v as a rule's author would.
func (c *Context) Format(v Value) string {
	switch v.Kind {
	case Bool:
		return strconv.FormatBool(v.True())
	case Int:
		return strconv.FormatInt(v.Int, 10)
	case Float:
		return strconv.FormatFloat(v.Float(), 'g', -1, 64)
	case String:
		return v.Text()
	case Reg:
		return c.Fn.OperandString(&mir.Operand{Kind: mir.Register, Reg: v.Reg(), Sub: v.Sub()})
	case Operand, Input:
		return c.Fn.OperandString(v.Source())
	case Inst:
		return fmt.Sprintf("%s at line %d", c.View(v).Name, v.Instr().Line)
	case Opcode:
		return c.OpcodeOf(v).Name.String()
	case Class:
		return v.Class().Name.String()
	case LLT:
		return mir.Sym(v.Int).String()
	case Block:
		return fmt.Sprintf("bb.%d", v.Block().Number)
	case Place:
		b, next := v.Place()
		if next == nil {
			return fmt.Sprintf("the end of bb.%d", b.Number)
		}
		return fmt.Sprintf("before line %d", next.Line)
	case List:
		var parts []string
		for elem := range v.All() {
			parts = append(parts, c.Format(elem))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return v.Kind.String()
}

// SubRegister returns a part of a reg, or nil if there is none.
func (c *Context) SubRegister(reg Value, sub mir.Sym) Value {
	r := reg.Reg()
	switch {
	case reg.Kind != Reg:
		return Value{}
	case r.IsPhysical():
		r, sub = c.Target.SubRegister(r, sub), 0
	case reg.Sub() != 0:
		if sub = c.Target.ComposeSubRegs(reg.Sub(), sub); sub == 0 {
			return Value{}
		}
	}
	if r == mir.NoReg {
		return Value{}
	}
	return RegValue(r, sub).ReadFrom(reg.Source())
}
