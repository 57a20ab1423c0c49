package mir

import (
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func mustRead(t testing.TB, text string) ([]*Document, []*Function) {
	t.Helper()
	docs, functions, err := readAll(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return docs, functions
}

// build returns a new instruction with one result, or none for NoReg.
func build(op string, result Reg, operands ...Operand) *Instr {
	i := &Instr{Op: Intern(op)}
	if result != NoReg {
		i.Ops, i.NumDefs = []Operand{{Kind: Register, Reg: result, Flags: Def}}, 1
	}
	i.Ops = append(i.Ops, operands...)
	i.NumExplicit = int32(len(i.Ops))
	return i
}

func nop() *Instr { return build("S_NOP", NoReg, Operand{Kind: Immediate}) }

// An edit gets the function and the instructions that were read.
type edit func(f *Function, is []*Instr)

func remove(ids ...int) edit {
	return func(f *Function, is []*Instr) {
		for _, id := range ids {
			f.Remove(is[id])
		}
	}
}

func nopBefore(id int) edit {
	return func(f *Function, is []*Instr) { f.Insert(nop(), is[id].Block, is[id]) }
}

func replaceWithNop(id int) edit {
	return func(f *Function, is []*Instr) { nopBefore(id)(f, is); f.Remove(is[id]) }
}

func appendNop(f *Function, _ []*Instr) { f.Insert(nop(), f.Blocks[0], nil) }

func retype(f *Function, _ []*Instr) { f.Retype(1, Intern("new"), f.VRegs[1].Type) }

func addRegister(f *Function, _ []*Instr) {
	f.NewVReg(Intern("unused"), 0)
	f.Insert(build("PHI", f.NewVReg(Intern("new"), 0)), f.Blocks[0], f.Blocks[0].First)
}

const entry = "body: |\n  bb.0:\n"

func TestPrintingEdits(t *testing.T) {
	const bundle = entry + "    B {\n      X\n      Y\n    }\n"
	for _, c := range []struct {
		name, before string
		edit         edit
		after        string
	}{
		{"start follows the lists", entry + "    ; c\n    liveins: $a\n\n    X\n", nopBefore(0), entry + "    ; c\n    liveins: $a\n\n    S_NOP 0\n    X\n"},
		{"empty block", entry + "  bb.1:\n", appendNop, entry + "    S_NOP 0\n  bb.1:\n"},
		{"empty block with a list", entry + "  \tliveins: $a ; c\n", appendNop, entry + "  \tliveins: $a ; c\n  \tS_NOP 0\n"},
		{"no last newline", "body: |\r\n  bb.0:\r\n   X", appendNop, "body: |\r\n  bb.0:\r\n   X\r\n   S_NOP 0"},
		{"on the label's line", "body: |\n  bb.0: X\n", nopBefore(0), "body: |\n  bb.0: S_NOP 0\n  X\n"},
		{"removal", entry + "    X\n    Y\n", remove(0), entry + "    Y\n"},
		{"removal keeps comments", entry + "    ; a\n    X ; b\n", remove(0), entry + "    ; a\n    ; b\n"},
		{"replacement keeps comments", entry + "    X 1 /* a */, 2 ; b\n", replaceWithNop(0), entry + "    S_NOP 0 ; /* a */ ; b\n"},
		{"one operand", entry + "    %0:a  = X 1 /* a */,2\n", func(f *Function, is []*Instr) {
			f.SetOperand(&is[0].Ops[2], Operand{Kind: Immediate, Imm: 3})
		}, entry + "    %0:a  = X 1 /* a */,3\n"},
		{"operand against the opcode", entry + "    X%0\n", func(f *Function, is []*Instr) {
			f.SetOperand(&is[0].Ops[0], Operand{Kind: Immediate})
		}, entry + "    X 0\n"},
		{"inferred successors", entry + "    S_BRANCH %bb.7\n  bb.1:\n  bb.7:\n", remove(0), entry + "    successors: %bb.7\n  bb.1:\n  bb.7:\n"},
		{"no successors", entry + "    S_ENDPGM 0\n  bb.1:\n", remove(0), entry + "    successors:\n  bb.1:\n"},
		{"before a bundle", bundle, nopBefore(0), entry + "    S_NOP 0\n    B {\n      X\n      Y\n    }\n"},
		{"in a bundle", bundle, nopBefore(1), entry + "    B {\n      S_NOP 0\n      X\n      Y\n    }\n"},
		{"after a bundle", bundle, appendNop, bundle + "    S_NOP 0\n"},
		{"last of a bundle", bundle, func(f *Function, _ []*Instr) {
			i := nop()
			i.Bundled = true
			f.Insert(i, f.Blocks[0], nil)
		}, entry + "    B {\n      X\n      Y\n      S_NOP 0\n    }\n"},
		{"bundle loses its first", bundle, remove(0), entry + "    X {\n      Y\n    }\n"},
		{"bundle loses its members", bundle, remove(1, 2), entry + "    B\n"},
		{"retyped inline", entry + "    %0:a(s8) = X\n    Y %0:a, %0(s8), %0\n", retype, entry + "    %0:new(s8) = X\n    Y %0:new(s8), %0(s8), %0\n"},
		{"retyped in a table", "registers:\n- id: 0 # é\n  class: 'a' # c\n" + entry, retype, "registers:\n- id: 0 # é\n  class: new # c\n" + entry},
		{"retyped anchor", "registers: [{id: 0, class: &k a}, {id: 1, class: *k}]\n" + entry, retype, "registers: [{id: 0, class: new}, {id: 1, class: a}]\n" + entry},
		{"class outlives the definition", entry + "    %0:a(s8) = X\n    Y %0, %0\n", remove(0), entry + "    Y %0:a(s8), %0\n"},
		{"class outlives the body", "liveins: [{reg: $a, virtual-reg: '%0'}]\n" + entry + "    %0:a = X\n", remove(0),
			"liveins: [{reg: $a, virtual-reg: '%0'}]\nregisters:\n  - { id: 0, class: a }\n" + entry},
		{"new register and PHI", "noPhis: true # c\nnoVRegs: yes\n" + entry, addRegister, "noPhis: false # c\nnoVRegs: false\n" + entry + "    %0:new = PHI\n"},
		{"table grows", "registers:\n  - { id: 8, class: a }\n# c\n" + entry, addRegister,
			"registers:\n  - { id: 8, class: a }\n  - { id: 9, class: new }\n# c\n" + entry + "    %9:new = PHI\n"},
		{"highest number", entry + "    X %0, %4294967295\n", addRegister, entry + "    %1:new = PHI\n    X %0, %4294967295\n"},
		{"second definition", "isSSA: true\n" + entry + "    %0:a = X\n", func(f *Function, _ []*Instr) {
			f.Insert(build("Y", 1), f.Blocks[0], nil)
		}, "isSSA: false\n" + entry + "    %0:a = X\n    %0:a = Y\n"},
		{"call moves", "callSites:\n  - {bb: 0, offset: 0}\n" + entry + "    CALL\n", nopBefore(0), "callSites:\n  - {bb: 0, offset: 1}\n" + entry + "    S_NOP 0\n    CALL\n"},
		{"call goes", "calledGlobals:\n  - {bb: 0, offset: 0}\n  - {bb: 0, offset: 1}\n" + entry + "    CALL 1\n    CALL 2\n", remove(0),
			"calledGlobals:\n  - {bb: 0, offset: 0}\n" + entry + "    CALL 2\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			docs, functions := mustRead(t, "name: f\n"+c.before)
			c.edit(functions[0], slices.Collect(functions[0].Instrs()))
			if got := checkPrinted(t, docs, functions); got != "name: f\n"+c.after {
				t.Errorf("got\n%s\nwant\n%s", got, c.after)
			}
		})
	}
}

func TestQuotedBodyIsLaidOutAnewOnlyWhenEdited(t *testing.T) {
	const text = "--- { name: f, body: \"bb.0:\\n  X\" }\n"
	docs, functions := mustRead(t, text)
	if got := printAll(docs); got != text {
		t.Errorf("got %q", got)
	}
	appendNop(functions[0], nil)
	if got, want := printAll(docs), "---\nname: f\n"+entry+"    X\n    S_NOP 0\n...\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// scramble makes random edits, with no care for what the function means.
func scramble(f *Function, random *rand.Rand) {
	is := slices.Collect(f.Instrs())
	for range min(random.IntN(12)+1, 12*len(f.Blocks)) {
		b, next := f.Blocks[random.IntN(len(f.Blocks))], (*Instr)(nil)
		if at := random.IntN(len(is) + 1); at < len(is) && !is[at].Removed {
			b, next = is[at].Block, is[at]
		}
		switch r := Reg(random.IntN(len(f.VRegs))); random.IntN(6) {
		case 0, 1:
			if next != nil {
				f.Remove(next)
			}
		case 2:
			i := build("IMPLICIT_DEF", f.NewVReg(Intern("new"), 0), Operand{Kind: Register, Reg: r})
			f.Insert(i, b, next)
			is = append(is, i)
		case 3:
			i := nop()
			i.Bundled = b.First != next
			f.Insert(i, b, next)
		case 4:
			if r != NoReg {
				f.Retype(r, Intern("other"), []Sym{0, f.VRegs[r].Type, Intern("s7")}[random.IntN(3)])
			}
		case 5:
			if next != nil && len(next.Ops) > 0 {
				if o := &next.Ops[random.IntN(len(next.Ops))]; o.Kind == Register {
					f.SetOperand(o, Operand{Kind: Register, Reg: r, Flags: o.Flags})
				}
			}
		}
	}
}

// checkRandomEdits checks that edits print right, and that a rollback undoes them.
func checkRandomEdits(t *testing.T, text string, seed uint64) {
	docs, functions := mustRead(t, text)
	before, random := describe(functions), rand.New(rand.NewPCG(seed, 1))
	for range 3 {
		for _, f := range functions {
			scramble(f, random)
			checkChains(t, f)
		}
		checkPrinted(t, docs, functions)
		for _, f := range functions {
			f.Rollback(0)
			checkChains(t, f)
		}
		if printAll(docs) != text || describe(functions) != before {
			t.Fatal("the rollback left a change")
		}
	}
}

func TestRandomEdits(t *testing.T) {
	for _, text := range samples {
		for seed := range uint64(300) {
			checkRandomEdits(t, text, seed)
		}
	}
}

func TestRandomEditsOfCorpus(t *testing.T) {
	for _, path := range mirFiles(t, corpus) {
		t.Run(filepath.Base(path), func(t *testing.T) { checkRandomEdits(t, contents(t, path), 1) })
	}
}

// editSoundly makes each kind of edit to an AMDGPU function, and leaves it valid.
func editSoundly(f *Function) {
	for r := range f.VRegs {
		if f.VRegs[r].Class == Intern("sreg_64") {
			f.Retype(Reg(r), Intern("sreg_64_xexec"), 0)
		}
	}
	for _, i := range slices.Collect(f.Instrs()) {
		f.Insert(clone(i), i.Block, i)
		f.Remove(i)
	}
	for _, b := range f.Blocks {
		next := b.First
		for next != nil && next.isPHI() {
			next = next.Next
		}
		f.Insert(nop(), b, next)
		if !f.NoVRegs() && len(b.Preds) > 0 {
			var incoming []Operand
			for _, pred := range b.Preds {
				value := Operand{Kind: Register, Flags: Undef, Reg: f.NewVReg(Intern("vgpr_32"), 0)}
				incoming = append(incoming, value, Operand{Kind: BlockRef, Imm: int64(pred.Index)})
			}
			f.Insert(build("PHI", f.NewVReg(Intern("vgpr_32"), 0), incoming...), b, b.First)
		}
	}
}

// TestLLCReadsEdits also checks that stripping comments changes nothing for llc.
func TestLLCReadsEdits(t *testing.T) {
	llc, err := exec.LookPath("llc-22")
	if err != nil {
		t.Skip(err)
	}
	for _, path := range mirFiles(t, corpus+"/saved") {
		docs, functions := mustRead(t, contents(t, path))
		for _, f := range functions {
			editSoundly(f)
		}
		text := checkPrinted(t, docs, functions)
		var outputs []string
		for _, input := range slices.Compact([]string{text, StripComments(text)}) {
			command := exec.Command(llc, "-x", "mir", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-run-pass=none", "-o", "-")
			command.Stdin = strings.NewReader(input)
			output, err := command.CombinedOutput()
			if err != nil {
				t.Errorf("%s: %.1000s", path, output)
			}
			outputs = append(outputs, string(output))
		}
		if len(slices.Compact(outputs)) != 1 {
			t.Errorf("%s: llc reads another function without the comments", path)
		}
	}
}
