package edit

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

type blockOpcode struct {
	block  *mir.Block
	opcode mir.Sym
}

// withOpcode lists the instructions of a block that have an opcode. Removed ones may be among them.
func (e *Editor) withOpcode(key blockOpcode) []*mir.Instr {
	if e.byOpcode == nil {
		e.byOpcode = map[blockOpcode][]*mir.Instr{}
		e.Fn.Observe(e.listNew)
	}
	if _, listed := e.byOpcode[key]; !listed {
		e.byOpcode[key] = nil
		for i := key.block.First; i != nil; i = i.Next {
			if i.Op == key.opcode {
				e.byOpcode[key] = append(e.byOpcode[key], i)
			}
		}
	}
	return e.byOpcode[key]
}

func (e *Editor) listNew(edit mir.Event) {
	if edit.Kind != mir.Touched || edit.Instr.Removed {
		return
	}
	key := blockOpcode{edit.Instr.Block, edit.Instr.Op}
	if list, listed := e.byOpcode[key]; listed && !slices.Contains(list, edit.Instr) {
		e.byOpcode[key] = append(list, edit.Instr)
	}
}

// reuse binds the names of an "ensure" to an equal instruction, if there is one.
func (b *builder) reuse(line *dsl.BuildLine, before transaction.Savepoint) bool {
	b.WatchAll()
	candidates := b.editor.withOpcode(blockOpcode{b.Block, b.instr.Op})
	at := slices.IndexFunc(candidates, b.canReuse)
	if at < 0 {
		return false
	}
	found := candidates[at]
	b.Rollback(before)
	b.Frame.Slots[line.Inst] = dsl.InstValue(found)
	for k, def := range line.Defs {
		b.Frame.Slots[def.New.Slot] = dsl.OperandValue(&found.Ops[k], 0)
	}
	return true
}

// canReuse reports whether i has computed, at the place, what the new instruction would.
func (b *builder) canReuse(i *mir.Instr) bool {
	want := b.instr
	if i.Removed || i.Flags != want.Flags || i.NumDefs != want.NumDefs || i.NumExplicit != want.NumExplicit {
		return false
	}
	for k := range i.Explicit() {
		have, o := &i.Ops[k], &want.Ops[k]
		if !o.IsDef() && !have.Same(o) || o.IsDef() && (!b.InSSAForm(have.Reg) || !b.SameKind(have.Reg, o.Reg)) {
			return false
		}
	}
	if b.Is(i, targets.IsDeclaration) {
		return true
	}
	return (b.Next == nil || i.Before(b.Next)) && b.Removable(i) && !b.Analyses().AccessesMemory(i) &&
		!slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsUse() && !b.InSSAForm(o.Reg) && b.WriterSince(i, o.Reg) != nil })
}
