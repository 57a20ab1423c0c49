package assembly

import (
	"slices"

	"github.com/rewrite/rewrite/internal/lift"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/targets/mir"
)

// compare refuses a text that does not have the expected instructions, or in which one refers to another place.
func (e *editor) compare(after *text, repairs []repair) {
	// These have, for each instruction of either text, that in the new one of the first at or after it that both have.
	was, is := make([]int, len(e.Instrs)), make([]int, len(after.Instrs))
	next, settledOld, settledNew := 0, 0, 0
	take := func(fits func(*lift.Instr) bool) bool {
		next++
		return next <= len(after.Instrs) && fits(after.Instrs[next-1])
	}
	inserted := func(instrs []*mir.Instr) bool {
		return !slices.ContainsFunc(instrs, func(want *mir.Instr) bool { return !take(func(got *lift.Instr) bool { return got.Is(want) }) })
	}
	settle := func(old, new int) {
		for ; settledOld < old; settledOld++ {
			was[settledOld] = new
		}
		for ; settledNew < min(new+1, len(is)); settledNew++ {
			is[settledNew] = new
		}
	}
	for k, i := range e.Instrs {
		var r repair
		if len(repairs) > 0 && repairs[0].at == i {
			r, repairs = repairs[0], repairs[1:]
		}
		ok := inserted(r.Before)
		if !r.Erased {
			settle(k+1, next)
			ok = ok && take(func(got *lift.Instr) bool { return got.Opcode() == i.Opcode() && (r.Now == nil || got.Is(r.Now)) })
		}
		if !ok || !inserted(r.After) || k == len(e.Instrs)-1 && next != len(after.Instrs) {
			e.refuse(i, "with the repairs the text would assemble to other instructions here, so nothing is changed")
			return
		}
	}
	settle(len(was), next)
	old, moved := e.References(), after.References()
	for k, ref := range old {
		if k >= len(moved) || was[ref.From.Index] != is[moved[k].From.Index] || ref.Distance != moved[k].Distance ||
			e.identify(ref.Address, was) != after.identify(moved[k].Address, is) {
			e.refuse(ref.From, "a repair would move what this refers to by a fixed distance, so nothing is changed; use labels for the distance")
			return
		}
	}
}

// identity names an address in a way that inserting instructions does not change.
type identity struct {
	instr     int // as compare numbers them, or -1
	data      int // the ordinal of a data statement
	remainder int64
}

func (t *text) identify(address int64, index []int) identity {
	section := t.Program.Object.SectionAt(address)
	if i := t.At(address); i != nil {
		return identity{instr: index[i.Index]}
	} else if before := t.Program.Object.SectionAt(address - 1); section == nil && before != nil {
		return identity{-1, -1, before.Address} // the end of a section
	} else if section == nil {
		return identity{-1, 0, address}
	}
	st := t.StatementAt(address)
	id := identity{-1, 0, address - section.Address - int64(st.Start)}
	if i := t.At(section.Address + int64(st.Start)); i != nil {
		id.instr = index[i.Index]
	}
	for k := 0; &t.Statements[k] != st; k++ {
		if t.Statements[k].Kind != mc.Instruction {
			id.data++
		}
	}
	return id
}
