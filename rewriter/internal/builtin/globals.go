package builtin

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// globalSpelling matches the canonical text of a global's address: all before the offset, its sign and its digits.
var globalSpelling = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:target-flags\([^)]*\) )?@.*?)(?: ([+-]) (\d+))?$`)
})

// splitGlobal parts an operand such as "@table + 4" into its symbol, with any target flags, and its offset.
func splitGlobal(o value) (symbol string, offset int64, ok bool) {
	if o.Kind != dsl.Operand {
		return "", 0, false
	}
	parts := globalSpelling().FindStringSubmatch(o.Source().Text)
	if parts == nil {
		return "", 0, false
	}
	offset, _ = strconv.ParseInt(parts[2]+parts[3], 10, 64) // 0 if there is none
	return parts[1], offset, true
}

func isGlobal(o value) bool {
	_, _, ok := splitGlobal(o)
	return ok
}

func addOffset(_ *frame, a []value) value {
	spelling, offset, ok := splitGlobal(a[0])
	if !ok {
		return value{}
	}
	if offset += a[1].Int; offset > 0 {
		spelling += fmt.Sprintf(" + %d", offset)
	} else if offset < 0 {
		spelling += fmt.Sprintf(" - %d", uint64(-offset))
	}
	return dsl.OperandValue(&mir.Operand{Kind: mir.Other, Text: spelling}, 0)
}
