package gpu

import (
	"fmt"
	"slices"
	"strings"
)

// operation is a few lines of IR that compute %r from %a, %b and %c.
type operation struct {
	result  string
	sources []string // their types
	lines   string   // separated by ";"
	mode    mode
}

// mode is what an operation asks of its function and its sources.
type mode struct {
	attributes string
	// anyZero says that the sign of a zero result is free, and quiet that no source may be a signalling NaN.
	anyZero, quiet bool
	uniform        bool   // all lanes must have the same sources
	notOn          string // a GPU for which llc cannot compile it, or computes its halves as floats
}

const flushing = `"denormal-fp-math"="preserve-sign,preserve-sign"`

var (
	exact    = mode{}
	extremes = mode{quiet: true}
	flushed  = mode{attributes: flushing}
	shader   = mode{attributes: flushing + ` "amdgpu-ieee"="false"`, anyZero: true, quiet: true, notOn: "gfx700"}
)

// on gives each text at each type, for which T stands. So do the sources and the result, unless the
// text starts with a signature such as "T i32 > i1:". H is the type of half T's width, and W that of twice.
func on(types string, m mode, texts ...string) (operations []operation) {
	for name := range strings.SplitSeq(types, ",") {
		bits := typeBits(name)
		typed := strings.NewReplacer("T", name, "H", fmt.Sprint("i", bits/2), "W", fmt.Sprint("i", 2*bits), "N", fmt.Sprint(bits))
		for _, text := range texts {
			o := operation{result: name, sources: []string{name, name, name}, mode: m}
			if signature, rest, ok := strings.Cut(text, ":"); ok {
				sources, result, _ := strings.Cut(signature, " > ")
				o.result, o.sources, text = typed.Replace(result), nil, strings.TrimSpace(rest)
				for _, source := range strings.Fields(sources) {
					o.sources = append(o.sources, typed.Replace(source))
				}
			}
			o.lines = typed.Replace(text)
			operations = append(operations, o)
		}
	}
	return operations
}

func typeBits(name string) int {
	return map[string]int{"i1": 1, "i8": 8, "i16": 16, "half": 16, "i32": 32, "float": 32, "<2 x i16>": 32, "<2 x half>": 32, "i64": 64, "double": 64}[name]
}

// each fills a format with each of some words.
func each(format, words string) (texts []string) {
	for _, word := range strings.Fields(words) {
		texts = append(texts, strings.ReplaceAll(format, "?", word))
	}
	return texts
}

const (
	integers = "i16,i32,i64"
	floats   = "half,float,double"
)

func integerOperations() []operation {
	return slices.Concat(
		on(integers+",<2 x i16>", exact, slices.Concat(
			each("%r = ? T %a, %b", "add sub mul and or xor"),
			each("%r = call T @llvm.?(T %a, T %b)", "smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat"),
			[]string{"%t = mul T %a, %b; %r = add T %t, %c", "%r = call T @llvm.abs(T %a, i1 false)"},
		)...),
		on("<2 x i16>", exact, each("%t = and T %b, splat (i16 15); %r = ? T %a, %t", "shl lshr ashr")...),
		on(integers, exact, slices.Concat(
			each("%r = ? T %a, %b", "shl lshr ashr"),
			each("T T > i1: %r = icmp ? T %a, %b", "eq ne ult ule ugt uge slt sle sgt sge"),
			each("%r = call T @llvm.?(T %a)", "ctpop bitreverse bswap"),
			each("%r = call T @llvm.?(T %a, i1 false)", "ctlz cttz"),
			each("%r = call T @llvm.?(T %a, T %b, T %c)", "fshl fshr"),
			each("%t = call T @llvm.?(T %a, T %b); %r = call T @llvm.?(T %t, T %c)", "smin smax umin umax"),
			each("%t = call T @llvm.?min(T %a, T %b); %r = call T @llvm.?max(T %t, T %c)", "s u"),
			each("%t = call T @llvm.?max(T %a, T %b); %r = call T @llvm.?min(T %t, T %c)", "s u"),
			each("%t = call T @llvm.?max(T %a, T 3); %r = call T @llvm.?min(T %t, T 40)", "s u"),
			each("T T > i1: %t = call {T, i1} @llvm.?.with.overflow(T %a, T %b); %r = extractvalue {T, i1} %t, 1", "uadd usub sadd ssub"),
			each("%t = ? T %a, %b; %r = xor T %t, -1", "and or xor"),
			each("%t = xor T %b, -1; %r = ? T %a, %t", "and or"),
			each("%t = ? T %a, %b; %r = ? T %t, %c", "add or xor"),
			each("%t = ? T %a, %b; %r = add T %t, %c", "xor shl"),
			each("%t = ? T %a, %b; %r = or T %t, %c", "and shl"),
			each("%t = shl T %a, ?; %r = add T %t, %b", "1 2 3 4"),
			each("%r = ? T %a, 1000", "add mul"),
			each("%t = icmp ? T %a, 1000; %r = select i1 %t, T %b, T %c", "eq ne ult ugt slt sgt"),
			each("%t = and T %a, 64; %t2 = icmp ? T %t, 0; %r = select i1 %t2, T %b, T %c", "eq ne"),
			each("H > T: %r = ?ext H %a to T", "s z"),
			each("H H T > T: %t = ?ext H %a to T; %t2 = ?ext H %b to T; %t3 = mul T %t, %t2; %r = add T %t3, %c", "s z"),
			each("%t = shl T %a, 5; %r = ? T %t, 9", "lshr ashr"),
			each("%t = lshr T %a, 8; %t2 = and T %t, 255; %r = ? T %t2, %b", "add or sub"),
			each("%t = icmp ult T %a, %b; %t2 = ?ext i1 %t to T; %r = add T %c, %t2", "s z"),
			[]string{
				"%r = xor T %a, -1", "%r = or T %a, 1024", "%r = and T %a, -1025", "%r = sub T 1000, %a",
				"%t = add T %a, %b; %r = shl T %t, %c",
				"%t = xor T %b, %c; %t2 = and T %a, %t; %r = xor T %t2, %c",
				"%t = shl T 1, %a; %t2 = add T %t, -1; %r = shl T %t2, %b",
				"%t = call T @llvm.umax(T %a, T %b); %t2 = call T @llvm.umin(T %a, T %b); %t3 = sub T %t, %t2; %r = add T %t3, %c",
			},
		)...),
		on("i32", exact, slices.Concat(
			each("%t = ?ext T %a to W; %t2 = ?ext T %b to W; %t3 = mul W %t, %t2; %t4 = lshr W %t3, N; %r = trunc W %t4 to T", "s z"),
			each("%t = shl T %a, 8; %t2 = ? T %t, 8; %t3 = shl T %b, 8; %t4 = ? T %t3, 8; %r = mul T %t2, %t4", "lshr ashr"),
			each("%t = shl T %a, 8; %t2 = ? T %t, 8; %t3 = shl T %b, 8; %t4 = ? T %t3, 8; %t5 = mul T %t2, %t4; %r = add T %t5, %c", "lshr ashr"),
			each("%r = call T @llvm.amdgcn.?(T %a, T 7, T 11)", "ubfe sbfe"),
			each("i8 > T: %r = ?ext i8 %a to T", "s z"),
			each("%t = lshr T %a, 16; %t2 = ? T %b, 16; %t3 = and T %t2, -65536; %r = or T %t, %t3", "shl or"),
			each("%t = and T %a, 65535; %t2 = ? T %b, 16; %t3 = and T %t2, -65536; %r = or T %t, %t3", "shl or"),
		)...),
		on("i64", exact, each("%t = shl T %a, 40; %t2 = ? T %t, 40; %t3 = shl T %b, 40; %t4 = ? T %t3, 40; %r = mul T %t2, %t4", "lshr ashr")...),
		on("i32", mode{notOn: "gfx700"}, "%r = call T @llvm.amdgcn.perm(T %a, T %b, T %c)"),
		on("i32,i64", mode{uniform: true}, "%r = call T @llvm.amdgcn.s.wqm(T %a)"),
	)
}

func floatOperations() []operation {
	arithmetic := each("%r = ? T %a, %b", "fadd fsub fmul")
	tests := each("T T > i1: %r = fcmp ? T %a, %b", "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno")
	return slices.Concat(
		on(floats+",<2 x half>", exact, append(slices.Clone(arithmetic), "%r = call T @llvm.fma(T %a, T %b, T %c)",
			"%t = fneg T %a; %t2 = call T @llvm.fabs(T %b); %r = fmul T %t, %t2")...),
		on(floats+",<2 x half>", extremes, each("%r = call T @llvm.?(T %a, T %b)", "minnum maxnum")...),
		on(floats, exact, slices.Concat(tests,
			each("%r = call T @llvm.?(T %a)", "floor ceil trunc roundeven canonicalize"),
			each("%r = call T @llvm.?(T %a, T %b)", "minimum maximum minimumnum maximumnum"),
			each("%t = call T @llvm.?(T %a, T %b); %r = call T @llvm.?(T %t, T %c)", "minimum maximum"),
			each("T > i1: %r = call i1 @llvm.is.fpclass(T %a, i32 ?)", "1 2 4 8 16 32 64 128 256 512 681"),
			each("i32 > T: %r = ?itofp i32 %a to T", "s u"), each("i16 > T: %r = ?itofp i16 %a to T", "s u"),
			each("T > i32: %r = fpto?i T %a to i32", "s u"), each("T > i16: %r = fpto?i T %a to i16", "s u"),
			[]string{
				"T i32 > T: %r = call T @llvm.ldexp(T %a, i32 %b)",
				"%r = call T @llvm.fma(T %a, T 10.0, T %c)", "%r = call T @llvm.fma(T %a, T %b, T 10.0)", "%r = fsub T 10.0, %a",
				"%t = fcmp olt T %a, %b; %t2 = fneg T %c; %r = select i1 %t, T %t2, T %a",
			},
		)...),
		on("float,double", exact, "%r = call T @llvm.copysign(T %a, T %b)"),
		on(floats, extremes, slices.Concat(
			each("%t = call T @llvm.?(T %a, T %b); %r = call T @llvm.?(T %t, T %c)", "minnum maxnum"),
			[]string{
				"%t = call T @llvm.minnum(T %a, T %b); %r = call T @llvm.maxnum(T %t, T %c)",
				"%t = call T @llvm.maxnum(T %a, T %b); %r = call T @llvm.minnum(T %t, T %c)",
				"%t = fadd T %a, %b; %t2 = call T @llvm.maxnum(T %t, T 0.0); %r = call T @llvm.minnum(T %t2, T 1.0)",
				"%t = fadd T %a, %b; %t2 = call T @llvm.maxnum(T %t, T 2.0); %r = call T @llvm.minnum(T %t2, T 4.0)",
			},
		)...),
		on("float", exact, slices.Concat(
			each("i32 > T: %t = lshr i32 %a, ?; %t2 = and i32 %t, 255; %r = uitofp i32 %t2 to T", "0 8 16 24"),
			[]string{"T > half: %r = fptrunc T %a to half", "half > T: %r = fpext half %a to T"},
			[]string{"T > double: %r = fpext T %a to double", "double > T: %r = fptrunc double %a to T"},
		)...),
		on(floats, flushed, slices.Concat(arithmetic, tests[:3], []string{"%r = call T @llvm.canonicalize(T %a)"})...),
		on("float", flushed, "%t = fmul T %a, %b; %r = fadd T %t, %c", "%t = fmul T %a, 10.0; %r = fadd T %t, %c", "%t = fmul T %a, %b; %r = fadd T %t, 10.0"),
		on(floats, shader, each("%t = fadd nsz T %a, %b; %r = fmul nsz T %t, ?", "2.0 4.0 0.5")...),
	)
}

// text gives the lines of IR, with the result as the number %z, and a suffix on each name.
func (o operation) text(sources []string, suffix string) string {
	lines := strings.Split(o.lines, "; ")
	for k, source := range o.sources {
		bits := fmt.Sprint("i", typeBits(source))
		lines = slices.Insert(lines, 0, fmt.Sprintf("%%%c = bitcast %s %s to %s", 'a'+k, bits, sources[k], source))
	}
	bits := typeBits(o.result)
	lines = append(lines, fmt.Sprintf("%%y = bitcast %s %%r to i%d", o.result, bits), fmt.Sprintf("%%z = zext i%d %%y to i64", bits))
	if bits == 64 {
		lines[len(lines)-1] = "%z = bitcast i64 %y to i64"
	}
	return localName.ReplaceAllString(strings.Join(lines, "\n"), "${0}"+suffix) + "\n"
}
