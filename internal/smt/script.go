package smt

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/term"
)

// Query asks for values of the variables that make a condition true.
type Query struct {
	Condition *Expr
	// ForAll are variables for whose every value it must be true.
	ForAll []*Expr
	// Rough takes hard arithmetic for unknown functions. Only an answer of None then counts.
	Rough bool
}

// script is a query in SMT-LIB. Names follow from the order of the text alone, so that
// queries which differ only in their variables, as those of two lanes do, are the same text.
type script struct {
	Query
	text      strings.Builder
	inner     []string         // the definitions that depend on ForAll
	names     map[*Expr]string // a truth value has the sort Bool
	bound     map[*Expr]bool
	whole     map[*Expr]bool // the variables that cannot be declared part by part
	declared  map[string]string
	hasFloats bool
	wanted    []*Expr // those whose values make up a model
}

func newScript(q Query) *script {
	s := &script{Query: q, names: map[*Expr]string{}, bound: map[*Expr]bool{}, whole: map[*Expr]bool{}, declared: map[string]string{}}
	for _, v := range q.ForAll {
		s.bound[v], s.whole[v] = true, true
	}
	var order []*Expr
	parts := map[*Expr][]*Expr{}
	Walk(func(e *Expr) {
		order = append(order, e)
		for _, arg := range e.Args {
			overlaps := func(other *Expr) bool { return other.low < e.low+e.Width && e.low < other.low+other.Width }
			if s.bound[arg] {
				s.bound[e] = true
			}
			if arg.op == opVar && (e.op != opExtract || slices.ContainsFunc(parts[arg], overlaps)) {
				s.whole[arg] = true
			} else if arg.op == opVar {
				parts[arg] = append(parts[arg], e)
			}
		}
	}, q.Condition)
	s.whole[q.Condition] = true
	var binders []string
	for _, e := range order {
		switch name := fmt.Sprint("e", len(s.names)); {
		case e.op == opConst:
			s.names[e] = literal(e.value, e.Width)
		case e.op == opVar && s.bound[e]:
			s.names[e], binders = name, append(binders, fmt.Sprintf("(%s %s)", name, sortOf(e.Width)))
		case e.op == opVar && s.whole[e], e.op == opExtract && e.Args[0].op == opVar && !s.whole[e.Args[0]]:
			s.names[e], s.wanted = name, append(s.wanted, e)
			fmt.Fprintf(&s.text, "(declare-const %s %s)\n", name, sortOf(e.Width))
		case e.op != opVar:
			s.names[e] = name
			s.operation(e, name)
		}
	}
	body := strings.Join(s.inner, "") + s.names[q.Condition] + strings.Repeat(")", len(s.inner))
	if binders != nil {
		body = fmt.Sprintf("(forall (%s) %s)", strings.Join(binders, " "), body)
	}
	fmt.Fprintf(&s.text, "(assert %s)\n", body)
	return s
}

func sortOf(width int) string {
	if width == 1 {
		return "Bool"
	}
	return fmt.Sprintf("(_ BitVec %d)", width)
}

func literal(n *big.Int, width int) string {
	if width == 1 {
		return fmt.Sprint(n.Sign() != 0)
	}
	return fmt.Sprintf("(_ bv%d %d)", n, width)
}

// vector names e as a bit vector, even if it has one bit.
func (s *script) vector(e *Expr) string {
	if e.Width == 1 {
		return "(ite " + s.names[e] + " #b1 #b0)"
	}
	return s.names[e]
}

func (s *script) define(of *Expr, name, sort, value string) {
	if s.bound[of] {
		s.inner = append(s.inner, fmt.Sprintf("(let ((%s %s))\n", name, value))
	} else {
		fmt.Fprintf(&s.text, "(define-fun %s () %s %s)\n", name, sort, value)
	}
}

func call(function string, args []*Expr, spell func(*Expr) string) string {
	if len(args) == 0 {
		return function
	}
	words := []string{function}
	for _, arg := range args {
		words = append(words, spell(arg))
	}
	return "(" + strings.Join(words, " ") + ")"
}

var (
	onTruths  = map[Op]string{opNot: "not", opAnd: "and", opOr: "or", opXor: "xor"}
	onVectors = map[Op]string{
		opNot: "bvnot", opAnd: "bvand", opOr: "bvor", opXor: "bvxor", opAdd: "bvadd", opSub: "bvsub", opMul: "bvmul",
		opUDiv: "bvudiv", opURem: "bvurem", opSDiv: "bvsdiv", opShiftLeft: "bvshl", opShiftRight: "bvlshr", opShiftSigned: "bvashr",
	}
	predicates = map[Op]string{opEqual: "=", opBelow: "bvult", opLess: "bvslt"}
	onFloats   = map[Op]string{
		FloatAdd: "fp.add RNE", FloatMul: "fp.mul RNE", FloatDiv: "fp.div RNE", FloatFMA: "fp.fma RNE", FloatSqrt: "fp.sqrt RNE",
		FloatFloor: "fp.roundToIntegral RTN", FloatCeil: "fp.roundToIntegral RTP",
		FloatTrunc: "fp.roundToIntegral RTZ", FloatRoundEven: "fp.roundToIntegral RNE",
	}
)

func (s *script) operation(e *Expr, name string) {
	named := func(e *Expr) string { return s.names[e] }
	var value string
	switch s.hasFloats = s.hasFloats || e.op >= FloatAdd && !s.Rough; {
	case e.op == opApply || s.Rough && e.isHard():
		value = s.unknownFunction(e)
	case e.op >= FloatAdd && e.op != FloatToSigned:
		s.float(e, name)
		return
	case e.op == opIf:
		value = call("ite", e.Args, named)
	case predicates[e.op] != "":
		value = call(predicates[e.op], e.Args, s.vector)
	case e.Width == 1 && onTruths[e.op] != "":
		value = call(onTruths[e.op], e.Args, named)
	case e.Width == 1:
		value = "(= #b1 " + s.vectorOperation(e) + ")"
	default:
		value = s.vectorOperation(e)
	}
	s.define(e, name, sortOf(e.Width), value)
}

func (s *script) vectorOperation(e *Expr) string {
	x := e.Args[0]
	switch e.op {
	case opExtract:
		return call(fmt.Sprintf("(_ extract %d %d)", e.low+e.Width-1, e.low), e.Args, s.vector)
	case opSignExtend:
		return call(fmt.Sprintf("(_ sign_extend %d)", e.Width-x.Width), e.Args, s.vector)
	case opConcat:
		return call("concat", reversed(slices.Clone(e.Args)), s.vector)
	case FloatToSigned:
		return call(fmt.Sprintf("(_ fp.to_sbv %d) RTZ", e.Width), e.Args, s.asFloat)
	case opShiftLeft, opShiftRight, opShiftSigned:
		n := e.Args[1]
		amount := fmt.Sprintf("((_ zero_extend %d) %s)", e.Width-n.Width, s.vector(n))
		if n.Width > e.Width {
			amount = fmt.Sprintf("(ite (bvult %s (_ bv%d %d)) ((_ extract %d 0) %[1]s) (_ bv%[2]d %[2]d))", s.vector(n), e.Width, n.Width, e.Width-1)
		}
		return fmt.Sprintf("(%s %s %s)", onVectors[e.op], s.vector(x), amount)
	}
	return call(onVectors[e.op], e.Args, s.vector)
}

func (s *script) unknownFunction(e *Expr) string {
	sorts := call("", e.Args, func(arg *Expr) string { return sortOf(arg.Width) })
	if sorts == "" {
		sorts = "()"
	}
	key := fmt.Sprint(e.op, e.Name, sorts, e.Width)
	if s.declared[key] == "" {
		s.declared[key] = fmt.Sprint("f", len(s.declared))
		fmt.Fprintf(&s.text, "(declare-fun %s %s %s)\n", s.declared[key], sorts, sortOf(e.Width))
	}
	named := func(e *Expr) string { return s.names[e] }
	value := call(s.declared[key], e.Args, named)
	if commutes := e.op == opMul || e.op == FloatAdd || e.op == FloatMul || e.op == FloatFMA; commutes && !s.bound[e] {
		fmt.Fprintf(&s.text, "(assert (= %s %s))\n", value, call(s.declared[key], append([]*Expr{e.Args[1], e.Args[0]}, e.Args[2:]...), named))
	} else if e.op == opApply && !s.bound[e] {
		s.wanted = append(append(s.wanted, e), e.Args...)
	}
	return value
}

func format(width int) string {
	return fmt.Sprint(width-1-formula.FractionBits(width), formula.FractionBits(width)+1)
}

func (s *script) asFloat(e *Expr) string {
	if e.op >= FloatAdd && e.op != FloatToSigned {
		return s.names[e] + "f"
	}
	return fmt.Sprintf("((_ to_fp %s) %s)", format(e.Width), s.names[e])
}

// float defines the result of an operation both as a float and as bits.
func (s *script) float(e *Expr, name string) {
	function, spell := onFloats[e.op], s.asFloat
	if function == "" {
		if function = fmt.Sprintf("(_ to_fp %s) RNE", format(e.Width)); e.op == FloatFromSigned {
			spell = s.vector
		}
	}
	s.define(e, name+"f", fmt.Sprintf("(_ FloatingPoint %s)", format(e.Width)), call(function, e.Args, spell))
	bits := fmt.Sprintf("(fp.to_ieee_bv %sf)", name) // which z3 has, but not SMT-LIB
	if !s.bound[e] {
		bits = name + "b"
		fmt.Fprintf(&s.text, "(declare-const %s %s)\n(assert (= ((_ to_fp %s) %[1]s) %[4]sf))\n", bits, sortOf(e.Width), format(e.Width), name)
	}
	nan := new(big.Int).AndNot(term.WideMask(e.Width-1), term.WideMask(formula.FractionBits(e.Width)-1))
	s.define(e, name, sortOf(e.Width), fmt.Sprintf("(ite (fp.isNaN %sf) %s %s)", name, literal(nan, e.Width), bits))
}

// Model has values that make a condition true.
type Model struct {
	values map[*Expr]*big.Int
	// Applied are the uses of unknown functions. They and their arguments have values.
	Applied []*Expr
}

// Value returns that of a variable, or of what Applied names. One that does not matter is 0.
func (m Model) Value(e *Expr) *big.Int {
	if v := m.values[e]; v != nil {
		return v
	}
	return new(big.Int)
}

func (s *script) model(values []*big.Int) Model {
	m := Model{values: map[*Expr]*big.Int{}}
	for k, e := range s.wanted {
		if m.values[e] = values[k]; e.op == opApply {
			m.Applied = append(m.Applied, e)
		} else if e.op == opExtract && e.Args[0].op == opVar && !s.whole[e.Args[0]] {
			part := new(big.Int).Lsh(values[k], uint(e.low))
			m.values[e.Args[0]] = part.Or(part, m.Value(e.Args[0]))
		}
	}
	return m
}
