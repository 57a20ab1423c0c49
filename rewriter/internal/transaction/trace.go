package transaction

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/targets/mir"
)

var useClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(%[\w.]+):\w+(\([^()]*\))?(,|$| )`) })

// withoutUseClasses drops the class and type that the printer gives a use whose definition has gone.
func withoutUseClasses(line string) string {
	uses := max(0, strings.Index(line, " = "))
	return line[:uses] + useClass().ReplaceAllString(line[uses:], "$1$3")
}

// Changes lists the instructions that went, and then those that came. An edited one is in both.
func (t *Transaction) Changes() []string {
	var went, came []string
	before := map[*mir.Instr]*mir.Instr{} // nil for a new instruction
	var touched []*mir.Instr
	edits := t.Fn.Edits()
	for _, e := range edits {
		if _, seen := before[e.Instr]; e.Instr != nil && e.Kind != mir.Rebundled && !seen {
			touched, before[e.Instr] = append(touched, e.Instr), nil
			if e.Kind != mir.Inserted {
				old := *e.Instr
				old.Ops = append([]mir.Operand(nil), old.Ops...)
				before[e.Instr] = &old
			}
		}
	}
	for at := len(edits) - 1; at >= 0; at-- {
		e := edits[at]
		if e.Kind == mir.Retyped {
			reg := t.Fn.VRegs[e.Reg]
			came = append(came, fmt.Sprintf("+ ; %s is now %s %s", t.RegName(e.Reg), reg.Class, reg.Type))
		} else if old := before[e.Instr]; e.Kind == mir.OperandSet && old != nil {
			for k := range old.Ops {
				if &e.Instr.Ops[k] == e.Operand {
					old.Ops[k] = e.Old
				}
			}
		}
	}
	for _, i := range touched {
		if before[i] != nil {
			went = append(went, "- "+withoutUseClasses(t.Fn.InstrString(before[i])))
		}
		if !i.Removed {
			came = append(came, "+ "+t.Fn.InstrString(i))
		}
	}
	came = append(came, blockChanges(edits)...)
	for _, change := range t.factChanges {
		came = append(came, fmt.Sprintf("+ ; %s(%s) = %s", change.fact.Name, t.RegName(change.reg), t.Format(t.facts[change.fact][change.reg])))
	}
	return append(went, came...)
}

// blockChanges describes each block whose edges the edits have changed.
func blockChanges(edits []mir.Edit) (lines []string) {
	for _, e := range edits {
		if e.Kind != mir.EdgesSet {
			continue
		}
		line := fmt.Sprintf("- ; bb.%d", e.Block.Number)
		if !e.Block.Removed {
			line = fmt.Sprintf("+ ; the successors of bb.%d are now:", e.Block.Number)
			for _, succ := range e.Block.Succs {
				line += fmt.Sprintf(" bb.%d", succ.Number)
			}
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
