package analysis

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rewrite/rewrite/targets/mir"
)

func TestAnswersFollowEditsOfTheGraph(t *testing.T) {
	forRandomGraphs(t, func(t *testing.T, a *Function, random *rand.Rand) {
		f := a.f
		pick := func() *mir.Block { return f.Blocks[random.IntN(len(f.Blocks))] }
		for range 8 {
			switch b, to := pick(), pick(); {
			case random.IntN(5) == 0:
				f.Rollback(random.IntN(len(f.Edits()) + 1))
			case random.IntN(4) == 0 && !slices.Contains(b.Succs, to):
				f.SetSuccs(b, append(slices.Clip(b.Succs), to))
			default:
				f.SetSuccs(b, b.Succs[:random.IntN(len(b.Succs)+1)])
			}
			fresh := &Function{f: f, target: a.target}
			for range 3 {
				x, y := pick(), pick()
				if a.Dominates(x, y) != fresh.Dominates(x, y) || a.PostDominates(x, y) != fresh.PostDominates(x, y) {
					t.Errorf("the answer for bb.%d and bb.%d is out of date", x.Number, y.Number)
				}
				if slices.Contains(x.Succs, y) != slices.Contains(y.Preds, x) {
					t.Errorf("bb.%d and bb.%d disagree on their edge", x.Number, y.Number)
				}
			}
		}
	})
}
