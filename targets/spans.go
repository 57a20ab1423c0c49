package targets

// Span is the integers from First to Last, in steps of Step.
type Span struct{ First, Last, Step int64 }

// Immediates lists the integers that an explicit operand can take. It is nil if the target states no limit.
func (s *Subtarget) Immediates(op *Opcode, index int) (spans []Span) {
	if index >= 0 && index < len(op.Operands) {
		for _, span := range s.values(&op.Operands[index]) {
			spans = append(spans, Span(span))
		}
	}
	return spans
}
