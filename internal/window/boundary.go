package window

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/targets/mir"
)

// sources gives lines that define each virtual register which the cut reads but does not define.
func (c *cutter) sources(cuts [2][]*mir.Instr) (text string) {
	seen := map[string]bool{}
	var results []string
	for v, f := range c.functions {
		defined := map[mir.Reg]bool{}
		for _, i := range cuts[v] {
			for _, o := range i.Ops {
				if o.Kind != mir.Register || !o.Reg.IsVirtual() || o.IsDef() && o.Sub == 0 || defined[o.Reg] || seen[f.VRegs[o.Reg].Name] {
					continue
				}
				r := f.VRegs[o.Reg]
				if seen[r.Name] = true; r.Type != 0 {
					bank := "_"
					if r.Class != 0 {
						bank = r.Class.String()
					}
					text += fmt.Sprintf("  %%%s:%s(%s) = COPY $in%d\n", r.Name, bank, r.Type, len(seen))
				} else {
					results = append(results, fmt.Sprintf("implicit-def %%%s:%s", r.Name, r.Class))
				}
			}
			for _, o := range i.Ops {
				defined[o.Reg] = defined[o.Reg] || o.IsDef()
			}
		}
	}
	if results != nil {
		text += "  FAKE_USE " + strings.Join(results, ", ") + "\n"
	}
	return text
}

// results gives a line that reads all that the cut writes and other code may read.
func (c *cutter) results(cuts [2][]*mir.Instr) string {
	var seen []string
	after := c.functions[1]
	for v, f := range c.functions {
		for _, i := range cuts[v] {
			for _, o := range i.Ops {
				text := "implicit " + f.OperandString(&mir.Operand{Kind: mir.Register, Reg: o.Reg})
				if !o.IsDef() || slices.Contains(seen, text) {
					continue
				} else if o.Reg.IsPhysical() && c.isLive(o.Reg, cuts[1]) || o.Reg.IsVirtual() && isRead(after, f.VRegs[o.Reg].Name, cuts[1]) {
					seen = append(seen, text)
				}
			}
		}
	}
	return "  FAKE_USE " + strings.Join(seen, ", ") + "\n"
}

// isRead reports whether a virtual register may be read outside the cut.
func isRead(f *mir.Function, name string, cut []*mir.Instr) bool {
	r := slices.IndexFunc(f.VRegs, func(v mir.VReg) bool { return v.Name == name })
	if r <= 0 {
		return false
	}
	for use := range f.Uses(mir.Reg(r)) {
		if !use.Parent.Debug && (!f.IsSSA() || !slices.Contains(cut, use.Parent)) {
			return true
		}
	}
	return false
}

// isLive reports whether code after a changed block's part of the cut may read a physical register.
func (c *cutter) isLive(r mir.Reg, cut []*mir.Instr) bool {
	target, f := c.Semantics.Target, c.functions[1]
	return slices.ContainsFunc(c.ChangedBlocks, func(at int) bool {
		b := f.Blocks[at]
		all := code(b)
		rest := all
		for k, i := range all {
			if slices.Contains(cut, i) && (!c.isFree(i) || slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && c.Overlap(o.Reg, r) })) {
				rest = all[k+1:]
			}
		}
		for _, i := range rest {
			if slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsUse() && c.Overlap(o.Reg, r) }) {
				return true
			} else if slices.ContainsFunc(i.Ops, func(o mir.Operand) bool {
				return o.IsDef() && o.Reg.IsPhysical() && (o.Reg == r || target.Covers(o.Reg, r))
			}) && len(rest) < len(all) {
				return false
			}
		}
		tracked, _ := f.Property("tracksRegLiveness")
		return !tracked || target.Reserved(r) || len(b.Succs) == 0 && f.NoVRegs() || slices.ContainsFunc(b.Succs, func(next *mir.Block) bool {
			return slices.ContainsFunc(next.LiveIns, func(in mir.Reg) bool { return c.Overlap(in, r) })
		})
	})
}
