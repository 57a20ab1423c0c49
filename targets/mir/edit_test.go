package mir

import (
	"slices"
	"testing"
)

// checkChains compares the lists and counters of f with its instructions.
func checkChains(t *testing.T, f *Function) {
	t.Helper()
	type counts struct{ defs, uses, kills, operands int32 }
	want := make([]counts, len(f.VRegs))
	for i := range f.Instrs() {
		if i.Removed || i.Next != nil && (i.Next.Prev != i || !i.Before(i.Next)) || i.Next == nil && i.Block.Last != i {
			t.Fatalf("%s is linked wrongly", f.InstrString(i))
		}
		for _, o := range i.Ops {
			if !o.Reg.IsVirtual() {
				continue
			}
			c := &want[o.Reg]
			if c.operands++; o.IsDef() {
				c.defs++
			} else if !i.Debug {
				c.uses++
			}
			if o.Flags&Killed != 0 {
				c.kills++
			}
		}
	}
	for r, v := range f.VRegs {
		chained := slices.AppendSeq(slices.Collect(f.Defs(Reg(r))), f.Uses(Reg(r)))
		if got := (counts{v.NumDefs, v.NumUses, v.NumKills, int32(len(chained))}); got != want[r] {
			t.Fatalf("%%%s has %+v, want %+v", v.Name, got, want[r])
		}
	}
}

func TestRollbackStopsAtItsMark(t *testing.T) {
	docs, functions := mustRead(t, "name: f\n"+entry+"    %0:a = X\n    Y killed %0\n")
	f := functions[0]
	f.SetFlags(&f.Blocks[0].Last.Ops[0], 0)
	f.Commit()
	appendNop(f, nil)
	mark := len(f.Edits())
	f.Remove(f.Def(1).Parent)
	f.Rollback(mark)
	checkChains(t, f)
	if got, want := printAll(docs), "name: f\n"+entry+"    %0:a = X\n    Y %0\n    S_NOP 0\n"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOrderSurvivesInsertionsAtOnePlace(t *testing.T) {
	_, functions := mustRead(t, "name: f\n"+entry+"    X\n    Y\n")
	f, b := functions[0], functions[0].Blocks[0]
	const count = 20000
	for range count {
		f.Insert(nop(), b, b.First.Next)
	}
	checkChains(t, f)
	if f.Renumbered == 0 || f.Renumbered > count/4 {
		t.Errorf("renumbered %d times", f.Renumbered)
	}
}

func TestImplicitRegistersFollowTheExplicitOperands(t *testing.T) {
	docs, functions := mustRead(t, "name: f\n"+entry+"    implicit $a, $b, implicit $c = X $d, implicit $e, 1\n")
	f, i := functions[0], functions[0].Blocks[0].First
	if got, want := f.InstrString(i), "$b = X $d, 1, implicit-def $a, implicit-def $c, implicit $e"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	f.SetOperand(&i.Ops[2], Operand{Kind: Immediate, Imm: 2})
	f.SetFlags(&i.Ops[3], i.Ops[3].Flags|Dead)
	want := "name: f\n" + entry + "    implicit-def dead $a, $b, implicit $c = X $d, implicit $e, 2\n"
	if got := printAll(docs); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
