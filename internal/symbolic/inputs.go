package symbolic

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets/mir"
)

// The names of the variables that come from outside.
const (
	activeName     = "active"
	poisonInMemory = "poison in memory"
)

func inputName(r mir.Reg, lane int) string     { return fmt.Sprint("$", r.Name(), " ", lane) }
func poisonName(r mir.Reg, element int) string { return fmt.Sprint("poison $", r.Name(), " ", element) }
func resultName(event uint64, k, lane int) string {
	return fmt.Sprint("result ", event, k, lane)
}

// Inputs gives those of a model to the executor.
func (p *Path) Inputs(model smt.Model) execute.Given {
	b, original := p.problem.Builder, p.problem.Pair.Versions[0]
	part := func(n *big.Int, at int) uint64 { return b.Const(new(big.Int).Rsh(n, uint(at)), 64).Value().Uint64() }
	isSet := func(name string) bool { return model.Value(b.Var(name, 1)).Sign() != 0 }
	type cell struct {
		memory
		address uint64
	}
	contents := map[cell]uint64{}
	for _, e := range model.Applied {
		if of, ok := p.memories[e.Name]; ok {
			contents[cell{of, model.Value(e.Args[0]).Uint64()}] = model.Value(e).Uint64()
		}
	}
	given := execute.Given{Active: 1}
	if original.Lanes > 1 {
		given.Active = model.Value(b.Var(activeName, original.Lanes)).Uint64()
	}
	given.Register = func(r mir.Reg, at, lane int) (v formula.Value) {
		k := slices.IndexFunc(original.Inputs, func(in program.Source) bool { return in.Reg == r })
		if k < 0 {
			return v
		}
		in := &original.Inputs[k]
		v.Bits = part(model.Value(b.Var(inputName(r, lane), in.Bits)), at)
		for bit := range min(in.Bits-at, 64) {
			if isSet(poisonName(r, (at+bit)/in.ElementBits())) {
				v.Poison |= 1 << bit
			}
		}
		return v
	}
	given.Memory = func(space, address, epoch uint64) (v formula.Value) {
		for k := range uint64(4) {
			v.Bits |= contents[cell{memory{space, epoch, false}, address + k}] << (8 * k)
			if isSet(poisonInMemory) {
				v.Poison |= 255 * contents[cell{memory{space, epoch, true}, address + k}] << (8 * k)
			}
		}
		return v
	}
	given.Result = func(event uint64, k, at, lane int) formula.Value {
		v := p.results[resultName(event, k, lane)]
		if v == nil { // the lanes share it
			v = p.results[resultName(event, k, 0)]
		}
		return formula.Value{Bits: part(model.Value(v), at)}
	}
	return given
}
