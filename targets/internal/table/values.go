package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Span is the integers from First to Last in steps of Step.
type Span struct{ First, Last, Step int64 }

// Values is a set of integers. As a field, each span is a word: "first",
// "first:last" or "first:last:step".
type Values []Span

// ParseValues reads a result of Field.
func ParseValues(field string) (values Values) {
	for word := range strings.FieldsSeq(field) {
		var numbers []int64
		for part := range strings.SplitSeq(word, ":") {
			n, _ := strconv.ParseInt(part, 10, 64)
			numbers = append(numbers, n)
		}
		span := Span{numbers[0], numbers[min(1, len(numbers)-1)], 1}
		if len(numbers) > 2 {
			span.Step = numbers[2]
		}
		values = append(values, span)
	}
	return values
}

// Has reports whether n is in the set.
func (v Values) Has(n int64) bool {
	return slices.ContainsFunc(v, func(s Span) bool { return s.First <= n && n <= s.Last && uint64(n-s.First)%uint64(s.Step) == 0 })
}

// Field writes the set as a field.
func (v Values) Field() string {
	words := make([]string, len(v))
	for k, s := range v {
		switch {
		case s.First == s.Last:
			words[k] = fmt.Sprint(s.First)
		case s.Step == 1:
			words[k] = fmt.Sprintf("%d:%d", s.First, s.Last)
		default:
			words[k] = fmt.Sprintf("%d:%d:%d", s.First, s.Last, s.Step)
		}
	}
	return strings.Join(words, " ")
}

// String describes the set to follow the words "must be".
func (v Values) String() string {
	const mostListed = 8
	if len(v) > mostListed {
		return fmt.Sprintf("one of the encoded values between %d and %d", v[0].First, v[len(v)-1].Last)
	}
	var parts []string
	for _, s := range v {
		switch {
		case s.First == s.Last:
			parts = append(parts, fmt.Sprint(s.First))
		case s.Last-s.First == s.Step:
			parts = append(parts, fmt.Sprint(s.First), fmt.Sprint(s.Last))
		case s.Step == 1:
			parts = append(parts, fmt.Sprintf("from %d to %d", s.First, s.Last))
		default:
			parts = append(parts, fmt.Sprintf("from %d to %d in steps of %d", s.First, s.Last, s.Step))
		}
	}
	return strings.Join(parts, " or ")
}
