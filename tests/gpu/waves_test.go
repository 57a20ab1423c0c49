package gpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// wave is what the lanes start with: two numbers each.
type wave struct {
	a, b   []uint32
	active uint64
}

func randomWave(random *rand.Rand, lanes int, whole bool) wave {
	w := wave{active: random.Uint64() | 1<<random.IntN(lanes)}
	if whole {
		w.active = math.MaxUint64
	}
	for range lanes {
		w.a, w.b = append(w.a, random.Uint32()), append(w.b, random.Uint32())
	}
	return w
}

func (w wave) isOn(lane int) bool { return w.active>>lane&1 != 0 }

// fold joins the first numbers of the active lanes below a bound.
func (w wave) fold(bound int, join func(x, y uint32) uint32) (joined uint32) {
	for lane, a := range w.a[:bound] {
		if w.isOn(lane) {
			joined = join(joined, a)
		}
	}
	return joined
}

// check runs a kernel, and compares each active lane's result with what the host computes.
func (w wave) check(t *testing.T, g gpu, code kernel, want func(w wave, lane int) uint32) (values int) {
	t.Helper()
	results := code.run(t, w.active, func(lane, number int) uint64 {
		return uint64([]uint32{w.a[lane%len(w.a)], w.b[lane%len(w.b)], 0, 0}[number])
	})
	for lane, got := range results {
		if !w.isOn(lane) {
			continue
		} else if values++; !got.Known() || got.Bits != uint64(want(w, lane)) {
			t.Errorf("%s: under the mask %#x, lane %d gets %#x, want %#x:\n%s", g, w.active, lane, got, want(w, lane), code)
			break
		}
	}
	return values
}

// waveOperation is IR that computes %r from %a, %b and the zero %c, across lanes or through memory.
type waveOperation struct {
	lines string
	want  func(w wave, lane int) uint32
	whole bool // all lanes must be on
}

// llc makes loops of these reductions, and DPP scans of the atomic accesses.
func crossLaneOperations() (operations []waveOperation) {
	joins := []struct {
		name string
		join func(x, y uint32) uint32
	}{
		{"add", func(x, y uint32) uint32 { return x + y }},
		{"xor", func(x, y uint32) uint32 { return x ^ y }},
		{"umax", func(x, y uint32) uint32 { return max(x, y) }},
	}
	for _, j := range joins {
		operations = append(operations, waveOperation{
			lines: fmt.Sprintf("%%r = call i32 @llvm.amdgcn.wave.reduce.%s(i32 %%a, i32 1)", j.name),
			want:  func(w wave, _ int) uint32 { return w.fold(len(w.a), j.join) },
		}, waveOperation{
			lines: fmt.Sprintf(`%%r = atomicrmw %s ptr addrspace(1) inttoptr (i64 64 to ptr addrspace(1)), i32 %%a syncscope("wavefront") monotonic, `+
				"!amdgpu.no.fine.grained.memory !{}", j.name),
			want: func(w wave, lane int) uint32 { return w.fold(lane, j.join) },
		})
	}
	return append(operations, waveOperation{
		lines: "%t = and i32 %b, 31; %u = and i32 %lane, 32; %v = xor i32 %t, %u; %r = call i32 @llvm.amdgcn.wave.shuffle(i32 %a, i32 %v)",
		want:  func(w wave, lane int) uint32 { return w.a[int(w.b[lane]&31)^lane&32] }, whole: true,
	}, waveOperation{
		lines: "%t = call i32 @llvm.amdgcn.wavefrontsize(); %u = urem i32 %b, %t; %r = call i32 @llvm.amdgcn.wave.shuffle(i32 %a, i32 %u)",
		want:  func(w wave, lane int) uint32 { return w.a[int(w.b[lane])%len(w.a)] }, whole: true,
	})
}

// Each of these stores the two numbers, overwrites a part and loads one, at addresses that llc cannot tell to be the same.
func memoryOperations() (operations []waveOperation) {
	for _, space := range []int{0, 1, 3, 5} {
		base := "%start2 = add i32 %start, 4096; %p = inttoptr i32 %start2 to PTR"
		if space == 5 {
			base = "%p = alloca [8 x i32], align 16, addrspace(5)"
		}
		for _, c := range []struct {
			bits   int
			extend string
			want   func(part uint32) uint32
		}{
			{8, "zext", func(x uint32) uint32 { return uint32(uint8(x)) }}, {8, "sext", func(x uint32) uint32 { return uint32(int8(x)) }},
			{16, "zext", func(x uint32) uint32 { return uint32(uint16(x)) }}, {16, "sext", func(x uint32) uint32 { return uint32(int16(x)) }},
			{32, "bitcast", func(x uint32) uint32 { return x }},
		} {
			lines := base + "; %t = insertelement <4 x i32> splat (i32 7), i32 %a, i32 1; store <4 x i32> %t, PTR %p, align 16; " +
				"%q = getelementptr inbounds i8, PTR %p, i32 %c; %q2 = getelementptr inbounds i8, PTR %q, i32 8; " +
				"%u = lshr i32 %b, 3; %u2 = NARROW i32 %u to PART; store PART %u2, PTR %q2, align 4; " +
				"%c2 = mul i32 %c, %c; %q3 = getelementptr inbounds i8, PTR %p, i32 %c2; %q4 = getelementptr inbounds i8, PTR %q3, i32 4; " +
				"%q5 = getelementptr inbounds i8, PTR %p, i32 8; %v = load PART, PTR %q4, align 4; %w = load PART, PTR %q5, align 4; " +
				"%v2 = EXTEND PART %v to i32; %w2 = EXTEND PART %w to i32; %r = add i32 %v2, %w2"
			narrow := map[bool]string{false: "trunc", true: "bitcast"}[c.bits == 32]
			operations = append(operations, waveOperation{
				lines: strings.NewReplacer("PTR", fmt.Sprintf("ptr addrspace(%d)", space), "PART", fmt.Sprint("i", c.bits), "EXTEND", c.extend, "NARROW", narrow).Replace(lines),
				want:  func(w wave, lane int) uint32 { return c.want(w.a[lane]) + c.want(w.b[lane]>>3) },
			})
		}
	}
	return operations
}

// These read another lane's record through a scalar base and an index, which gfx1250 scales.
func indexedLoads() (operations []waveOperation) {
	const index = "%zero = call i32 @llvm.amdgcn.readfirstlane(i32 %c); %wideZero = zext i32 %zero to i64; %base = add i64 %wideZero, RECORDS; " +
		"%p = inttoptr i64 %base to PTR; %t = and i32 %b, 31; %u = PICK; %v = mul i32 %u, STRIDE; %w = zext i32 %v to i64; " +
		"%q = getelementptr inbounds TYPE, PTR %p, i64 %w; %x = load TYPE, PTR %q; "
	for _, c := range []struct {
		bits  int
		lines string
		want  func(a uint32) uint32
	}{
		{16, "%r = sext i16 %x to i32", func(a uint32) uint32 { return uint32(int16(a)) }},
		{32, "%r = add i32 %x, 1", func(a uint32) uint32 { return a + 1 }},
		{64, "%y = lshr i64 %x, 3; %r = trunc i64 %y to i32", func(a uint32) uint32 { return a >> 3 }},
	} {
		fill := func(space int, pick string) string {
			return strings.NewReplacer("RECORDS", fmt.Sprint(records), "PTR", fmt.Sprintf("ptr addrspace(%d)", space), "PICK", pick,
				"STRIDE", fmt.Sprint(8*recordBytes/c.bits), "TYPE", fmt.Sprint("i", c.bits)).Replace(index + c.lines)
		}
		operations = append(operations, waveOperation{
			lines: fill(1, "add i32 %t, 0"), want: func(w wave, lane int) uint32 { return c.want(w.a[w.b[lane]&31]) },
		}, waveOperation{
			lines: fill(4, "call i32 @llvm.amdgcn.readfirstlane(i32 %t)"), want: func(w wave, _ int) uint32 { return c.want(w.a[w.b[0]&31]) }, whole: true,
		})
	}
	return operations
}

func (c *tally) compareWithHost(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 1))
	for number, g := range gpus[1:] { // the first has no DPP
		var chosen []waveOperation
		var ir strings.Builder
		for k, o := range slices.Concat(crossLaneOperations(), memoryOperations(), indexedLoads()) {
			if *all || k%5 == number%5 {
				chosen = append(chosen, o)
				fmt.Fprintf(&ir, "define amdgpu_kernel void @f%d() {\n%s", k, laneRecord)
				for at, name := range []string{"a", "b", "c"} {
					fmt.Fprintf(&ir, "%%at.%s = getelementptr i64, ptr addrspace(1) %%record, i64 %d\n%%%[1]s = load i32, ptr addrspace(1) %%at.%[1]s\n", name, at)
				}
				ir.WriteString(strings.ReplaceAll(o.lines, "; ", "\n") + "\n%z = zext i32 %r to i64\n" + storeResult)
			}
		}
		flags := []string{"-amdgpu-atomic-optimizer-strategy=DPP", "-disable-promote-alloca-to-vector", "-disable-promote-alloca-to-lds"}
		for at, code := range g.compile(t, ir.String(), flags...) {
			if !c.admit(code) {
				continue
			}
			for trial := range 4 {
				c.values += randomWave(random, code.Lanes, chosen[at].whole || trial == 0).check(t, g, code, chosen[at].want)
			}
		}
	}
}
