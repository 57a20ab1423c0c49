package transaction

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// obligationKind says what an obligation demands.
type obligationKind uint8

// These are met when a case ends.
const (
	Encodable obligationKind = iota // instr, which was changed, is well formed
	Placed                          // so is instr, which is new, and it may stand where it does
	Clobbers                        // what def overwrites is dead at the place
)

// These are met when the rule ends.
const (
	Drops  obligationKind = iota + Clobbers + 1 // what the removed def wrote is dead at the place, or written anew
	Goes                                        // nothing but values is lost with instr
	Moves                                       // instr, which was built again, is removed
	Steers                                      // the edges follow the branches of the block where instr came, went or changed
	Calls                                       // instr, a new call, takes the place of an old one
	Unused                                      // instr goes if nothing reads it
)

// Obligation is a check that waits for the end state.
type Obligation struct {
	Kind      obligationKind
	Waived    dsl.Safety
	Preserved bool
	Instr     *mir.Instr
	Def       *mir.Operand
	Heir      *mir.Operand // what defines the value of def from now on, if that is known
	Place     dsl.Value
	Exits     *Exits // of the block, before instr changed them
}

// Exits are the ways in which the instructions of a block leave it.
type Exits struct {
	Block                    *mir.Block
	To                       []*mir.Block // those that they name
	Indirect, Returns, Stops bool
	Preserved                []mir.Reg // by the case that changes them
}

// Oblige returns an obligation under the waivers of the running cases.
func (t *Transaction) Oblige(kind obligationKind, i *mir.Instr, def *mir.Operand) Obligation {
	o := Obligation{Kind: kind, Waived: t.Waived, Instr: i, Def: def}
	o.Preserved = def != nil && t.Preserves(def.Reg)
	return o
}

// Preserves reports whether a running case vouches for the value in r.
func (t *Transaction) Preserves(r mir.Reg) bool {
	return slices.ContainsFunc(t.Preserved, func(kept mir.Reg) bool { return t.Overlap(kept, r) })
}
