package safety

import (
	"cmp"
	"iter"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Judge holds a transaction to the safety conditions.
type Judge struct {
	*transaction.Transaction
	tied    *bool // what tiesRewritten gave
	lowered *bool // what copiesLowered gave
}

// Begin is for the start of a function.
func (j *Judge) Begin() { j.tied, j.lowered = nil, nil }

// Meet checks the obligations of a case that ends.
func (j *Judge) Meet(obligations []transaction.Obligation) *transaction.Failure {
	for k := range obligations {
		switch o := &obligations[k]; {
		case o.Instr.Removed:
		case o.Kind != transaction.Clobbers:
			if why := j.checkBuilt(o); why != nil {
				return why
			}
		case j.liveAt(o.Def.Reg, o.Place):
			return transaction.Breach(dsl.Liveness, "%s would overwrite %s, which %s", o.Instr.Op, j.RegName(o.Def.Reg), j.whoReads(o.Def.Reg, o.Place))
		}
	}
	return nil
}

// checkBuilt judges a new or changed instruction, and narrows its registers to the classes that it needs.
func (j *Judge) checkBuilt(o *transaction.Obligation) *transaction.Failure {
	why := j.checkInputs(o)
	if why == nil && o.Waived&dsl.Structure == 0 && o.Kind == transaction.Placed {
		why = j.checkPosition(o.Instr)
	}
	if why == nil && o.Waived&dsl.Structure == 0 && j.Is(o.Instr, targets.IsPHI) {
		why = j.checkPHI(o.Instr)
	}
	if why != nil || o.Waived&dsl.Encoding != 0 {
		return why
	}
	if o.Kind == transaction.Placed {
		if why := j.checkStage(o.Instr); why != nil {
			return why
		}
	}
	narrow, err := j.Subtarget.Check(j.Fn, o.Instr)
	if err != nil {
		return transaction.Breach(dsl.Encoding, "the CPU cannot encode the new %s: %v", o.Instr.Op, err)
	}
	for _, n := range narrow {
		j.Fn.Retype(n.Reg, n.To.Name, j.Fn.VRegs[n.Reg].Type)
	}
	return j.checkOperands(o.Instr)
}

// Settle removes the inner instructions that a rule has left unused, judges its
// end state, and brings debug information and the control-flow graph up to date.
func (j *Judge) Settle() *transaction.Failure {
	if len(j.Fn.Edits()) == 0 {
		return nil
	}
	for again := true; again; {
		again = false
		for _, o := range j.RuleChecks {
			if o.Kind == transaction.Unused && !o.Instr.Removed && j.isDead(o.Instr) {
				j.Fn.Remove(o.Instr)
				again = true
			}
		}
	}
	for k := range j.RuleChecks {
		if why := j.checkAtEnd(&j.RuleChecks[k]); why != nil && j.RuleChecks[k].Waived&why.Broken == 0 {
			return why
		}
	}
	var why *transaction.Failure
	if j.Waived&dsl.Liveness == 0 && j.Fn.IsSSA() {
		why = j.checkEdits()
	}
	if j.Waived&dsl.Liveness == 0 && j.Target.ClearsUpperBits() && why == nil {
		why = j.checkUpperBits()
	}
	if why == nil {
		j.trimHeaders()
		j.updateDebug()
		why = j.followBranches()
	}
	return why
}

func (j *Judge) checkAtEnd(o *transaction.Obligation) *transaction.Failure {
	i := o.Instr
	switch {
	case o.Kind == transaction.Drops:
		return cmp.Or(j.checkDrop(o), j.checkSideExit(o))
	case o.Kind == transaction.Moves && !i.Removed:
		return transaction.Breach(dsl.Motion, "it would repeat the volatile or atomic access of %s", j.Describe(i))
	case o.Kind == transaction.Calls:
		return j.checkCalls()
	case o.Kind == transaction.Goes:
		return j.checkLoss(i)
	}
	return nil
}

// some reports whether a test holds for any of the instructions.
func some(instrs iter.Seq[*mir.Instr], holds func(*mir.Instr) bool) bool {
	for i := range instrs {
		if holds(i) {
			return true
		}
	}
	return false
}
