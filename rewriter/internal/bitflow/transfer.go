package bitflow

import (
	"slices"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/term"
)

// transfer is the terms of a meaning, laid out so that one pass forwards gives what is known
// of the results, and one pass backwards what is demanded of the sources.
type transfer struct {
	nodes   []node // each after its arguments; the first is the literal 0
	results []binding
	sources []binding
	// observed are the bits that count whatever becomes of the results.
	observed []observation
	// promises are pairs of nodes that are equal unless the results are poison.
	promises []promise
	// literals is what is known of each node if nothing is of the sources. If isFixed, no more counts for what is demanded.
	literals []known
	isFixed  bool
	// always has the bits of each node that are demanded whatever is of the results.
	always []uint64
	// ownLane says that a vector's value is read only in the lane that is being computed.
	ownLane bool
	perLane bool
	// isThread says that it describes one thread, and so makes no lane mask.
	isThread bool
}

type node struct {
	op     term.Op
	args   [3]int32
	number int64 // term.Term's Int
	// guarded says that the value of a division is not used if its divisor is zero.
	guarded bool
}

type binding struct {
	slot int
	node int32
}

type observation struct {
	node int32
	bits uint64
}

// promise says that the low bits of a source equal those of another node.
type promise struct {
	source, value int32
	bits          int
}

// compiler makes a transfer.
type compiler struct {
	*transfer
	done    map[place]int32
	slots   map[int]int32 // the sources and temporaries so far
	nonZero *divisors

	firstTemporary int
}

// place is a term under the conditions that lead to it.
type place struct {
	*term.Term
	*divisors
}

// divisors is a list of terms that are not zero.
type divisors struct {
	term *term.Term
	rest *divisors
}

func newCompiler() *compiler {
	return &compiler{transfer: &transfer{nodes: []node{{op: term.Literal}}, ownLane: true}, done: map[place]int32{}, slots: map[int]int32{}}
}

// compile lays out a meaning that has terms.
func compile(m *semantics.Meaning, operands []operand, firstTemporary int) *transfer {
	c := newCompiler()
	c.perLane, c.firstTemporary = m.PerLane, firstTemporary
	for _, condition := range []*formula.Code{m.Trap, m.Poison, m.Jump} {
		if condition != nil {
			c.observe(condition.Term, all)
		}
	}
	if m.Poison != nil {
		alternatives(m.Poison.Term, c.promise)
	}
	if m.Trap != nil {
		alternatives(m.Trap.Term, c.ruleOut)
	}
	for _, part := range m.Parts() {
		for _, r := range slices.Concat(part.OnEntry, part.Results) {
			c.assign(r.Slot, r.Value.Term)
		}
		if part.Access != nil {
			c.access(part.Access, operands)
		}
	}
	return c.finish()
}

func (c *compiler) finish() *transfer {
	c.literals, c.always = make([]known, len(c.nodes)), make([]uint64, len(c.nodes))
	c.run(c.literals)
	c.runBack(c.literals, c.always)
	c.isFixed = !slices.ContainsFunc(c.nodes, func(n node) bool {
		return n.countsOnKnown(c.literals[n.args[0]].isConstant(), c.literals[n.args[1]].isConstant())
	})
	return c.transfer
}

func (c *compiler) assign(slot int, value *term.Term) {
	if at := c.node(value); slot >= c.firstTemporary {
		c.slots[slot] = at
	} else {
		c.results = append(c.results, binding{slot, at})
	}
}

func (c *compiler) observe(t *term.Term, bits uint64) {
	c.observed = append(c.observed, observation{c.node(t), bits})
}

func (c *compiler) access(a *semantics.Access, operands []operand) {
	c.observe(a.Address.Term, all)
	width := 64
	if a.Slot < len(operands) {
		width = operands[a.Slot].bits
	}
	if a.Bytes > 0 {
		width = min(width, 8*a.Bytes)
	}
	value := term.New(term.Undefined, term.Int)
	switch {
	case a.Store:
		c.observe(formula.Slot(a.Slot, 0), formula.Mask(width))
		return
	case a.Extend == "zero":
		value = apply(term.ZeroExtend, value, width)
	case a.Extend == "sign":
		value = apply(term.SignExtend, value, width)
	}
	c.assign(a.Slot, value)
}

// apply shifts or extends a term.
func apply(op term.Op, t *term.Term, n int) *term.Term {
	return term.New(op, term.Int, t, term.IntLiteral(int64(n)))
}

// alternatives visits conditions that are all false if t is.
func alternatives(t *term.Term, visit func(*term.Term)) {
	switch {
	case t.Op == term.Or:
		alternatives(t.Args[0], visit)
		alternatives(t.Args[1], visit)
	case t.Op == term.And && t.Args[0].Op == term.Literal && t.Args[0].Int != 0:
		alternatives(t.Args[1], visit)
	default:
		visit(t)
	}
}

// promise learns from a condition of poison that says that a source differs from some value.
func (c *compiler) promise(poison *term.Term) {
	if poison.Op != term.NotEqual {
		return
	}
	for k, side := range poison.Args {
		if source := withoutSign(side); source.Op == term.Name {
			c.promises = append(c.promises, promise{c.node(source), c.node(poison.Args[1-k]), source.Width})
		}
	}
}

// withoutSign gives the source that t only extends by its sign, or else t.
func withoutSign(t *term.Term) *term.Term {
	if t.Op == term.SignExtend && t.Args[0].Op == term.Name {
		if width, ok := t.Args[1].Integer(); ok && int(width) == t.Args[0].Width {
			return t.Args[0]
		}
	}
	return t
}

// ruleOut notes that a condition is false from here on, in case it tests a divisor.
func (c *compiler) ruleOut(condition *term.Term) {
	if condition.Op == term.Equal && condition.Args[1].Op == term.Literal && condition.Args[1].Int == 0 {
		c.nonZero = &divisors{withoutSign(condition.Args[0]), c.nonZero}
	}
}

func (c *compiler) add(n node) int32 {
	c.nodes = append(c.nodes, n)
	return int32(len(c.nodes) - 1)
}

func (c *compiler) node(t *term.Term) int32 {
	if at, ok := c.done[place{t, c.nonZero}]; ok {
		return at
	} else if at, ok := c.slots[t.Slot]; ok && t.Op == term.Name {
		return at
	}
	n, outer := node{op: t.Op, number: t.Int}, c.nonZero
	switch t.Op {
	case term.Name:
		c.slots[t.Slot] = c.add(n)
		c.sources = append(c.sources, binding{t.Slot, c.slots[t.Slot]})
		return c.slots[t.Slot]
	case term.Absent:
		return 0
	case term.Digest:
		for _, input := range t.Args[0].Args {
			c.observe(input, all) // it may be an address
		}
	case term.If:
		n.args[0], n.args[1] = c.node(t.Args[0]), c.node(t.Args[1])
		alternatives(t.Args[0], c.ruleOut)
		n.args[2], c.nonZero = c.node(t.Args[2]), outer
	default:
		for k, arg := range t.Args {
			n.args[k] = c.node(arg)
		}
		c.ownLane = c.ownLane && t.Op != term.InLane
		for d := outer; d != nil && len(t.Args) == 2; d = d.rest {
			n.guarded = n.guarded || d.term.Equal(withoutSign(t.Args[1]))
		}
	}
	c.done[place{t, outer}] = c.add(n)
	return int32(len(c.nodes) - 1)
}

// source gives the node of a slot that is read, or 0.
func (t *transfer) source(slot int) int32 {
	for _, s := range t.sources {
		if s.slot == slot {
			return s.node
		}
	}
	return 0
}

// run fills in what is known of each node. That of the sources is there already.
func (t *transfer) run(values []known) {
	for at := range t.nodes {
		switch n := &t.nodes[at]; n.op {
		case term.Name:
		case term.Literal:
			values[at] = exactly(uint64(n.number))
		default:
			values[at] = n.forward(values[n.args[0]], values[n.args[1]], values[n.args[2]])
		}
	}
}

// runPromised is run for results that are not poison.
func (t *transfer) runPromised(values []known) {
	if t.run(values); len(t.promises) == 0 {
		return
	}
	for _, p := range t.promises {
		if kept := values[p.source].both(values[p.value].zeroExtend(p.bits)); kept.zeros&kept.ones == 0 {
			values[p.source] = kept
		}
	}
	t.run(values)
}

// runBack adds to what is demanded of the results what follows for every other node.
func (t *transfer) runBack(values []known, demands []uint64) {
	for _, o := range t.observed {
		demands[o.node] |= o.bits
	}
	for at := len(t.nodes) - 1; at > 0; at-- {
		if n := &t.nodes[at]; demands[at] != 0 {
			a, b, c := n.backward(demands[at], values[n.args[0]], values[n.args[1]])
			demands[n.args[0]] |= a
			demands[n.args[1]] |= b
			demands[n.args[2]] |= c
		}
	}
}
