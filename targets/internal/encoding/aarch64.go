// Package encoding holds the limits of the CPU targets that concern several
// operands at once, and so are in no table.
package encoding

import (
	"fmt"

	"github.com/rewrite/rewrite/targets/internal/view"
)

// AArch64 is that target's part in targets.Subtarget.Check.
var AArch64 = view.Code{Check: checkResultsApart}

// checkResultsApart refuses an instruction that writes a register twice, such
// as a load of a pair into one, or into the base that it writes back. The CPU
// may do anything with those. Early-clobber results cover the stores.
func checkResultsApart(i view.Instr) error {
	if !i.Is("mayLoad") || i.Is("isPseudo") {
		return nil
	}
	results := i.MIR().Ops[:i.MIR().NumDefs]
	for k := range results {
		for j := range k {
			if a, b := &results[j], &results[k]; a.Same(b) || a.Reg.IsPhysical() && i.Overlap(a.Reg, b.Reg) {
				return fmt.Errorf("%s is unpredictable if it writes both %s and %s", i.MIR().Op, i.Describe(j), i.Describe(k))
			}
		}
	}
	return nil
}
