package table

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Shape is a register's name without its number: v4_v5 has the stem "v" and
// two parts, and v4_lo has one part and the suffix "_lo". A name with no number
// is all stem and has no parts.
type Shape struct {
	Stem   string
	Parts  int
	Suffix string
}

// ShapeOf splits a register's name into its shape and the number of its first part.
func ShapeOf(name string) (Shape, int) {
	start := strings.IndexAny(name, "0123456789")
	if start < 0 {
		return Shape{Stem: name}, 0
	}
	rest := strings.TrimLeft(name[start:], "0123456789")
	digits := name[start : len(name)-len(rest)]
	first, err := strconv.Atoi(digits)
	if err != nil || len(digits) > 1 && digits[0] == '0' {
		return Shape{Stem: name}, 0
	}
	shape := Shape{Stem: name[:start], Parts: 1}
	for {
		after, ok := strings.CutPrefix(rest, "_"+shape.Stem+strconv.Itoa(first+shape.Parts))
		if !ok || after != "" && after[0] != '_' {
			shape.Suffix = rest
			return shape, first
		}
		shape.Parts, rest = shape.Parts+1, after
	}
}

// Name is the inverse of ShapeOf.
func (s Shape) Name(first int) string {
	if s.Parts == 0 {
		return s.Stem
	}
	parts := make([]string, s.Parts)
	for k := range parts {
		parts[k] = s.Stem + strconv.Itoa(first+k)
	}
	return strings.Join(parts, "_") + s.Suffix
}

// Run is the numbers from First to Last in steps of Stride.
type Run struct{ First, Last, Stride int }

// Set is a set of register names.
type Set map[Shape][]Run

// Has reports whether the set holds the register of a shape and number.
func (s Set) Has(shape Shape, n int) bool {
	return slices.ContainsFunc(s[shape], func(r Run) bool {
		return r.First <= n && n <= r.Last && (n-r.First)%r.Stride == 0
	})
}

// All yields the names in the set, in no fixed order.
func (s Set) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		for shape, runs := range s {
			for _, run := range runs {
				for n := run.First; n <= run.Last; n += run.Stride {
					if !yield(shape.Name(n)) {
						return
					}
				}
			}
		}
	}
}

// FormatSet writes names as words. A word is a name, or a run of names as
// stem:parts:suffix:first:last:stride.
func FormatSet(names []string) string {
	numbers := map[Shape][]int{}
	for _, name := range names {
		shape, n := ShapeOf(name)
		numbers[shape] = append(numbers[shape], n)
	}
	words := map[string]bool{}
	for shape, left := range numbers {
		slices.Sort(left)
		for left = slices.Compact(left); len(left) > 0; {
			count := min(2, len(left))
			for count < len(left) && left[count]-left[count-1] == left[1]-left[0] {
				count++
			}
			if count == 1 {
				words[shape.Name(left[0])] = true
			} else {
				words[strings.Join([]string{shape.Stem, strconv.Itoa(shape.Parts), shape.Suffix,
					strconv.Itoa(left[0]), strconv.Itoa(left[count-1]), strconv.Itoa(left[1] - left[0])}, ":")] = true
			}
			left = left[count:]
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(words)), " ")
}

// ParseSet reads a result of FormatSet.
func ParseSet(text string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(text) {
		if f := strings.Split(word, ":"); len(f) == 6 {
			shape := Shape{f[0], Number(f[1]), f[2]}
			set[shape] = append(set[shape], Run{Number(f[3]), Number(f[4]), Number(f[5])})
		} else {
			shape, n := ShapeOf(word)
			set[shape] = append(set[shape], Run{n, n, 1})
		}
	}
	return set
}

// Number reads a decimal field. An empty one is 0.
func Number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// Join writes numbers as a field.
func Join(numbers []int) string {
	words := make([]string, len(numbers))
	for k, n := range numbers {
		words[k] = strconv.Itoa(n)
	}
	return strings.Join(words, " ")
}
