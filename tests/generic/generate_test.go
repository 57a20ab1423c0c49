package generic

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
)

// An idiom is an expression in prefix form that a rule should match, or nearly match. It is free of
// poison and undefined behaviour for all inputs, so any difference in a result is a fault.
//
//	x y z   values computed earlier     b     a truth value      k l   any constants
//	p       a power of two              q     a positive one     nz    a constant other than 0 and -1
//	n m     shift amounts               cc    a predicate        eq    eq or ne
//	op      an associative operation    shift any shift          ext   zext or sext
//
// Within one idiom a name keeps its meaning. A dot joins an operation and its flags. "narrow" and
// "narrower" truncate to two smaller widths, and an extension goes back to the idiom's own width.
var idioms = []string{
	"op k l", "sub k l", "shift k n", "udiv k nz", "urem k nz", "sdiv k nz", "srem k nz", "ctpop k",
	"op x 0", "op x 1", "op -1 x", "sub x 0", "shift x 0", "shift 0 and y n", "udiv x 1", "sdiv x 1", "urem x 1", "srem x 1",
	"op x x", "sub x x", "op x xor x -1", "and x or y x", "or and x y x", "op x y", "sub x y", "shift x n",
	"sub add x y y", "sub add x y x", "add sub x y y", "sub x sub x y", "sub sub x y x", "xor xor x y x",
	"add x sub 0 y", "sub x sub 0 y", "sub 0 sub 0 x", "add xor x -1 k",
	"op op x k l", "op k op l x", "add xor x k l", "sub add x k l", "sub k x",
	"mul x p", "mul x -1", "mul x k", "sdiv lshr x 1 -1", "udiv x p", "urem x p", "sdiv x q", "srem x q", "udiv x nz", "sdiv x nz",
	"sdiv.exact mul x q q", "udiv.exact mul x p p", "mul.nuw urem x 2 p", "mul.nsw urem x 2 p", "mul.nuw urem x 2 -1",
	"shift shift x n m", "lshr shl x n n", "ashr shl x n n", "shl lshr x n n", "shl ashr x n n", "lshr shl x n m",
	"lshr shl.nuw lshr x n n n", "ashr shl.nsw ashr x n n n", "shl lshr.exact shl x n n n",
	"ext narrow k", "ext narrow x", "ext narrower narrow x", "zext widen narrower x", "sext widen narrower x",
	"ext narrow ext narrower x", "ext narrower ext narrow x", "ext narrow ext narrow x", "and zext narrow x k",
	"zext narrow.nuw urem x 2", "sext narrow.nsw sub 0 urem x 2", "ext cc ext narrow x ext narrow y",
	"ext cc k l", "ext cc x x", "ext cc k x", "ext cc x 0", "ext cc x -1", "ext xor cc x y true",
	"ext cc sub x y 0", "ext eq xor x y 0", "ext eq ext b 0",
	"select true x y", "select false x y", "select b x x", "select b 1 0", "select b -1 0", "select b k 0", "ext select b true false",
	"select xor b true x y", "select b select b x y z", "select b x select b y z", "select cc x y x y", "select cc x y y x",
	"freeze freeze x", "freeze k",
}

var (
	widths      = []int{1, 7, 8, 13, 16, 24, 32, 32, 48, 64, 64, 128}
	associative = []string{"add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"}
	predicates  = []string{"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"}
)

// A value is an IR operand and its width in bits.
type value struct {
	text string
	bits int
}

// A generator writes random functions from three 64-bit integers to one.
type generator struct {
	*rand.Rand
	strings.Builder
	forX86 bool // only what X86's GlobalISel can compile: no vectors, and fewer operations at odd widths
	lanes  int  // 0 while the idiom is scalar
	values []value

	// The idiom being written.
	words        []string
	bits         int
	names        map[string]value
	choices      map[string]string
	narrow, tiny int

	count int
}

func pick[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

// randomModule returns the IR of the functions f0, f1 and so on.
func randomModule(seed uint64, functions int, forX86 bool) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), forX86: forX86}
	for n := range functions {
		fmt.Fprintf(g, "define i64 @f%d(i64 %%a, i64 %%b, i64 %%c) {\n", n)
		g.values = []value{{"%a", 64}, {"%b", 64}, {"%c", 64}}
		digest := value{"%a", 64}
		for range 12 {
			v := g.idiom(pick(g, idioms...), !forX86 && g.IntN(4) == 0)
			g.values = append(g.values, v)
			digest = g.binary("xor", g.binary("mul", digest, value{"1099511628211", 64}), g.resize(v, 64, "zext"))
		}
		fmt.Fprintf(g, "  ret i64 %s\n}\n", digest.text)
	}
	return g.String()
}

func (g *generator) idiom(text string, vector bool) value {
	g.words, g.names, g.choices = strings.Fields(text), map[string]value{}, map[string]string{}
	g.bits = pick(g, slices.DeleteFunc(slices.Clone(widths), func(bits int) bool { return !g.allows(text, bits) })...)
	g.narrow = 2 + g.IntN(max(g.bits-2, 1))
	for g.forX86 && isOdd(g.narrow) && strings.Contains(text, "widen") {
		g.narrow--
	}
	g.tiny = 1 + g.IntN(g.narrow-1)
	for _, name := range []string{"x", "y", "z"} {
		source := pick(g, g.values...)
		if g.forX86 && isOdd(g.bits) {
			source = pick(g, g.values[:3]...)
		}
		g.names[name] = g.resize(source, g.bits, pick(g, "zext", "sext"))
	}
	if !vector {
		return g.expression()
	}
	for _, name := range []string{"x", "y", "z"} {
		g.names[name] = g.emit(g.bits, "insertelement <2 x i%d> zeroinitializer, %s, i32 1", g.bits, g.typed(g.names[name]))
	}
	g.lanes = 2
	whole := g.typed(g.expression())
	g.lanes = 0
	return g.emit(g.bits, "extractelement %s, i32 1", whole)
}

// allows reports whether an idiom can be written at a width.
func (g *generator) allows(idiom string, bits int) bool {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(idiom, word) })
	}
	switch {
	case bits == 1: // It has no narrower type, and no 2.
		return !has("narrow", "div", "rem") && !(g.forX86 && has("freeze"))
	case !g.forX86:
		return true
	case bits > 64: // LLVM 22 gets the carry between the halves wrong.
		return false
	case isOdd(bits):
		return !has("div", "rem", "sh", "ext")
	}
	return true
}

// isOdd reports whether X86 can neither shift nor sign-extend at a width.
func isOdd(bits int) bool { return bits > 8 && bits&(bits-1) != 0 }

func (g *generator) expression() value {
	word := g.words[0]
	g.words = g.words[1:]
	if options := map[string][]string{"op": associative, "shift": {"shl", "lshr", "ashr"}}[word]; options != nil {
		if g.choices[word] == "" {
			g.choices[word] = pick(g, options...)
		}
		word = g.choices[word]
	}
	word = strings.ReplaceAll(word, ".", " ")
	switch op, flags, _ := strings.Cut(word, " "); op {
	case "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "and", "or", "xor", "shl", "lshr", "ashr":
		return g.binary(word, g.expression(), g.expression())
	case "smin", "smax", "umin", "umax":
		return g.emit(g.bits, "call %s @llvm.%s(%s, %s)", g.typeName(g.bits), op, g.typed(g.expression()), g.typed(g.expression()))
	case "ctpop":
		return g.emit(g.bits, "call %s @llvm.ctpop(%s)", g.typeName(g.bits), g.typed(g.expression()))
	case "freeze":
		return g.emit(g.bits, "freeze %s", g.typed(g.expression()))
	case "cc":
		return g.emit(1, "icmp %s %s, %s", pick(g, predicates...), g.typed(g.expression()), g.expression().text)
	case "eq":
		return g.emit(1, "icmp %s %s, %s", pick(g, "eq", "ne"), g.typed(g.expression()), g.expression().text)
	case "select":
		condition, yes, no := g.expression(), g.expression(), g.expression()
		return g.emit(yes.bits, "select %s, %s, %s", g.typed(condition), g.typed(yes), g.typed(no))
	case "narrow":
		return g.emit(g.narrow, "trunc %s %s to %s", flags, g.typed(g.expression()), g.typeName(g.narrow))
	case "narrower":
		return g.resize(g.expression(), g.tiny, "")
	case "widen":
		return g.resize(g.expression(), g.narrow, pick(g, "zext", "sext"))
	case "ext":
		return g.resize(g.expression(), g.bits, pick(g, "zext", "sext"))
	case "zext", "sext":
		return g.resize(g.expression(), g.bits, op)
	}
	if _, known := g.names[word]; !known {
		g.names[word] = g.leaf(word)
	}
	return g.names[word]
}

func (g *generator) leaf(word string) value {
	power := func(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
	text, bits := word, g.bits
	switch word {
	case "b":
		return g.emit(1, "icmp %s %s, %s", pick(g, predicates...), g.typed(g.names["y"]), g.names["z"].text)
	case "true", "false":
		bits = 1
	case "n", "m":
		text = fmt.Sprint(g.IntN(bits))
	case "p":
		text = power(pick(g, bits-1, g.IntN(bits))).String()
	case "q":
		text = power(g.IntN(bits - 1)).String()
	case "nz":
		text = fmt.Sprint(pick(g, 1, -1) * (2 + g.IntN(60)))
	case "k", "l":
		edge := power(pick(g, bits-1, min(bits-1, 63), g.IntN(bits)))
		k := pick(g, big.NewInt(g.Int64N(9)-4), big.NewInt(int64(g.Uint64())), edge, new(big.Int).Neg(edge), new(big.Int).Sub(edge, power(0)))
		text = k.Mod(k, power(bits)).String()
	}
	if g.lanes > 0 {
		text = fmt.Sprintf("splat (i%d %s)", bits, text)
	}
	return value{text, bits}
}

func (g *generator) binary(op string, a, b value) value {
	return g.emit(a.bits, "%s %s, %s", op, g.typed(a), b.text)
}

func (g *generator) resize(v value, bits int, extension string) value {
	switch {
	case bits < v.bits:
		return g.emit(bits, "trunc %s to %s", g.typed(v), g.typeName(bits))
	case bits > v.bits:
		return g.emit(bits, "%s %s to %s", extension, g.typed(v), g.typeName(bits))
	}
	return v
}

func (g *generator) typeName(bits int) string {
	if g.lanes > 0 {
		return fmt.Sprintf("<%d x i%d>", g.lanes, bits)
	}
	return fmt.Sprintf("i%d", bits)
}

func (g *generator) typed(v value) string { return g.typeName(v.bits) + " " + v.text }

func (g *generator) emit(bits int, format string, args ...any) value {
	g.count++
	v := value{fmt.Sprintf("%%v%d", g.count), bits}
	fmt.Fprintf(g, "  %s = %s\n", v.text, fmt.Sprintf(format, args...))
	return v
}
