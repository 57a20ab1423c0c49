// Package compare reduces MIR to what a rule's test compares: instructions up to
// the names of virtual registers and the killed and dead flags.
package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Canonical returns the lines of every function in a MIR file, with registers numbered as they first appear.
func Canonical(name, text string, target *targets.Target) (lines []string, _ error) {
	for document, err := range mir.NewReader(name, strings.NewReader(text)).Functions() {
		if err != nil {
			return nil, err
		}
		fn, err := document.Function()
		if err == nil {
			err = fn.Parse(target)
		}
		if err != nil {
			return nil, err
		}
		lines = append(lines, function(fn)...)
	}
	return lines, nil
}

func function(fn *mir.Function) (lines []string) {
	named := map[mir.Reg]bool{}
	for _, b := range fn.Blocks {
		lines = append(lines, fmt.Sprintf("bb.%d:", b.Number))
		for i := b.First; i != nil; i = i.Next {
			plain := mir.Instr{Op: i.Op, Flags: i.Flags, NumDefs: i.NumDefs, NumExplicit: i.NumExplicit, DebugLoc: i.DebugLoc, Mem: i.Mem, Ops: slices.Clone(i.Ops)}
			for k := range plain.Ops {
				o := &plain.Ops[k]
				if o.Kind != mir.Other && o.Kind != mir.RegMask {
					o.Text, o.Flags = "", o.Flags&^(mir.Killed|mir.Dead)
				}
				if o.Kind == mir.Register && o.Reg.IsVirtual() && !named[o.Reg] {
					fn.VRegs[o.Reg].Name = fmt.Sprint(len(named))
					named[o.Reg] = true
				}
			}
			indent := "  "
			if i.Bundled {
				indent = "    "
			}
			lines = append(lines, indent+fn.InstrString(&plain))
		}
	}
	return lines
}

// FalseFlags describes each killed or dead flag on a register that is still read.
func FalseFlags(fn *mir.Function, target *targets.Target, a *analysis.Function) (faults []string) {
	for i := range fn.Instrs() {
		for k := range i.Ops {
			o := &i.Ops[k]
			ends := o.Kind == mir.Register && (o.Flags&mir.Dead != 0 || o.Flags&mir.Killed != 0 && !a.Writes(i, o.Reg))
			if !ends || o.Reg == mir.NoReg || target.Reserved(o.Reg) {
				continue
			}
			for later := i.Next; later != nil; later = later.Next {
				if a.Reads(later, o.Reg) && !later.Bundled {
					faults = append(faults, fmt.Sprintf("%s is marked killed or dead in `%s`, but `%s` reads it", fn.OperandString(o), fn.InstrString(i), fn.InstrString(later)))
				}
				if a.Writes(later, o.Reg) {
					break
				}
			}
		}
	}
	return faults
}
