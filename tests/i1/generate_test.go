package i1

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// draft is a function's text by blocks. PHIs are written last, when all values are known.
type draft struct {
	*booleans
	phis, code [][]string
	names      int
}

func newDraft(random *rand.Rand) *draft {
	v := newBooleans(random)
	return &draft{booleans: v, phis: make([][]string, len(v.succs)), code: make([][]string, len(v.succs))}
}

func (d *draft) name() string {
	d.names++
	return fmt.Sprintf("%%v%d", d.names)
}

func (d *draft) emit(b int, format string, args ...any) {
	d.code[b] = append(d.code[b], fmt.Sprintf(format, args...))
}

// value emits a line that starts with a new name, and returns the name.
func (d *draft) value(b int, format string, args ...any) string {
	name := d.name()
	d.emit(b, name[:1]+name+format, args...)
	return name
}

func (d *draft) reservePHIs(b int) {
	for range min(len(d.preds[b]), 2) * d.random.IntN(3) {
		if len(d.preds[b]) > 1 || d.random.IntN(3) == 0 {
			d.phis[b] = append(d.phis[b], d.name())
		}
	}
	d.defined[b] = append(d.defined[b], d.phis[b]...)
}

// text joins the blocks, with the lines that label and phi give.
func (d *draft) text(label func(b int) string, phi func(b int, name string) string) string {
	var lines []string
	for b := range d.succs {
		lines = append(lines, label(b))
		for _, name := range d.phis[b] {
			lines = append(lines, phi(b, name))
		}
		lines = append(lines, d.code[b]...)
	}
	return "  " + strings.Join(lines, "\n  ") + "\n"
}

// randomIR returns an IR function. Volatile accesses keep its blocks and values apart.
func randomIR(random *rand.Rand, name string) string {
	d := newDraft(random)
	uniformBranches := random.IntN(5) // in fourths
	compare := func(b int, uniform bool) string {
		if uniform {
			return d.value(b, " = icmp ugt i32 %%uniform, %d", random.IntN(1000))
		}
		loaded := d.value(b, " = load volatile i32, ptr addrspace(3) %%lane")
		return d.value(b, " = icmp ult i32 %s, %d", loaded, 1+random.IntN(60))
	}
	for b, succs := range d.succs {
		d.reservePHIs(b)
		d.defined[b] = append(d.defined[b], compare(b, random.IntN(8) == 0))
		if random.IntN(3) == 0 {
			d.defined[b] = append(d.defined[b], d.value(b, " = %s i1 %s, %s", d.oneOf("and", "or", "xor"), d.available(b), d.available(b)))
		}
		stored := "0"
		if random.IntN(3) > 0 {
			stored = d.value(b, " = select i1 %s, i32 %d, i32 7", d.available(b), 8+b)
		}
		d.emit(b, "store volatile i32 %s, ptr addrspace(3) %%lane", stored)
		switch len(succs) {
		case 0:
			d.emit(b, "ret void")
		case 1:
			d.emit(b, "br label %%b%d", succs[0])
		default:
			condition := compare(b, true)
			if random.IntN(4) >= uniformBranches {
				condition = d.oneOf(compare(b, false), d.available(b))
			}
			d.emit(b, "br i1 %s, label %%b%d, label %%b%d", condition, succs[0], succs[1])
		}
	}
	body := d.text(func(b int) string { return fmt.Sprintf("b%d:", b) }, func(b int, name string) string {
		var inputs []string
		for _, p := range d.preds[b] {
			input := d.oneOf(d.available(p), d.available(p), d.oneOf("true", "false", "true", "false", "undef", "poison"))
			inputs = append(inputs, fmt.Sprintf("[%s, %%b%d]", input, p))
		}
		return name + " = phi i1 " + strings.Join(inputs, ", ")
	})
	return fmt.Sprintf("define amdgpu_ps void @%s(i32 inreg %%uniform, ptr addrspace(3) %%lane) {\n%s}\n", name, body)
}

// randomMIR returns a machine function. llc gives divergent branches a
// structure before it selects instructions; here they keep any shape.
func randomMIR(random *rand.Rand, name string, wave int) string {
	d := newDraft(random)
	d.emit(0, "%%x:vgpr_32 = V_MOV_B32_e32 1, implicit $exec")
	compare := func(b int) string {
		return d.value(b, ":sreg_%d = V_CMP_LT_U32_e64 %d, %%x, implicit $exec", wave, random.IntN(60))
	}
	boolean := func(b int) string {
		switch random.IntN(8) {
		case 0:
			return d.value(b, ":vreg_1 = IMPLICIT_DEF")
		case 1, 2, 3:
			return d.value(b, ":vreg_1 = COPY %s", d.value(b, ":sreg_%d = S_MOV_B%[1]d %s", wave, d.oneOf("0", "-1")))
		}
		return d.value(b, ":vreg_1 = COPY %s", compare(b))
	}
	for b, succs := range d.succs {
		d.reservePHIs(b)
		for range 1 + random.IntN(2) {
			d.defined[b] = append(d.defined[b], boolean(b))
		}
		if random.IntN(3) > 0 {
			d.value(b, ":%s = COPY %s", d.oneOf("vgpr_32", fmt.Sprint("sreg_", wave)), d.available(b))
		}
		switch {
		case len(succs) == 0:
			d.emit(b, "S_ENDPGM 0")
			continue
		case len(succs) == 2 && random.IntN(3) == 0:
			d.emit(b, "S_CMP_LG_U32 %d, 0, implicit-def $scc", b)
			d.emit(b, "S_CBRANCH_SCC1 %%bb.%d, implicit $scc", succs[1])
		case len(succs) == 2:
			d.value(b, ":sreg_%d = SI_IF %s, %%bb.%d, implicit-def $exec, implicit-def dead $scc, implicit $exec", wave, compare(b), succs[1])
		}
		d.emit(b, "S_BRANCH %%bb.%d", succs[0])
	}
	body := d.text(func(b int) string { return fmt.Sprintf("bb.%d:", b) }, func(b int, name string) string {
		var inputs []string
		for _, p := range d.preds[b] {
			inputs = append(inputs, fmt.Sprintf("%s, %%bb.%d", d.available(p), p))
		}
		return name + ":vreg_1 = PHI " + strings.Join(inputs, ", ")
	})
	return fmt.Sprintf("---\nname: %s\ntracksRegLiveness: true\nbody: |\n%s...\n", name, body)
}
