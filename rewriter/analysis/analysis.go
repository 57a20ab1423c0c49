// Package analysis answers questions about one machine function: dominance,
// loops, uniformity of branches, the values of variables in SSA form,
// liveness, and which instructions must keep their order.
//
// It names no target's opcode. Each analysis is computed on first use and then
// kept, until an edit changes the control-flow graph. Every graph is
// allowed: several exits, endless loops, unreachable blocks and irreducible
// cycles. Nothing recurses on the graph's depth.
package analysis

import (
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Function holds the analyses of one function. It is for one goroutine.
type Function struct {
	f      *mir.Function
	target *targets.Target
	module *mir.Module // may be nil
	triple string

	// Each of these is nil until the method of the same topic is first called.
	graph     *flowGraph
	dom, post *tree
	earlier   *earlierDominators
	natural   *naturalLoops
	ahead     *regionsAhead
	behind    *regionsBehind
	parting   []int32
	live      map[livenessKey]*liveness
	following []*liveness // the values of live

	indexes          [][]*blockIndex // by block
	accesses         map[string][]mir.MemOperand
	frameFacts       *frame
	objects          *mir.Objects
	irAttributes     *mir.Attributes
	sideEntries      []bool // by block; nil if there is none
	knowsSideEntries bool

	seen, leading marks // scratch for one search at a time
}

// New returns the analyses of f, which must have been parsed. It computes nothing.
func New(f *mir.Function, t *targets.Target) *Function {
	a := &Function{f: f, target: t}
	f.Observe(a.observe)
	return a
}

// observe keeps the analyses true.
func (a *Function) observe(e mir.Event) {
	if e.Kind == mir.GraphChanged {
		a.forgetGraph(e.Block)
	}
	if e.Kind != mir.Touched {
		return
	}
	if a.indexes != nil {
		a.updateIndexes(e.Instr)
	}
	for _, l := range a.following {
		l.update(e.Instr)
	}
}

// forgetGraph drops all that depends on the edges.
func (a *Function) forgetGraph(changed *mir.Block) {
	if a.dom != nil {
		a.earlier = &earlierDominators{a.dom, a.graph.succs}
	}
	if a.earlier != nil && !a.earlier.hadEdgesOf(changed) {
		a.earlier = nil
	}
	a.graph, a.dom, a.post, a.natural, a.ahead, a.behind, a.parting = nil, nil, nil, nil, nil, nil, nil
	a.live, a.following = nil, nil
	if a.hasSideEntries() { // what a call reads depends on its landing pad
		a.indexes = nil
	}
}

// block returns the block of a node, or nil for a virtual root and for none.
func (a *Function) block(n node) *mir.Block {
	if n == none || int(n) == len(a.f.Blocks) {
		return nil
	}
	return a.f.Blocks[n]
}

// node is the inverse of block: nil gives the virtual root.
func (a *Function) node(b *mir.Block) node {
	if b == nil {
		return node(len(a.f.Blocks))
	}
	return node(b.Index)
}
