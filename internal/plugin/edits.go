package plugin

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/targets/mir"
)

// Edits appends to m what turns before into after. Both were parsed from the text
// that the plug-in sent, and rules have changed after since. With resend, every
// instruction, register, edge and bundle is sent as if it were new.
//
// An instruction is named by its index in before, a block by its index, and a
// virtual register by its number, which is negative for a new one. -1 is none.
//
//	register REG CLASS BITS ADDRESS-SPACE LANES SCALABLE
//	insert BLOCK BEFORE ANCESTOR INSTRUCTION   the ancestor is the one that went, and that this derives from
//	erase INDEX
//	set INDEX POSITION OPERAND
//	number INDEX NUMBER                        gives it a debug-instr-number
//	substitute NUMBER POSITION NUMBER POSITION what debug instructions know as the first is now the second
//	bundles BLOCK MEMBERS                      a byte for each instruction: 1 if it is bundled with the one before
//	edges BLOCK COUNT BLOCK*
//	live-in BLOCK NAME LISTED
//	remove BLOCK                               other edits empty it and cut its edges
func Edits(m *Message, before, after *mir.Function, resend bool) {
	e := editor{Message: m, before: before, after: after, resend: resend, byLine: map[int32]*mir.Instr{}}
	for i := range before.Instrs() {
		e.byLine[i.Line-before.Line] = i
	}
	e.stays = make([]bool, before.NumInstrs)
	for i := range after.Instrs() {
		if i.ID < before.NumInstrs {
			e.stays[i.ID] = true
		}
	}
	for r := range after.VRegs[1:] {
		e.register(mir.Reg(r + 1))
	}
	for k, b := range after.Blocks {
		e.instructions(before.Blocks[k], b)
		e.lists(before.Blocks[k], b)
	}
	for _, s := range after.Substitutions() {
		e.Text("substitute").Int(s.SrcInst, s.SrcOp, s.DstInst, s.DstOp)
	}
}

type editor struct {
	*Message
	before, after *mir.Function
	resend        bool
	byLine        map[int32]*mir.Instr // of before, counted from the function's start
	stays         []bool               // by ID
	sources       map[string]source    // made on first use
}

func (e *editor) number(r mir.Reg) int {
	if int(r) >= len(e.before.VRegs) {
		return -int(r)
	}
	number, _ := strconv.Atoi(e.before.VRegs[r].Name)
	return number
}

func (e *editor) register(r mir.Reg) {
	v := &e.after.VRegs[r]
	if int(r) < len(e.before.VRegs) {
		if old := &e.before.VRegs[r]; old.Class == v.Class && old.Type == v.Type && !e.resend {
			return
		}
	} else if v.NumDefs+v.NumUses == 0 {
		return
	}
	t, space := mir.TypeOf(v.Type), -1
	if t.Pointer {
		space = t.AddrSpace
	}
	e.Text("register").Int(e.number(r)).Text(v.Class.String()).Int(t.Bits, space, t.Lanes).Bool(t.Scalable)
}

func index(i *mir.Instr) int {
	if i == nil {
		return -1
	}
	return int(i.ID)
}

// instructions walks both forms of a block side by side. Those that stay are in the same order in both.
func (e *editor) instructions(was, now *mir.Block) {
	old, start, bundles := was.First, len(e.bytes), false
	pass := func() {
		bundles, old = bundles || old.Bundled, old.Next
	}
	eraseUpTo := func(stop *mir.Instr) {
		for ; old != stop; pass() {
			e.Text("erase").Int(index(old))
		}
	}
	for i := now.First; i != nil; i = i.Next {
		bundles = bundles || i.Bundled
		ancestor := e.byLine[cmp.Or(e.after.Origin(i), i).Line-e.after.Line]
		if i.ID < e.before.NumInstrs {
			if eraseUpTo(ancestor); e.patch(old, i) {
				pass()
				continue
			}
		} else if ancestor != nil && e.stays[ancestor.ID] {
			ancestor = nil
		} else if e.comesNext(old, ancestor) {
			eraseUpTo(ancestor)
		}
		e.Text("insert").Int(now.Index, index(old), index(ancestor))
		if e.instruction(i, ancestor); ancestor == old && old != nil {
			eraseUpTo(old.Next)
		}
	}
	if eraseUpTo(nil); bundles && !now.Removed && (len(e.bytes) > start || !slices.Equal(members(was), members(now))) {
		e.Text("bundles").Int(now.Index).Text(string(members(now)))
	}
}

// comesNext reports whether nothing that stays lies between from and to.
func (e *editor) comesNext(from, to *mir.Instr) bool {
	if from == nil || to == nil || from.Block != to.Block || to.ID < from.ID {
		return false
	}
	return !slices.Contains(e.stays[from.ID:to.ID], true)
}

func members(b *mir.Block) (bundled []byte) {
	for i := b.First; i != nil; i = i.Next {
		if bundled = append(bundled, 0); i.Bundled {
			bundled[len(bundled)-1] = 1
		}
	}
	return bundled
}

// patch changes an instruction in place, if that is all that it takes.
func (e *editor) patch(old, i *mir.Instr) bool {
	if e.resend || old.Flags != i.Flags || old.Mem != i.Mem || len(old.Ops) != len(i.Ops) {
		return false
	}
	const role = mir.Def | mir.Implicit | mir.EarlyClobber
	start := len(e.bytes)
	for k := range i.Ops {
		was, o := &old.Ops[k], &i.Ops[k]
		if was.Same(o) && was.Flags == o.Flags {
			continue
		}
		if was.Kind != o.Kind || o.Kind != mir.Register && o.Kind != mir.Immediate || was.Flags&role != o.Flags&role {
			e.bytes = e.bytes[:start]
			return false
		}
		e.Text("set").Int(index(old), k)
		e.operand(o, nil, k)
	}
	if old.Attrs != i.Attrs { // the only annotation that an instruction can gain
		number, _ := strconv.Atoi(i.Attr(mir.DebugInstrNumber))
		e.Text("number").Int(index(old), number)
	}
	return true
}

func (e *editor) lists(was, now *mir.Block) {
	if e.resend || !slices.EqualFunc(was.Succs, now.Succs, func(a, b *mir.Block) bool { return a.Index == b.Index }) {
		e.Text("edges").Int(now.Index, len(now.Succs))
		for _, to := range now.Succs {
			e.Int(to.Index)
		}
	}
	if now.Removed {
		e.Text("remove").Int(now.Index)
		return
	}
	if slices.Equal(was.LiveIns, now.LiveIns) {
		return
	}
	for _, r := range slices.Concat(was.LiveIns, now.LiveIns) {
		if listed := slices.Contains(now.LiveIns, r); listed != slices.Contains(was.LiveIns, r) {
			e.Text("live-in").Int(now.Index).Text(r.Name().String()).Bool(listed)
		}
	}
}
