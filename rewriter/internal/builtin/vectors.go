package builtin

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

func vectors() []*dsl.Function {
	ints := dsl.ListOf(dsl.Int)
	return []*dsl.Function{
		member(dsl.Reg, "constants", dsl.ListOf(dsl.Operand), watched,
			"The integer or float of each lane, if all are generic constants; otherwise nil. A scalar and a scalable vector have one.", constants),
		member(dsl.Operand, "mask", ints, watched, "The lanes that a `shufflemask` picks, with -1 for `undef`. Nil for any other operand.", mask),
		function("shuffleMask", []dsl.Param{param("lanes", ints)}, dsl.Operand, pure,
			"The `shufflemask` that picks these lanes. Nil if there are none, or if one is nil or below -1.", shuffleMask),
	}
}

func constants(f *frame, r value) value {
	def := f.Host.Definition(r)
	if def == nil || r.Sub() != 0 {
		return value{}
	}
	var elems []value
	for _, constant := range f.LaneConstants(def.Parent) {
		elems = append(elems, dsl.OperandValue(&constant.Ops[1], 0))
	}
	return unlessEmpty(elems)
}

func mask(_ *frame, o value) value {
	var elems []value
	if o.Kind == dsl.Operand {
		for _, lane := range o.Source().ShuffleMask() {
			elems = append(elems, integer(lane))
		}
	}
	return unlessEmpty(elems)
}

func unlessEmpty(elems []value) value {
	if len(elems) == 0 {
		return value{}
	}
	return dsl.ListValue(elems)
}

func shuffleMask(_ *frame, a []value) value {
	var lanes []int64
	for lane := range a[0].All() {
		if lane.IsNil() || lane.Int < mir.UndefinedLane {
			return value{}
		}
		lanes = append(lanes, lane.Int)
	}
	if lanes == nil {
		return value{}
	}
	return dsl.OperandValue(new(mir.ShuffleMaskOperand(lanes)), 0)
}
