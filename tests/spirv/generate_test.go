package spirv

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// An element is a scalar type of LLVM IR.
type element struct {
	name    string
	twin    string // the other type of the same width
	isFloat bool
}

var elements = map[string]element{
	"half": {"half", "i16", true}, "float": {"float", "i32", true}, "double": {"double", "i64", true},
	"i16": {"i16", "half", false}, "i32": {"i32", "float", false}, "i64": {"i64", "double", false},
}

// A generator writes one function, and the globals or parameters that it needs.
type generator struct {
	*rand.Rand
	isShader   bool
	body       strings.Builder
	globals    strings.Builder
	parameters []string
	count      int

	// The vectors so far, which all have one type.
	element element
	lanes   int
	vectors []string
}

func pick[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

func newGenerator(seed uint64, n int) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(n)))}
	g.element = elements[pick(g, "half", "float", "float", "double", "i16", "i32", "i32", "i64")]
	return g
}

// randomShader computes on vectors of more than the four lanes that Vulkan allows.
func randomShader(seed uint64, n int) string {
	g := newGenerator(seed, n)
	g.isShader, g.lanes = true, pick(g, 6, 8, 8, 12, 16)
	g.compute()
	return fmt.Sprintf(`target triple = "spirv-unknown-vulkan1.3-compute"
%sdefine void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {
%s  ret void
}
`, &g.globals, &g.body)
}

// randomKernel computes on vectors of lengths that OpenCL mostly lacks, and selects pointers.
func randomKernel(seed uint64, n int) string {
	g := newGenerator(seed, n)
	g.lanes = pick(g, 4, 6, 8, 12, 32, 32)
	g.compute()
	g.selectPointers()
	return fmt.Sprintf(`target triple = "%s-unknown-unknown"
define spir_kernel void @k(%s) {
%s  ret void
}
`, pick(g, "spirv64", "spirv32"), strings.Join(g.parameters, ", "), &g.body)
}

func (g *generator) compute() {
	g.vectors = []string{g.source(), g.source()}
	for range 1 + g.IntN(6) {
		next := g.operation()
		g.vectors = append(g.vectors, next)
	}
	last, scalar := g.vectors[len(g.vectors)-1], g.element.name
	switch choice := g.IntN(4); {
	case choice == 0:
		g.store(scalar, g.emit("extractelement %s %s, i32 %d", g.vectorType(), last, g.IntN(g.lanes)))
	case choice == 1 && g.isShader:
		g.store(scalar, g.emit("extractelement %s %s, i32 %s", g.vectorType(), last, g.input("i32")))
	case choice == 2 && g.isShader:
		g.store(g.vectorType(), last)
	default:
		lanes := 2 + g.IntN(3)
		g.store(vectorOf(lanes, scalar), g.emit("shufflevector %[1]s %[2]s, %[1]s poison, %[3]s", g.vectorType(), last, g.mask(lanes, g.lanes)))
	}
}

func (g *generator) source() string {
	if g.isShader {
		return g.input(g.vectorType())
	}
	half := vectorOf(pick(g, 2, 4, 16), g.element.name)
	if g.lanes != 12 {
		half = vectorOf(g.lanes/2, g.element.name)
	}
	return g.emit("shufflevector %[1]s %[2]s, %[1]s %[3]s, %[4]s", half, g.input(half), g.input(half), g.mask(g.lanes, 4))
}

func (g *generator) operation() string {
	t, x, y := g.vectorType(), g.vectors[len(g.vectors)-1], pick(g, g.vectors...)
	switch choice := g.IntN(10); {
	case choice == 0:
		g.element, g.vectors = elements[g.element.twin], nil
		return g.emit("bitcast %s %s to %s", t, x, g.vectorType())
	case choice == 1:
		return g.emit("insertelement %s %s, %s %s, i32 %d", t, x, g.element.name, g.input(g.element.name), g.IntN(g.lanes))
	case choice == 2:
		return g.emit("shufflevector %[1]s %[2]s, %[1]s %[3]s, %[4]s", t, x, y, g.mask(g.lanes, 2*g.lanes))
	case !g.element.isFloat:
		return g.emit("%s %s %s, %s", pick(g, "add", "add nsw", "sub", "mul", "and", "or", "xor", "sdiv exact", "urem", "shl"), t, x, y)
	case choice == 3:
		return g.emit("fneg %s %s", t, x)
	case choice == 4:
		return g.emit("call %[1]s @llvm.fma(%[1]s %[2]s, %[1]s %[3]s, %[1]s %[3]s)", t, x, y)
	}
	return g.emit("%s %s %s, %s", pick(g, "fadd", "fsub nnan", "fmul", "fdiv fast"), t, x, y)
}

func (g *generator) selectPointers() {
	const pointer = "ptr addrspace(1)"
	address := func() string {
		indices := pick(g, "%s, %s %s, i32 %s", "[4 x %s], %s %s, i32 0, i32 %s", "{ i8, %s }, %s %s, i32 %s, i32 1")
		return g.emit("getelementptr "+indices, pick(g, g.element.name, "i8"), pointer, g.input(pointer), g.input("i32"))
	}
	chosen := g.emit("select i1 %[2]s, %[1]s %[3]s, %[1]s %[4]s", pointer, g.input("i1"), address(), pick(g, "null", g.input(pointer), address()))
	g.store(g.element.name, g.emit("load %s, %s %s", g.element.name, pointer, chosen))
}

func vectorOf(lanes int, scalar string) string { return fmt.Sprintf("<%d x %s>", lanes, scalar) }

func (g *generator) vectorType() string { return vectorOf(g.lanes, g.element.name) }

func (g *generator) mask(lanes, below int) string {
	indices := make([]string, lanes)
	for n := range indices {
		indices[n] = fmt.Sprint("i32 ", g.IntN(below))
	}
	return fmt.Sprintf("<%d x i32> <%s>", lanes, strings.Join(indices, ", "))
}

// input gives a new value: a kernel's parameter, or what a shader loads from a global.
func (g *generator) input(t string) string {
	if g.isShader {
		return g.emit("load %s, %s", t, g.global(t))
	}
	name := fmt.Sprintf("%%p%d", len(g.parameters))
	g.parameters = append(g.parameters, t+" "+name)
	return name
}

func (g *generator) store(t, value string) {
	address := ""
	if g.isShader {
		address = g.global(t)
	} else {
		address = "ptr addrspace(1) " + g.input("ptr addrspace(1)")
	}
	fmt.Fprintf(&g.body, "  store %s %s, %s\n", t, value, address)
}

// global declares a variable for a value of type t. Vulkan keeps a wide vector as an array.
func (g *generator) global(t string) string {
	if t == g.vectorType() {
		t = fmt.Sprintf("[%d x %s]", g.lanes, g.element.name)
	}
	g.count++
	fmt.Fprintf(&g.globals, "@g%d = internal addrspace(10) global %s zeroinitializer\n", g.count, t)
	return fmt.Sprint("ptr addrspace(10) @g", g.count)
}

func (g *generator) emit(format string, args ...any) string {
	g.count++
	name := fmt.Sprintf("%%v%d", g.count)
	fmt.Fprintf(&g.body, "  %s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}
