package i1

import (
	"math/rand/v2"
	"slices"
)

// graph is a control-flow graph in which block 0, and only that, has no
// predecessor and reaches all others.
type graph struct {
	succs, preds [][]int
	dominators   [][]int // of each block, itself included
}

// randomGraph strews branches over a tree of blocks. Backward ones make nested
// loops, loops that share a header, endless loops and irreducible cycles; blocks
// left without a successor are exits.
func randomGraph(random *rand.Rand) graph {
	count := 3 + random.IntN(10)
	g := graph{succs: make([][]int, count), preds: make([][]int, count)}
	connect := func(from, to int) bool {
		free := len(g.succs[from]) < 2 && !slices.Contains(g.succs[from], to)
		if free {
			g.succs[from], g.preds[to] = append(g.succs[from], to), append(g.preds[to], from)
		}
		return free
	}
	for b := 1; b < count; b++ {
		if random.IntN(4) > 0 || !connect(random.IntN(b), b) {
			connect(b-1, b)
		}
	}
	for b := range count - 1 {
		if len(g.succs[b]) == 0 && random.IntN(4) > 0 || random.IntN(3) == 0 {
			connect(b, min(b+1+random.IntN(4), count-1))
		}
	}
	for range random.IntN(5) {
		from := 1 + random.IntN(count-2)
		if random.IntN(20) == 0 {
			from = count - 1
		}
		connect(from, max(from-random.IntN(5), 1))
	}
	for _, succs := range g.succs {
		random.Shuffle(len(succs), func(i, j int) { succs[i], succs[j] = succs[j], succs[i] })
	}
	g.dominators = make([][]int, count)
	for d := range count {
		reached := make([]bool, count)
		g.visit(0, d, reached)
		for b := range count {
			if !reached[b] {
				g.dominators[b] = append(g.dominators[b], d)
			}
		}
	}
	return g
}

func (g graph) visit(b, avoid int, reached []bool) {
	if b != avoid && !reached[b] {
		reached[b] = true
		for _, s := range g.succs[b] {
			g.visit(s, avoid, reached)
		}
	}
}

// booleans hands out the names of a function's booleans. Blocks are filled in
// order, which puts dominators first.
type booleans struct {
	graph
	random  *rand.Rand
	defined [][]string
}

func newBooleans(random *rand.Rand) *booleans {
	g := randomGraph(random)
	return &booleans{g, random, make([][]string, len(g.succs))}
}

// available returns a boolean that is available at the current end of b, more often a near one.
func (v *booleans) available(b int) string {
	var all []string
	for _, d := range v.dominators[b] {
		all = append(all, v.defined[d]...)
	}
	return all[max(v.random.IntN(len(all)), v.random.IntN(len(all)))]
}

func (v *booleans) oneOf(choices ...string) string { return choices[v.random.IntN(len(choices))] }
