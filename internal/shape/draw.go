package shape

import (
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/smt"
)

// draws is how often constants are drawn in search of some that meet the guards.
const draws = 24

var floatLiteral = regexp.MustCompile(`-?\b\d+\.\d+(?:[eE][-+]?\d+)?`)

// assignment gives the variables of a shape their values. One that it lacks is 0.
type assignment map[*smt.Expr]*smt.Expr

func (s *Shape) model(a assignment) Model {
	return func(v *smt.Expr) *smt.Expr {
		if a[v] == nil {
			return s.Int(0, v.Width)
		}
		return a[v]
	}
}

// Draw gives constants for some instances, with no solver: some that the guards may
// allow, and for each constant the last value that they allow on the way to one that they do not.
func (s *Shape) Draw(random *rand.Rand, number func(bits int) int64) (models []Model) {
	given := s.And(s.Given...)
	variables := smt.Variables(append(s.Open(), given)...)
	allows := func(a assignment) bool { return !s.Substitute(given, maps.Clone(a)).IsZero() }
	named := floatLiteral.FindAllString(s.reading.Text, -1)
	draw := func(v *smt.Expr) *smt.Expr {
		isConstant := strings.Contains(v.Name, "constant")
		switch mayBeFloat := isConstant && formula.FractionBits(v.Width) > 0; {
		case mayBeFloat && len(named) > 0 && random.IntN(2) == 0:
			f, _ := strconv.ParseFloat(named[random.IntN(len(named))], 64) // one that is too large becomes infinity
			return s.FloatOf(f, v.Width)
		case mayBeFloat && random.IntN(4) == 0:
			floats := []float64{0, 1, 2, 0.5, 3, math.Inf(1), 1e-40}
			return s.FloatOf(floats[random.IntN(len(floats))]*float64(1-2*random.IntN(2)), v.Width)
		case isConstant || v.Width > 8 && !strings.Contains(v.Name, "flags"):
			return s.Int(number(v.Width), v.Width)
		case random.IntN(2) == 0:
			return s.Int(0, v.Width)
		}
		return s.Int(random.Int64(), v.Width)
	}
	var good assignment
	for try := 0; try < draws && good == nil; try++ {
		a := assignment{}
		for _, v := range variables {
			if a[v] = draw(v); strings.Contains(v.Name, "uses") {
				a[v] = s.Int(int64(try%4/3), v.Width)
			}
		}
		if allows(a) {
			good = a
		}
	}
	if good == nil {
		return nil
	}
	models = append(models, s.model(good))
	for _, v := range smt.Variables(given) {
		with := func(n *big.Int) assignment {
			a := maps.Clone(good)
			a[v] = s.Const(n, v.Width)
			return a
		}
		for _, sign := range []int64{1, -1} {
			inside, outside := good[v].Value(), new(big.Int).Lsh(big.NewInt(sign), uint(max(v.Width-2, 0)))
			if outside.Add(outside, inside); !strings.Contains(v.Name, "constant") || allows(with(outside)) {
				continue
			}
			for new(big.Int).Sub(outside, inside).BitLen() > 1 {
				middle := new(big.Int).Add(inside, outside)
				if middle.Rsh(middle, 1); allows(with(middle)) {
					inside = middle
				} else {
					outside = middle
				}
			}
			models = append(models, s.model(with(inside)))
		}
	}
	return models
}
