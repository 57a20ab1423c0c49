package hazards

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

const (
	writeSGPR = "$sgpr0 = V_READFIRSTLANE_B32 $vgpr250, implicit $exec"
	readSGPR  = "$vgpr250 = BUFFER_LOAD_DWORD_OFFSET $sgpr96_sgpr97_sgpr98_sgpr99, $sgpr0, 0, 0, 0, implicit $exec"
)

var amdgpu = targets.Lookup("amdgpu")

// opcodes lists those that MIR can hold and that pass the test.
func opcodes(keep func(*targets.Opcode) bool) []*targets.Opcode {
	var found []*targets.Opcode
	for name := range amdgpu.OpcodeNames("") {
		if op := amdgpu.Opcode(mir.Intern(name)); !op.Is(targets.IsEncoding) && keep(op) {
			found = append(found, op)
		}
	}
	return found
}

// instance spells an instruction whose operand `probed` starts at register 0 of its file, and whose
// other registers are far from there. Source modifiers have the given value, and other immediates 0.
// It returns "" if that operand is no register.
func instance(cpu *targets.Subtarget, op *targets.Opcode, probed, modifiers int) string {
	operands := make([]string, len(op.Operands))
	for k, info := range op.Operands {
		class := cpu.OperandClass(op, k)
		switch {
		case info.TiedTo >= 0:
			operands[k] = operands[info.TiedTo]
		case class != nil && k == probed:
			operands[k] = member(class, 0)
		case class != nil:
			operands[k] = member(class, 32+32*(k%2))
		case k == probed:
			return ""
		case strings.HasSuffix(info.Name.String(), "_modifiers"):
			operands[k] = fmt.Sprint(modifiers)
		case info.Name.String() == "dpp_ctrl" && cpu.Has("gfx90a-insts"):
			operands[k] = "336" // row_newbcast, which every DPP opcode can have
		default:
			operands[k] = "0"
		}
	}
	sources := slices.Clone(operands[op.NumDefs:])
	for _, r := range op.ImplicitDefs {
		sources = append(sources, "implicit-def $"+r.Name().String())
	}
	for _, r := range op.ImplicitUses {
		sources = append(sources, "implicit $"+r.Name().String())
	}
	text := op.Name.String() + " " + strings.Join(sources, ", ")
	if op.NumDefs > 0 {
		text = strings.Join(operands[:op.NumDefs], ", ") + " = " + text
	}
	return text
}

func member(class *targets.Class, index int) string {
	for _, file := range []string{"vgpr", "agpr", "sgpr"} {
		if r := amdgpu.RegisterAt(file, index, class.Bits); r != mir.NoReg && class.Contains(r) {
			return "$" + r.Name().String()
		}
	}
	return "$noreg"
}

func subtarget(t *testing.T, cpu string) *targets.Subtarget {
	t.Helper()
	found, err := amdgpu.Subtarget(cpu, "")
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestMetaOpcodesAreNoWaitStates(t *testing.T) {
	metas := opcodes(func(op *targets.Opcode) bool { return op.Is(targets.IsMeta) })
	if len(metas) < 10 {
		t.Fatalf("only %d meta opcodes", len(metas))
	}
	var input, want [][]string
	for _, op := range metas {
		meta := instance(subtarget(t, "gfx900"), op, -1, 0)
		if op.NumDefs > 0 {
			_, rest, _ := strings.Cut(meta, " = ")
			meta = "$vgpr9 = " + rest
		}
		input = append(input, []string{"bb.0:", writeSGPR, meta, readSGPR})
		want = append(want, []string{"bb.0:", writeSGPR, meta, "S_NOP 4", readSGPR})
	}
	got := bodies(group{cpu: "gfx900"}.run(t, rewrite, pass, mirFile(input)))
	for k, lines := range bodies(mirFile(want)) {
		if !slices.Equal(got[k], lines) {
			t.Errorf("%s:\n%s", metas[k].Name, difference(lines, got[k]))
		}
	}
}

// Probes write and read register 0 of a file, or state that no operand names.
var (
	probes = []string{
		writeSGPR,
		readSGPR,
		"$sgpr0 = S_MOV_B32 0",
		"$m0 = S_MOV_B32 0",
		"$vgpr0 = V_RCP_F32_e32 $vgpr250, implicit $mode, implicit $exec",
		"$vgpr250 = V_MOV_B32_e32 $vgpr0, implicit $exec",
		"V_CMPX_EQ_U32_e32 0, $vgpr250, implicit-def $vcc, implicit-def $exec, implicit $exec",
		"BUFFER_STORE_DWORDX4_OFFSET $vgpr0_vgpr1_vgpr2_vgpr3, $sgpr96_sgpr97_sgpr98_sgpr99, 0, 0, 0, 0, implicit $exec",
		"S_SETREG_IMM32_B32 0, 0, implicit-def $mode, implicit $mode",
	}
	agprProbes = slices.Concat(probes, []string{
		"$agpr0 = V_ACCVGPR_WRITE_B32_e64 0, implicit $exec",
		"$vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr0, implicit $exec",
		"$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_16X16X4F32_e64 $vgpr250, $vgpr250, $agpr0_agpr1_agpr2_agpr3, 0, 0, 0, implicit $mode, implicit $exec",
	})
	matrixProbes = slices.Concat(agprProbes, []string{
		"$vgpr0 = V_DOT4C_I32_I8_e32 $vgpr250, $vgpr250, $vgpr0, implicit $exec",
		"$vgpr0_vgpr1 = V_MFMA_F64_4X4X4F64_vgprcd_e64 $vgpr250_vgpr251, $vgpr250_vgpr251, $vgpr0_vgpr1, 0, 0, 0, implicit $mode, implicit $exec",
		"$vgpr0_vgpr1_vgpr2_vgpr3 = V_MFMA_I32_4X4X4I8_vgprcd_e64 $vgpr250, $vgpr250, $vgpr0_vgpr1_vgpr2_vgpr3, 0, 0, 0, implicit $mode, implicit $exec",
	})
)

// forms gives an instance of the opcode for each register operand, and for each op_sel bit.
func forms(cpu *targets.Subtarget, op *targets.Opcode) []string {
	const sourceHigh, resultHigh = 4, 8
	found := []string{instance(cpu, op, -1, 0), instance(cpu, op, 0, sourceHigh), instance(cpu, op, 0, resultHigh)}
	for k := range op.Operands {
		found = append(found, instance(cpu, op, k, 0))
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(form string) bool { return form == "" })
}

var refusedBlock = regexp.MustCompile(`- basic block: %bb\.(\d+)`)

// verified drops the instructions that llc's verifier refuses, for their modifiers or the constant bus.
func verified(cpu string, instructions []string) []string {
	var body []string
	for k, instruction := range instructions {
		body = append(body, fmt.Sprintf("bb.%d:", k), instruction)
	}
	command := exec.Command(llc, "-x", "mir", "-mtriple=amdgcn", "-mcpu="+cpu, "-run-pass=none", "-o", "-")
	command.Stdin = strings.NewReader(mirFile([][]string{body}))
	complaints, _ := command.CombinedOutput() // it fails if it refuses any
	for _, match := range refusedBlock.FindAllSubmatch(complaints, -1) {
		k, _ := strconv.Atoi(string(match[1]))
		instructions[k] = ""
	}
	return slices.DeleteFunc(instructions, func(instruction string) bool { return instruction == "" })
}

// TestOpcodes holds the rules' opcode sets to llc's, with each probe before and after an opcode.
// It takes one opcode for every five of -functions.
func TestOpcodes(t *testing.T) {
	for _, g := range []group{
		{cpu: "gfx600", templates: probes},
		{cpu: "gfx908", templates: agprProbes},
		{cpu: "gfx90a", templates: matrixProbes},
		{cpu: "gfx950", templates: matrixProbes},
	} {
		t.Run(g.cpu, func(t *testing.T) {
			cpu := subtarget(t, g.cpu)
			all := opcodes(func(op *targets.Opcode) bool {
				family, _, _ := strings.Cut(op.Name.String(), "_")
				machine := slices.Contains([]string{"V", "S", "DS", "BUFFER", "TBUFFER", "FLAT", "GLOBAL", "SCRATCH", "EXP"}, family)
				crashesLLC := strings.HasSuffix(op.Name.String(), "PERMUTE_B32_agpr")
				return machine && !crashesLLC && !op.Is(targets.IsTerminator) && !op.Is(targets.IsCall) && cpu.Available(op)
			})
			randomFor(t).Shuffle(len(all), func(a, b int) { all[a], all[b] = all[b], all[a] })
			var instructions []string
			for _, op := range all[:min(len(all), max(*functions/5, 1))] {
				instructions = append(instructions, forms(cpu, op)...)
			}
			var drawn [][]string
			for _, instruction := range verified(g.cpu, instructions) {
				body := []string{"bb.0:"}
				for _, probe := range g.templates {
					body = append(body, probe, instruction, probe, "S_NOP 15", "S_NOP 15")
				}
				drawn = append(drawn, body)
			}
			g.check(t, mirFile(drawn))
		})
	}
}
