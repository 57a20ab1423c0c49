package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// scope is what a shape has of the things that are chosen.
type scope struct {
	widths          []int
	others, classes []string
}

// Scope words what some shapes take in.
func Scope(recipes []Recipe) string {
	var all scope
	var cpus []*CPU
	for _, r := range recipes {
		all = scope{append(all.widths, r.scope.widths...), append(all.others, r.scope.others...), append(all.classes, r.scope.classes...)}
		if !slices.Contains(cpus, r.CPU) {
			cpus = append(cpus, r.CPU)
		}
	}
	var parts []string
	if widths := sorted(all.widths); len(widths) > 0 {
		parts = append(parts, "at "+ranges(widths)+" bits")
	}
	if others := sorted(all.others); len(others) > 0 {
		parts = append(parts, "on "+strings.Join(others, " and "))
	}
	if classes := sorted(all.classes); len(classes) > 0 {
		parts = append(parts, "in "+strings.Join(classes, ", "))
	}
	if len(cpus) > 1 {
		parts = append(parts, fmt.Sprintf("on %d kinds of CPU", len(cpus)))
	} else if len(cpus) == 1 && cpus[0].CPU != "" {
		parts = append(parts, "on CPUs like "+cpus[0].CPU)
	}
	return strings.Join(parts, "; ")
}

func sorted[T cmp.Ordered](list []T) []T { return slices.Compact(slices.Sorted(slices.Values(list))) }

func ranges(numbers []int) string {
	var words []string
	for from := 0; from < len(numbers); {
		to := from
		for to+1 < len(numbers) && numbers[to+1] == numbers[to]+1 {
			to++
		}
		if to-from < 2 {
			words, from = append(words, fmt.Sprint(numbers[from])), from+1
		} else {
			words, from = append(words, fmt.Sprint(numbers[from], " to ", numbers[to])), to+1
		}
	}
	return strings.Join(words, ", ")
}
