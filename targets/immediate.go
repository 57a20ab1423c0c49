package targets

import (
	"github.com/rewrite/rewrite/targets/internal/table"
	"github.com/rewrite/rewrite/targets/mir"
)

// valueSet holds the values that an immediate can take.
type valueSet struct {
	usual   table.Values
	feature string // with which the values are special instead; or ""
	special table.Values
}

func (t *Target) valueSet(name string) *valueSet {
	return t.valueSets.get(name, func() *valueSet {
		record := t.table.Find("values", name)
		return &valueSet{table.ParseValues(record.Field(0)), record.Field(1), table.ParseValues(record.Field(2))}
	})
}

// values returns those that an operand can take, or nil for any.
func (s *Subtarget) values(info *OperandInfo) table.Values {
	switch set := info.values; {
	case set == nil:
		return nil
	case set.feature != "" && s.Has(set.feature):
		return set.special
	default:
		return set.usual
	}
}

// DescribeImmediates says which integers an explicit operand can take, as in
// "from 0 to 4095". It is "" if the target states no limit.
func (s *Subtarget) DescribeImmediates(op *Opcode, index int) string {
	if index < 0 || index >= len(op.Operands) {
		return ""
	}
	return s.values(&op.Operands[index]).String()
}

// checkValue holds an integer to the values that its field encodes. A symbol
// may stand for any of them.
func (v *instrView) checkValue(k int) error {
	o, info := &v.instr.Ops[k], &v.opcode.Operands[k]
	values := v.values(info)
	takesRegister := info.slot.HasClass || info.Kind == RegisterOrImmediate
	if values != nil && (o.IsInt() && !values.Has(o.Imm) || o.Kind == mir.Float || o.Kind == mir.Register && !takesRegister) {
		if ignores := v.Target.code.Ignores; ignores == nil || !ignores(v, k) {
			return v.mustBe(k, values.String())
		}
	}
	return nil
}
