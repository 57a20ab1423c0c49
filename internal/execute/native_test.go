package execute

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// nativeCase is an operation as IR that gives %r from %a, %b and %c, all of type
// T. llc translates it to generic opcodes for the executor, and also compiles it.
type nativeCase struct {
	ir string
	// poison gives the i1 %p, by wider arithmetic that has no poison: whether %r is poison.
	poison string
	widths []int
}

// overflows says that an operation differs from itself in 128 bits.
func overflows(op, extend string) string {
	return strings.NewReplacer("OP", op, "EXT", extend).Replace(
		"%x = EXT T %a to i128; %y = EXT T %b to i128; %z = OP i128 %x, %y; %n = trunc i128 %z to T; %w = EXT T %n to i128; %p = icmp ne i128 %z, %w")
}

// shiftLoses says that the amount is too large, or that shifting there and back changes %a.
func shiftLoses(there, back string) string {
	return "%far = icmp uge T %b, WIDTH; %n = select i1 %far, T 0, T %b; %x = " + there + " T %a, %n; %y = " + back + " T %x, %n; %lost = icmp ne T %y, %a; %p = or i1 %far, %lost"
}

func nativeCases() (cases []nativeCase) {
	add := func(ir, poison string, widths ...int) { cases = append(cases, nativeCase{ir, poison, widths}) }
	const tooFar = "%p = icmp uge T %b, WIDTH"
	for _, op := range strings.Fields("add sub mul and or xor udiv sdiv urem srem") {
		add("%r = "+op+" T %a, %b", "")
	}
	for _, op := range strings.Fields("add sub mul") {
		add("%r = "+op+" nsw T %a, %b", overflows(op, "sext"))
		add("%r = "+op+" nuw T %a, %b", overflows(op, "zext"))
		for _, name := range []string{"s" + op, "u" + op} {
			for _, part := range []string{"%r = extractvalue {T, i1} %t, 0", "%o = extractvalue {T, i1} %t, 1; %r = zext i1 %o to T"} {
				add("%t = call {T, i1} @llvm."+name+".with.overflow.T(T %a, T %b); "+part, "")
			}
		}
	}
	for _, op := range strings.Fields("shl lshr ashr") {
		add("%r = "+op+" T %a, %b", tooFar)
	}
	add("%r = shl nuw T %a, %b", shiftLoses("shl", "lshr"))
	add("%r = shl nsw T %a, %b", shiftLoses("shl", "ashr"))
	add("%r = lshr exact T %a, %b", shiftLoses("lshr", "shl"))
	add("%r = ashr exact T %a, %b", shiftLoses("ashr", "shl"))
	add("%r = udiv exact T %a, %b", "%m = urem T %a, %b; %p = icmp ne T %m, 0")
	add("%r = sdiv exact T %a, %b", "%m = srem T %a, %b; %p = icmp ne T %m, 0")
	add("%r = or disjoint T %a, %b", "%m = and T %a, %b; %p = icmp ne T %m, 0")
	for _, test := range strings.Fields("eq ne ult ule ugt uge slt sle sgt sge") {
		add("%t = icmp "+test+" T %a, %b; %r = select i1 %t, T %c, T %a", "")
	}
	add("%t = icmp samesign ult T %a, %b; %r = sext i1 %t to T", "%m = xor T %a, %b; %p = icmp slt T %m, 0")
	for _, extend := range []string{"zext", "sext"} {
		add("%t = trunc T %a to i3; %r = "+extend+" i3 %t to T", "")
		flag := map[string]string{"zext": "nuw", "sext": "nsw"}[extend]
		add("%t = trunc "+flag+" T %a to i3; %r = zext i3 %t to T", "%t = trunc T %a to i3; %m = "+extend+" i3 %t to T; %p = icmp ne T %m, %a")
	}
	add("%t = trunc T %a to i3; %r = zext nneg i3 %t to T", "%t = trunc T %a to i3; %p = icmp slt i3 %t, 0")
	for _, name := range strings.Fields("smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat ucmp.T scmp.T") {
		add("%r = call T @llvm."+name+".T(T %a, T %b)", "")
	}
	for _, name := range strings.Fields("ushl.sat sshl.sat") {
		add("%r = call T @llvm."+name+".T(T %a, T %b)", tooFar)
	}
	for _, name := range strings.Fields("fshl fshr") {
		add("%r = call T @llvm."+name+".T(T %a, T %b, T %c)", "")
	}
	for _, name := range strings.Fields("abs ctlz cttz") {
		add("%r = call T @llvm."+name+".T(T %a, i1 false)", "")
	}
	add("%r = call T @llvm.ctlz.T(T %a, i1 true)", "%p = icmp eq T %a, 0")
	add("%r = call T @llvm.cttz.T(T %a, i1 true)", "%p = icmp eq T %a, 0")
	add("%r = call T @llvm.ctpop.T(T %a)", "")
	add("%r = call T @llvm.bitreverse.T(T %a)", "")
	add("%r = call T @llvm.bswap.T(T %a)", "", 16, 32, 64)
	add("%r = freeze T %a", "")
	for width, float := range map[int]string{32: "float", 64: "double"} {
		for _, op := range strings.Fields("fadd fsub fmul fdiv") {
			add(strings.ReplaceAll("%x = bitcast T %a to F; %y = bitcast T %b to F; %z = "+op+" F %x, %y; %r = bitcast F %z to T", "F", float), "", width)
		}
	}
	slices.SortFunc(cases, func(a, b nativeCase) int { return strings.Compare(a.ir, b.ir) })
	return cases
}

// irFunction takes and returns 64 bits, with the body's result in the low ones.
func irFunction(name, body string, width int) string {
	head := "%a = trunc i64 %0 to T; %b = trunc i64 %1 to T; %c = trunc i64 %2 to T; "
	text := fmt.Sprintf("define i64 @%s(i64 %%0, i64 %%1, i64 %%2) {; %s%s; %%out = zext T %%r to i64; ret i64 %%out; }; ", name, head, body)
	return strings.NewReplacer("; ", "\n", "WIDTH", fmt.Sprint(width), "T", fmt.Sprint("i", width)).Replace(text)
}

const nativeDriver = `#include <stdio.h>
typedef unsigned long u;
extern u (*functions[])(u, u, u);
int main(void) { u f, a, b, c; while (scanf("%lx %lx %lx %lx", &f, &a, &b, &c) == 4) printf("%lx\n", functions[f](a, b, c)); }
`

func mustRun(t *testing.T, directory, input string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	var errors strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = directory, strings.NewReader(input), &errors
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, errors.String())
	}
	return string(out)
}

// TestGenericSemanticsAgainstNativeExecution checks values, and exactly where they are poison.
func TestGenericSemanticsAgainstNativeExecution(t *testing.T) {
	for _, program := range []string{"llc-22", "cc"} {
		if _, err := exec.LookPath(program); err != nil || runtime.GOARCH != "amd64" || runtime.GOOS != "linux" {
			t.Skip("needs llc-22 and cc on x86-64 Linux")
		}
	}
	var module strings.Builder
	var titles, table []string
	var widths []int
	for _, c := range nativeCases() {
		if c.widths == nil {
			c.widths = []int{4, 8, 13, 32, 64}
		}
		for _, width := range c.widths {
			if c.poison == "" {
				c.poison = "%p = and i1 0, 0"
			}
			n := len(titles)
			module.WriteString(irFunction(fmt.Sprint("value", n), c.ir, width) + irFunction(fmt.Sprint("poison", n), c.poison+"; %r = zext i1 %p to T", width))
			titles, widths = append(titles, fmt.Sprintf("%s at %d bits", c.ir, width)), append(widths, width)
			table = append(table, fmt.Sprintf("ptr @value%d, ptr @poison%d", n, n))
		}
	}
	ir := strings.NewReplacer("trunc i64 %0 to i64", "freeze i64 %0", "trunc i64 %1 to i64", "freeze i64 %1", "trunc i64 %2 to i64", "freeze i64 %2",
		"zext i64 %r to i64", "bitcast i64 %r to i64").Replace(module.String())
	directory := t.TempDir()
	if err := os.WriteFile(filepath.Join(directory, "driver.c"), []byte(nativeDriver), 0o644); err != nil {
		t.Fatal(err)
	}
	const triple = "-mtriple=x86_64-linux-gnu"
	mustRun(t, directory, ir+fmt.Sprintf("@functions = global [%d x ptr] [%s]\n", 2*len(table), strings.Join(table, ", ")),
		"llc-22", triple, "-O0", "-fast-isel=0", "-relocation-model=pic", "-filetype=obj", "-o", "functions.o")
	mustRun(t, directory, "", "cc", "driver.c", "functions.o", "-o", "driver")
	generic := mustRun(t, directory, ir, "llc-22", triple, "-O0", "-global-isel", "-stop-after=irtranslator", "-o", "-")

	type sample struct {
		function int
		inputs   []uint64
		got      value
	}
	var samples []sample
	var requests strings.Builder
	for n, m := range machinesFor(t, generic) {
		for k := range 256 {
			tr := newTrial(uint64(n), k, m.Setting, nil)
			for input := range m.Inputs {
				tr.exact = append(tr.exact, tr.draw(byValue, formula.Mix(tr.seed, uint64(input)), 0, widths[n]))
			}
			if widths[n] == 4 {
				tr.exact[0], tr.exact[1] = uint64(k%16), uint64(k/16)
			}
			if m.execute(tr, 1, 100); m.ending == trapped {
				continue
			}
			samples = append(samples, sample{n, tr.exact, m.events[0].operands[1].parts[0][0]})
			for which := range 2 {
				fmt.Fprintf(&requests, "%x %x %x %x\n", 2*n+which, tr.exact[0], tr.exact[1], tr.exact[2])
			}
		}
	}
	answers := strings.NewReader(mustRun(t, directory, requests.String(), "./driver"))
	failed := map[int]bool{}
	for _, s := range samples {
		var want, isPoison uint64
		if _, err := fmt.Fscanf(answers, "%x\n%x\n", &want, &isPoison); err != nil {
			t.Fatal(err)
		}
		mayBeNaN := strings.Contains(titles[s.function], "bitcast")
		if wrong := (s.got.Bits^want)&^s.got.Undefined != 0 || s.got.Undefined != 0 && !mayBeNaN; (s.got.Poison != 0) != (isPoison != 0) || isPoison == 0 && wrong {
			if !failed[s.function] {
				t.Errorf("%s of %x: got %x, want %#x with poison %d", titles[s.function], s.inputs, s.got, want, isPoison)
			}
			failed[s.function] = true
		}
	}
	if t.Logf("%d functions, %d runs", len(titles), len(samples)); len(samples) < 200*len(titles) {
		t.Error("too many runs trapped")
	}
}

// machinesFor prepares the functions of a file whose names start with "value".
func machinesFor(t *testing.T, text string) (machines []*machine) {
	target := targets.Lookup("x86")
	set, err := semantics.Load(target)
	if err != nil {
		t.Fatal(err)
	}
	cpu, _ := target.Subtarget("", "")
	reader := mir.NewReader("generic.mir", strings.NewReader(text))
	for document, err := reader.Next(); err == nil; document, err = reader.Next() {
		if !document.IsFunction() {
			continue
		}
		f, err := document.Function()
		if err != nil || f.Parse(target) != nil {
			t.Fatalf("cannot read the function at line %d", document.Line)
		}
		if strings.HasPrefix(f.Name, "value") {
			p, err := program.NewPair(set, cpu, f, f)
			if err != nil {
				t.Fatal(err)
			}
			machines = append(machines, newMachine(p.Versions[0], true))
		}
	}
	return machines
}
