package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// binding reports whether the program depends on an annotation. The others only inform.
func binding(annotation string) bool {
	return annotation != mir.DebugInstrNumber && annotation != mir.HeapAllocMarker && annotation != mir.MMRA
}

// hasBindingAnnotation reports whether i carries a label or a check.
func hasBindingAnnotation(i *mir.Instr) bool {
	if i.Attrs != "" {
		for name := range i.Annotations() {
			if binding(name) {
				return true
			}
		}
	}
	return false
}

// handOver gives the annotations of old to the instructions that are built for
// it, which are in no block yet. One that has no heir is left for checkLoss to find.
func (j *Judge) handOver(old *mir.Instr, built []*mir.Instr, inPlace bool) {
	for _, i := range built {
		i.Flags |= old.Flags & mir.FrameFlags
	}
	if old.Attrs == "" {
		return
	}
	for name, value := range old.Annotations() {
		if heir := j.heirTo(name, old, built, inPlace); heir != nil && heir.Attr(name) == "" {
			heir.Attrs = heir.AttrsWith(name, value)
		}
	}
}

func (j *Judge) heirTo(annotation string, old *mir.Instr, built []*mir.Instr, inPlace bool) *mir.Instr {
	isCall := func(i *mir.Instr) bool { return j.Is(i, targets.IsCall) }
	principal := only(built, func(*mir.Instr) bool { return true })
	if isCall(old) {
		principal = only(built, isCall)
	} else if j.Analyses().AccessesMemory(old) {
		principal = only(built, j.Analyses().AccessesMemory)
	}
	switch annotation {
	case mir.DebugInstrNumber:
		// A store's number names the slot that it writes. Results are followed by keepDebugNumber.
		if principal != nil && j.Is(old, targets.MayStore) && !isCall(old) && !slices.ContainsFunc(old.Ops, isLiveResult) {
			return principal
		}
		return nil
	case mir.HeapAllocMarker, mir.MMRA:
		return principal
	case mir.CFIType:
		if principal == nil || !isIndirect(principal) {
			return nil
		}
	case mir.DeactivationSymbol:
		if len(built) != 1 { // the linker turns exactly one instruction into a no-op
			return nil
		}
	case mir.PreSymbol:
		if !isCall(old) && !j.Analyses().AccessesMemory(old) {
			principal = built[0]
		}
	case mir.PostSymbol:
		if !isCall(old) && !j.Analyses().AccessesMemory(old) {
			principal = built[len(built)-1]
		}
	}
	// An instruction that llc may drop would take the annotation with it.
	if !inPlace || principal == nil || !j.Analyses().Computes(principal) && principal.Op != old.Op {
		return nil
	}
	return principal
}

// only returns the one instruction for which a test holds, or nil.
func only(instrs []*mir.Instr, holds func(*mir.Instr) bool) *mir.Instr {
	at := slices.IndexFunc(instrs, holds)
	if at < 0 || slices.ContainsFunc(instrs[at+1:], holds) {
		return nil
	}
	return instrs[at]
}

func isLiveResult(o mir.Operand) bool {
	return o.IsDef() && o.Reg != mir.NoReg && o.Flags&mir.Dead == 0
}

func isIndirect(call *mir.Instr) bool {
	return slices.ContainsFunc(call.Explicit(), func(o mir.Operand) bool { return o.IsUse() && o.Reg != mir.NoReg })
}

// checkRepeat refuses to build again what a symbol names, as its result may depend on its address,
// and to count on an instruction that the linker may turn off.
func (c *Change) checkRepeat(i *mir.Instr) *transaction.Failure {
	if i.Attrs == "" {
		return nil
	}
	if c.buildsLike(i) && hasBindingAnnotation(i) || len(c.Built) > 0 && i.Attr(mir.DeactivationSymbol) != "" {
		return c.Refuse(dsl.Motion, "%s is bound to its place by `%s`", c.Describe(i), i.Attrs)
	}
	return nil
}
