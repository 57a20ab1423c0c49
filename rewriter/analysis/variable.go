package analysis

import (
	"slices"

	"github.com/rewrite/rewrite/targets/mir"
)

// Variable is a value that is defined at the ends of some blocks and can be read
// anywhere. Reading it inserts the PHIs that the read needs, and no others: one
// stands only where different values meet. Each undefined value is a different
// one, and an equal PHI that is there already is reused.
// All edits go through the function's journal, and may be rolled back.
type Variable struct {
	a          *Function
	class, llt mir.Sym

	defs    map[node]mir.Reg // NoReg where it is undefined
	defined []node           // the keys of defs, sorted if entries is not nil
	entries map[node]value   // the values on entry that are known
	undefs  map[point]value
}

// value is a register and, if the variable made or found it, its definition.
type value struct {
	reg  mir.Reg
	made *mir.Instr
}

func (v value) exists() bool { return v.reg != mir.NoReg && (v.made == nil || !v.made.Removed) }

// point is the start or the end of a block.
type point struct {
	block node
	atEnd bool
}

// NewVariable returns a variable whose registers have a class and a low-level
// type, of which one may be 0. It is undefined at the function's entry.
func (a *Function) NewVariable(class, llt mir.Sym) *Variable {
	return &Variable{a: a, class: class, llt: llt, defs: map[node]mir.Reg{}, undefs: map[point]value{}}
}

// Define makes r the value at the end of b. Earlier reads keep what they got.
func (v *Variable) Define(b *mir.Block, r mir.Reg) {
	n := v.a.node(b)
	if _, has := v.defs[n]; !has {
		v.defined = append(v.defined, n)
	}
	v.defs[n], v.entries = r, nil
}

// Undefine says that the value at the end of b does not matter, unless Define
// gives it one. Its IMPLICIT_DEF is made when a read needs it.
func (v *Variable) Undefine(b *mir.Block) {
	if _, has := v.defs[v.a.node(b)]; !has {
		v.Define(b, mir.NoReg)
	}
}

// OnEntry returns the value at the start of b.
func (v *Variable) OnEntry(b *mir.Block) mir.Reg { return v.read(point{v.a.node(b), false}) }

// AtExit returns the value at the end of b.
func (v *Variable) AtExit(b *mir.Block) mir.Reg { return v.read(point{v.a.node(b), true}) }

func (v *Variable) read(p point) mir.Reg {
	if v.entries == nil {
		v.entries = map[node]value{}
		slices.Sort(v.defined)
	}
	from := v.origin(p)
	if from.kind == joined {
		v.resolve(from.at.block)
		return v.entries[from.at.block].reg
	}
	return v.materialize(from).reg
}

// origin is where the value at some point comes from.
type origin struct {
	kind  originKind
	value value // if known
	at    point // otherwise
}

type originKind uint8

const (
	known     originKind = iota
	undefined            // an IMPLICIT_DEF at the point, which does not exist yet
	joined               // the predecessors of the point's block, which may disagree
)

// origin follows the value at p up the dominator tree, to a definition or to a
// block where definitions may meet.
func (v *Variable) origin(p point) origin {
	a, n := v.a, p.block
	reachable := a.dominators().has(n)
	if reachable {
		n = a.regionsBehind().nearest(n, v.defined)
	}
	if n == none {
		return v.undefinedAt(point{})
	}
	if p.atEnd || n != p.block {
		if r, isDefined := v.defs[n]; r != mir.NoReg {
			return origin{value: value{reg: r}}
		} else if isDefined {
			return v.undefinedAt(point{n, true})
		}
	}
	if !reachable || n == 0 && !a.regionsBehind().leadToEntry(v.defined) {
		return v.undefinedAt(point{n, false})
	}
	if entry := v.entries[n]; entry.exists() {
		return origin{value: entry}
	}
	return origin{kind: joined, at: point{n, false}}
}

func (v *Variable) undefinedAt(p point) origin {
	if undef := v.undefs[p]; undef.exists() {
		return origin{value: undef}
	}
	return origin{kind: undefined, at: p}
}

// valueFlow is the graph of how values flow from their origins through joins.
// Node 0 is a root before all that is no join.
type valueFlow struct {
	origins []origin
	inputs  edges // of a join, in the order of its block's reachable predecessors
}

// fewOrigins is how many of a flow are searched without an index.
const fewOrigins = 6

// dominators returns each node's immediate dominator, and the nodes with dominators first.
// Most flows are one join of several values, which only the root dominates.
func (g *valueFlow) dominators() (idom, order []node) {
	const firstInput = 2
	if len(g.origins) <= firstInput+1 || slices.ContainsFunc(g.origins[firstInput:], func(o origin) bool { return o.kind == joined }) {
		return immediateDominators(0, g.inputs.reversed(), g.inputs)
	}
	order = make([]node, len(g.origins))
	for n := range order {
		order[n] = node(n)
	}
	return make([]node, len(g.origins)), order
}

// flowInto returns the flow into the join at start.
func (v *Variable) flowInto(start node) valueFlow {
	g := valueFlow{make([]origin, 1, fewOrigins), make(edges, 1, fewOrigins)}
	later := map[origin]node{}
	number := func(o origin) node {
		if at := slices.Index(g.origins[1:min(len(g.origins), fewOrigins)], o); at >= 0 {
			return node(at + 1)
		} else if n, seen := later[o]; seen {
			return n
		}
		n := node(len(g.origins))
		if g.origins, g.inputs = append(g.origins, o), append(g.inputs, nil); n >= fewOrigins {
			later[o] = n
		}
		return n
	}
	number(origin{kind: joined, at: point{start, false}})
	for n := 1; n < len(g.origins); n++ {
		var from []node
		o := g.origins[n]
		if o.kind == joined {
			for _, pred := range v.a.flow().preds[o.at.block] {
				if v.a.dominators().has(pred) {
					from = append(from, number(v.origin(point{pred, true})))
				}
			}
		}
		if o.kind != joined || o.at.block == 0 {
			from = append(from, 0)
		}
		g.inputs[n] = from
	}
	return g
}

// resolve finds the value on entry to start, and to the joins that it depends on.
// A join that anything but the root dominates in the flow of values has its
// dominator's value. The others are where values meet.
func (v *Variable) resolve(start node) {
	f, g := v.a.f, v.flowInto(start)
	idom, order := g.dominators()
	values := make([]value, len(g.origins))
	for _, n := range order[1:] {
		if g.origins[n].kind != joined {
			values[n] = v.materialize(g.origins[n])
		}
	}
	var meetings []*mir.Block
	for _, n := range order[1:] {
		if g.origins[n].kind != joined {
			continue
		}
		b := f.Blocks[g.origins[n].at.block]
		if idom[n] != 0 {
			values[n] = values[idom[n]]
		} else if equal := v.existingPHI(b, g.inputs[n], values); equal != nil {
			values[n] = value{equal.Ops[0].Reg, equal}
		} else {
			values[n] = value{f.NewVReg(v.class, v.llt), &mir.Instr{Op: v.opcode(phi)}}
			meetings = append(meetings, b)
		}
		v.entries[v.a.node(b)] = values[n]
	}
	for _, b := range meetings {
		v.insertPHI(b)
	}
}

// existingPHI returns a PHI of b that can serve for one with the values of inputs, or nil.
func (v *Variable) existingPHI(b *mir.Block, inputs []node, values []value) *mir.Instr {
	f := v.a.f
	if len(inputs) != len(b.Preds) || slices.ContainsFunc(inputs, func(n node) bool { return !values[n].reg.IsVirtual() }) {
		return nil
	}
	rarest := slices.MinFunc(inputs, func(x, y node) int { return int(f.VRegs[values[x].reg].NumUses - f.VRegs[values[y].reg].NumUses) })
	for use := range f.Uses(values[rarest].reg) {
		i := use.Parent
		same := i.Block == b && i.Op == v.opcode(phi) && len(i.Ops) == 1+2*len(inputs) && v.canHold(i.Ops[0].Reg)
		for k := 1; same && k < len(i.Ops); k += 2 {
			at := slices.Index(b.Preds, f.Blocks[i.Ops[k+1].Imm])
			same = at >= 0 && i.Ops[k].Reg == values[inputs[at]].reg && i.Ops[k].Sub == 0 && i.Ops[k].Flags&mir.Undef == 0
		}
		if same {
			return i
		}
	}
	return nil
}

// canHold reports whether r has the variable's type, and its class or a subclass.
func (v *Variable) canHold(r mir.Reg) bool {
	info := v.a.f.VRegs[r]
	wanted, has := v.a.target.Class(v.class), v.a.target.Class(info.Class)
	return info.Type == v.llt && (info.Class == v.class || wanted != nil && has != nil && wanted.HasSubclass(has))
}

// insertPHI completes the PHI of b, once the values of all its inputs are known.
func (v *Variable) insertPHI(b *mir.Block) {
	result := v.entries[v.a.node(b)]
	ops := append(make([]mir.Operand, 0, 1+2*len(b.Preds)), mir.Operand{Kind: mir.Register, Flags: mir.Def, Reg: result.reg})
	for _, pred := range b.Preds {
		ops = append(ops, mir.Operand{Kind: mir.Register, Reg: v.AtExit(pred)}, mir.Operand{Kind: mir.BlockRef, Imm: int64(pred.Index)})
	}
	v.insert(result.made, ops, b, b.First)
}

// materialize returns the value of an origin that is no join.
func (v *Variable) materialize(o origin) value {
	if o.kind == known {
		return o.value
	}
	b := v.a.f.Blocks[o.at.block]
	next := v.a.Start(b)
	if o.at.atEnd {
		next = v.a.firstTerminator(b)
	}
	undef := value{v.a.f.NewVReg(v.class, v.llt), &mir.Instr{Op: v.opcode(implicitDef)}}
	v.insert(undef.made, []mir.Operand{{Kind: mir.Register, Flags: mir.Def, Reg: undef.reg}}, b, next)
	v.undefs[o.at] = undef
	return undef
}

func (v *Variable) insert(i *mir.Instr, ops []mir.Operand, b *mir.Block, next *mir.Instr) {
	i.Ops, i.NumDefs, i.NumExplicit, i.Line = ops, 1, int32(len(ops)), b.Line
	v.a.f.Insert(i, b, next)
}

// opcodePair is an opcode for registers with a class, and its generic counterpart.
type opcodePair struct{ selected, generic mir.Sym }

var (
	phi         = opcodePair{mir.Intern("PHI"), mir.Intern("G_PHI")}
	implicitDef = opcodePair{mir.Intern("IMPLICIT_DEF"), mir.Intern("G_IMPLICIT_DEF")}
)

func (v *Variable) opcode(pair opcodePair) mir.Sym {
	if v.llt != 0 {
		return pair.generic
	}
	return pair.selected
}
