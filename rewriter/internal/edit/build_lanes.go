package edit

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

var buildVectorOpcode, splatVectorOpcode = mir.Intern("G_BUILD_VECTOR"), mir.Intern("G_SPLAT_VECTOR")

// lanewise builds a constant of any type. A vector takes a scalar constant for each value that its lanes have.
func (b *builder) lanewise(line *dsl.BuildLine, constant *targets.Opcode) *transaction.Failure {
	if why := b.add(&line.Defs[0], true); why != nil {
		return why
	}
	result, given := dsl.OperandValue(&b.instr.Ops[0], 0), &line.Uses[0]
	values := []dsl.Value{{}}
	if given.Literal != nil {
		values[0] = dsl.OperandValue(given.Literal, 0)
	} else if values[0] = given.Value.Eval(b.Frame); given.Splice {
		values = values[0].Elems()
	}
	if slices.ContainsFunc(values, dsl.Value.IsNil) {
		return transaction.Failf("the operand `%s` is nil", given.Text)
	}
	llt := mir.TypeOf(b.TypeOf(result))
	lanes, vectorOpcode := max(llt.Lanes, 1), buildVectorOpcode
	if llt.Scalable {
		lanes, vectorOpcode = 1, splatVectorOpcode
	}
	if given.Splice && len(values) != lanes {
		return transaction.Failf("`%s` has %d values, but %s takes %d", given.Text, len(values), b.Format(result), lanes)
	}
	if llt.Lanes == 0 {
		b.instr.NumDefs = 1
		return b.addValue(values[0], false, false, 0)
	}
	var bank mir.Sym
	if class := b.ClassOf(result); class != nil && class.IsBank {
		bank = class.Name
	}
	llt.Lanes, llt.Scalable = 0, false
	scalars := make([]dsl.Value, len(values))
	for k, v := range values {
		if earlier := slices.IndexFunc(values[:k], v.Equal); earlier >= 0 {
			scalars[k] = scalars[earlier]
			continue
		}
		scalars[k] = dsl.RegValue(b.Fn.NewVReg(bank, llt.Sym()), 0)
		if why := b.ofValues(constant, scalars[k], v); why != nil {
			return why
		}
		b.instr.Block, b.Built = b.Block, append(b.Built, b.instr)
	}
	return b.ofValues(b.Target.Opcode(vectorOpcode), result, slices.Repeat(scalars, lanes/len(scalars))...)
}

// ofValues starts an instruction with one result and these sources.
func (b *builder) ofValues(op *targets.Opcode, result dsl.Value, sources ...dsl.Value) *transaction.Failure {
	b.begin(op)
	b.instr.NumDefs = 1
	why := b.addValue(result, true, false, 0)
	for k := 0; k < len(sources) && why == nil; k++ {
		why = b.addValue(sources[k], false, false, 0)
	}
	return why
}
