package analysis

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph/flow"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/rewrite/rewrite/targets/mir"
)

// gonumAncestors returns each block's dominators, nearest first, in the graph
// where a virtual root leads to starts. An unreached block has none.
func gonumAncestors(a *Function, starts []node, next func(*mir.Block) []*mir.Block) map[*mir.Block][]*mir.Block {
	g, root := simple.NewDirectedGraph(), simple.Node(len(a.f.Blocks))
	for _, s := range starts {
		g.SetEdge(g.NewEdge(root, simple.Node(s)))
	}
	for _, b := range a.f.Blocks {
		for _, s := range next(b) {
			if s != b {
				g.SetEdge(g.NewEdge(simple.Node(b.Index), simple.Node(s.Index)))
			}
		}
	}
	tree, ancestors := flow.Dominators(root, g), map[*mir.Block][]*mir.Block{}
	for _, b := range a.f.Blocks {
		for n := int64(b.Index); tree.DominatorOf(n) != nil; n = tree.DominatorOf(n).ID() {
			ancestors[b] = append(ancestors[b], a.f.Blocks[n])
		}
	}
	return ancestors
}

func checkTree(t *testing.T, a *Function, random *rand.Rand, ancestors map[*mir.Block][]*mir.Block,
	above func(x, y *mir.Block) bool, common func([]*mir.Block) *mir.Block) {
	for _, x := range a.f.Blocks {
		for _, y := range a.f.Blocks {
			if want := ancestors[y] == nil || slices.Contains(ancestors[y], x); above(x, y) != want {
				t.Errorf("%d above %d: want %v", x.Index, y.Index, want)
			}
		}
		blocks := append(someBlocks(a, random, random.IntN(3)), x)
		var want *mir.Block
		for _, up := range slices.Backward(ancestors[x]) {
			if !slices.ContainsFunc(blocks, func(b *mir.Block) bool { return !above(up, b) }) {
				want = up
			}
		}
		if got := common(blocks); ancestors[x] != nil && got != want {
			t.Errorf("common of %v: got, want %v", indices(blocks...), indices(got, want))
		}
	}
}

func TestDominatorsAgreeWithGonum(t *testing.T) {
	forRandomGraphs(t, func(t *testing.T, a *Function, random *rand.Rand) {
		ancestors := gonumAncestors(a, []node{0}, func(b *mir.Block) []*mir.Block { return b.Succs })
		checkTree(t, a, random, ancestors, a.Dominates, a.CommonDominator)
	})
}

func TestPostDominatorsAgreeWithGonum(t *testing.T) {
	forRandomGraphs(t, func(t *testing.T, a *Function, random *rand.Rand) {
		exits := a.flow().exits()
		ancestors := gonumAncestors(a, exits, func(b *mir.Block) []*mir.Block { return b.Preds })
		if len(ancestors) != len(a.f.Blocks) {
			t.Errorf("some block leads to none of the exits %v", exits)
		}
		for _, x := range exits {
			for _, y := range exits {
				if x != y && slowReach(a.block(x), nil)[a.block(y)] {
					t.Errorf("the exit %d leads to the exit %d", x, y)
				}
			}
		}
		checkTree(t, a, random, ancestors, a.PostDominates, a.CommonPostDominator)
	})
}

func TestAnEndlessLoopEndsAtItsFurthestBlock(t *testing.T) {
	a := newFunction([]int{1}, []int{2, 3}, []int{1}, []int{1})
	if got := a.flow().exits(); !slices.Equal(got, []node{2}) {
		t.Errorf("exits %v", got)
	}
}

func TestDomOrderFollowsTheFirstSuccessor(t *testing.T) {
	a := newFunction([]int{2, 1}, []int{3}, []int{3}, nil, []int{3})
	order := slices.SortedFunc(slices.Values(a.f.Blocks), func(x, y *mir.Block) int { return a.DomOrder(x) - a.DomOrder(y) })
	if got := indices(order...); !slices.Equal(got, []int{0, 2, 3, 1, 4}) {
		t.Errorf("order %v", got)
	}
}

func TestNaturalLoopsAgreeWithTheirDefinition(t *testing.T) {
	forRandomGraphs(t, func(t *testing.T, a *Function, _ *rand.Rand) {
		reachable := slowReach(a.f.Blocks[0], nil)
		for _, b := range a.f.Blocks {
			depth, innermost := 0, (*mir.Block)(nil)
			for _, header := range a.f.Blocks {
				holds := func(latch *mir.Block) bool {
					return reachable[latch] && a.Dominates(header, latch) && (b == header || latch != header && slowReach(b, header)[latch])
				}
				if reachable[b] && slices.ContainsFunc(header.Preds, holds) {
					if depth++; innermost == nil || a.Dominates(innermost, header) {
						innermost = header
					}
				}
			}
			if a.LoopDepth(b) != depth || a.LoopHeader(b) != innermost {
				t.Errorf("block %d: depth %d, want %d; header got, want %v", b.Index, a.LoopDepth(b), depth, indices(a.LoopHeader(b), innermost))
			}
		}
	})
}
