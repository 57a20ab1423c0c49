package lift

import "github.com/rewrite/rewrite/internal/mc"

// Reference is an instruction's dependence on where code lies.
type Reference struct {
	From *Instr
	// Address is what it jumps to or computes. If that rests on a relocation, which is written for
	// one distance from the instruction that read the program counter, Distance has that instead.
	Address, Distance int64
}

// References lists them in an order that inserting other instructions does not change.
func (p *Program) References() (all []Reference) {
	add := func(from *Instr, values []value) {
		for _, v := range values {
			if v.kind == address {
				all = append(all, Reference{From: from, Address: v.n})
			}
		}
	}
	for k, i := range p.Instrs {
		if add(i, p.targets(i)); i.role() != "pc" {
			continue
		}
		pc := i.register(0)
		for _, user := range p.Instrs[k+1:] {
			role := user.role()
			if role != "add" && role != "subtract" && role != "carry" {
				if user.writes(lowHalf(pc)) || len(user.Succs) == 0 {
					break
				}
			} else if !Target.Overlap(pc, user.register(1)) && !Target.Overlap(pc, user.register(2)) {
				continue
			} else if _, isRelocated := p.Object.Relocations[user.Address+mc.WordSize]; isRelocated {
				all = append(all, Reference{From: user, Distance: user.Address - i.Address})
			} else if t := (tracer{Program: p}); role != "carry" {
				add(user, t.result(user, lowHalf(user.register(0)), 0))
			}
		}
	}
	return all
}
