package code

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/bitflow"
	"github.com/rewrite/rewrite/targets/mir"
)

// question is a kind of question about bits.
type question uint8

const (
	whatIsKnown question = iota + 1
	whatIsDemanded
)

// bitAnalyses are those of one function, each nil until it is needed.
type bitAnalyses struct {
	full, acyclic *bitflow.Analysis
	asked         question // first in the current attempt
}

// BeginAttempt says that nothing more will rest on the answers so far.
func (c *Code) BeginAttempt() { c.bits.asked = 0 }

// KnownBits tells what is sure of a register's bits.
func (c *Code) KnownBits(o *mir.Operand) bitflow.Bits {
	return orFault(c.bitAnalysis(whatIsKnown).Known(o))
}

// DemandedBits gives the bits of a register that some reader needs.
func (c *Code) DemandedBits(o *mir.Operand) uint64 {
	return orFault(c.bitAnalysis(whatIsDemanded).Demanded(o))
}

// bitAnalysis returns the analysis to ask. Round a loop, what is known may rest on bits that are not demanded.
// So only the kind of question that an attempt asks first is answered through loops.
func (c *Code) bitAnalysis(q question) *bitflow.Analysis {
	if c.model == nil {
		c.model = orFault(bitflow.NewModel(orFault(c.Semantics.Of(c.Target)), c.Subtarget))
	}
	b := &c.bits
	if b.asked != 0 && b.asked != q {
		if b.acyclic == nil {
			b.acyclic = c.model.AnalyseAcyclic(c.Fn)
		}
		return b.acyclic
	}
	if b.asked = q; b.full == nil {
		b.full = c.model.Analyse(c.Fn)
	}
	return b.full
}

func orFault[T any](result T, err error) T {
	if err != nil {
		dsl.Faultf("%v", err)
	}
	return result
}
