package smt

import (
	"math"
	"testing"
)

func TestAnFMAByZeroOrOneKeepsItsValue(t *testing.T) {
	negativeZero := math.Copysign(0, -1)
	edges := []float64{0, negativeZero, 1.5, -1.5, math.SmallestNonzeroFloat64, -math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, factor := range []float64{0, negativeZero, 1, -1} {
		b := NewBuilder()
		x, y := b.Var("x", 64), b.Var("y", 64)
		fma := b.Float(FloatFMA, 64, x, b.FloatOf(factor, 64), y)
		for _, first := range edges {
			for _, addend := range edges {
				got := b.Substitute(fma, map[*Expr]*Expr{x: b.FloatOf(first, 64), y: b.FloatOf(addend, 64)}).float()
				want := math.FMA(first, factor, addend)
				if math.Float64bits(got) != math.Float64bits(want) && (!math.IsNaN(got) || !math.IsNaN(want)) {
					t.Errorf("fma(%v, %v, %v) is %v, want %v", first, factor, addend, got, want)
				}
			}
		}
	}
}
