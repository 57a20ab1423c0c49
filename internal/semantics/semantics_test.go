package semantics

import (
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// plain makes an instruction of registers, with controls that change nothing.
func plain(cpu *targets.Subtarget, op *targets.Opcode) Instance {
	in := Instance{Lanes: 64, Instr: &mir.Instr{Op: op.Name, Mem: "(load (s32), addrspace 5)", NumDefs: int32(op.NumDefs), NumExplicit: int32(len(op.Operands))}}
	for k, info := range op.Operands {
		o, width := mir.Operand{Kind: mir.Immediate}, 32
		if class := cpu.OperandClass(op, k); class != nil || info.TypeIndex >= 0 || k < op.NumDefs {
			if o = (mir.Operand{Kind: mir.Register, Reg: 1}); class != nil {
				width = class.Bits
			}
		}
		if k < op.NumDefs {
			o.Flags = mir.Def
		}
		in.Instr.Ops, in.Widths = append(in.Instr.Ops, o), append(in.Widths, width)
	}
	return in
}

// Every entry must give some real opcode a meaning, and no formula may be faulty for any.
func TestShippedEntriesAreLive(t *testing.T) {
	target := targets.Lookup("amdgpu")
	set, err := Load(target)
	if err != nil {
		t.Fatal(err)
	}
	cpu, _ := target.Subtarget("gfx90a", "")
	live := map[*entry]bool{}
	for name := range target.OpcodeNames("") {
		op := target.Opcode(mir.Intern(name))
		if op.Is(targets.IsEncoding) || !set.Describes(op.Name) {
			continue
		}
		m, err := set.Meaning(cpu, plain(cpu, op))
		if err != nil {
			t.Fatal(err)
		}
		if e := set.lookUp(op.Name).entry; !m.Opaque && m.Effect == e.effect || strings.HasSuffix(name, "CMP") {
			live[e] = true
		}
	}
	for _, e := range slices.DeleteFunc(slices.Clone(set.entries), func(e *entry) bool { return live[e] }) {
		t.Errorf("%v describes no opcode", e.opcodes())
	}
}

// Beside a user's file, even an empty one, the shipped files are checked whole.
func TestShippedFilesHaveNoFault(t *testing.T) {
	for _, name := range targets.Names() {
		if _, err := Load(targets.Lookup(name), File{}); err != nil {
			t.Error(err)
		}
	}
}

func TestFaultsInAUsersFile(t *testing.T) {
	for text, want := range map[string]string{
		"perLane:\n  V_SIN_F32: scr0":                           "own.yaml:2:14: error: unknown name",
		"perLane:\r\n  V_SIN_F32: src0 +\r\n":                   "own.yaml:2:14: error: unexpected token",
		"perLane:\n  V_SIN_F32: sine(src0)":                     "own.yaml:2:14: error: no function sine takes 1",
		"perLane:\n  V_SIN_F32: {vdts: src0}":                   "own.yaml:2:15: error: unknown name",
		"perLane:\n  V_SNI_F32: src0":                           "own.yaml:2:3: error: unknown opcode",
		"perlane: {}":                                           "own.yaml:1:1: error: unknown key",
		"perLane: [a]":                                          "own.yaml:1:10: error: expected keys",
		"perLane:\n  V_SIN_F32: a ? b : c":                      "own.yaml:2:1: error: mapping values",
		"target: amdgup":                                        "own.yaml:1:9: error: unknown target",
		"registers: [exce]":                                     "own.yaml:1:13: error: amdgpu has no register",
		"special: {S_NOP: never}":                               "own.yaml:1:18: error: expected one of",
		"perLane:\n  V_SIN_F32: {load: {as: x, address: src0}}": "own.yaml:2:21: error: an access without data needs bytes",
		"wholes: {vgpr_23: 32}":                                 "own.yaml:1:10: error: unknown class",
		"perLane:\n  V_SIN_F32: {load: {address: src0}}":        "own.yaml:2:21: error: an access needs",
	} {
		if _, err := Load(targets.Lookup("amdgpu"), File{"own.yaml", []byte(text)}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAFileForAnotherTargetIsSkipped(t *testing.T) {
	own := File{"own.yaml", []byte("\uFEFFtarget: amdgpu\nperLane:\n  V_SIN_F32: src0\n")}
	for name, want := range map[string]bool{"amdgpu": true, "generic": false, "x86": false} {
		set, err := Load(targets.Lookup(name), own)
		if err != nil || set.Describes(mir.Intern("V_SIN_F32_e64")) != want {
			t.Errorf("%s: error %v, or the entry is not %v", name, err, want)
		}
	}
}
