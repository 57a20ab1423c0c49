package builtin

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/bitflow"
	"github.com/rewrite/rewrite/targets/mir"
)

func bits() []*dsl.Function {
	reg := []dsl.Param{param("r", dsl.Reg)}
	known := func(name, doc string, pick func(bitflow.Bits) int64) *dsl.Function {
		return function(name, reg, dsl.Int, global, doc, func(f *frame, a []value) value {
			return integer(pick(host(f).KnownBits(operandOf(a[0]))))
		})
	}
	return []*dsl.Function{
		known("knownZeros", "The bits that are [sure to be](bits.md) 0, as a mask within the register's width.", func(b bitflow.Bits) int64 { return int64(b.Zeros) }),
		known("knownOnes", "The bits that are sure to be 1.", func(b bitflow.Bits) int64 { return int64(b.Ones) }),
		known("signBits", "How many top bits are sure to equal the sign, itself included.", func(b bitflow.Bits) int64 { return int64(b.Sign) }),
		function("demandedBits", reg, dsl.Int, global, "The bits that some reader needs. The others may change without any effect.",
			func(f *frame, a []value) value { return integer(int64(host(f).DemandedBits(operandOf(a[0])))) }),
	}
}

func operandOf(r value) *mir.Operand {
	o := &mir.Operand{Kind: mir.Register, Reg: r.Reg(), Sub: r.Sub()}
	if source := r.Source(); source != nil && source.IsUse() {
		o.Flags = source.Flags & mir.Undef
	}
	return o
}
