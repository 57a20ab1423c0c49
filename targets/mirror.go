package targets

import (
	"github.com/rewrite/rewrite/targets/internal/table"
	"github.com/rewrite/rewrite/targets/mir"
)

// Mirror says how an opcode computes the same with two operands swapped and its condition
// changed, as a select does with the opposite condition. An opcode that has one does not commute.
type Mirror struct {
	Order     []uint8 // operand k of the mirrored form is operand Order[k] as written
	Condition int     // the index of the condition, or -1 if there is none

	conditions [][2]mir.Operand // as written, and mirrored
}

// Mirror returns how the opcode is mirrored, or nil.
func (o *Opcode) Mirror() *Mirror { return o.mirror }

// Fits reports whether i, which has the opcode, has a mirrored form. Not every condition has a counterpart.
func (m *Mirror) Fits(i *mir.Instr) bool {
	return int(i.NumExplicit) == len(m.Order) && (m.Condition < 0 || m.ConditionOf(i) != nil)
}

// ConditionOf returns the condition of i's mirrored form, or nil. It belongs to no instruction, and must not be changed.
func (m *Mirror) ConditionOf(i *mir.Instr) *mir.Operand {
	for k := range m.conditions {
		if pair := &m.conditions[k]; pair[0].Same(&i.Ops[m.Condition]) {
			return &pair[1]
		}
	}
	return nil
}

func (t *Target) decodeMirror(words []string) *Mirror {
	if len(words) == 0 {
		return nil
	}
	record := t.table.Find("mirror", words[0])
	m := &Mirror{Order: decodeOrder(words[1:]), Condition: table.Number(record.Field(0))}
	for written, mirrored := range record.Pairs(1) {
		from, _ := mir.ParseOperand(written)
		to, _ := mir.ParseOperand(mirrored)
		m.conditions = append(m.conditions, [2]mir.Operand{from, to})
	}
	return m
}

func decodeOrder(words []string) (order []uint8) {
	for _, word := range words {
		order = append(order, uint8(table.Number(word)))
	}
	return order
}
