package amdgpu

import (
	"cmp"
	_ "embed"
	"regexp"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/table"
)

//go:embed encodings.tsv
var encodings string

// MachineCode has the facts that lead from assembly and code objects to machine IR, and back.
// It serves the rewrite command, and may change in any release.
type MachineCode struct{}

// Opcode returns the opcode that stands for an encoding in machine IR.
func (MachineCode) Opcode(encoding string) string {
	return cmp.Or(table.Table(encodings).Find("encoding", encoding).Field(0), encoding)
}

// Encodings returns those of an opcode, on any CPU.
func (MachineCode) Encodings(opcode string) (names []string) {
	for name := range table.Table(encodings).NamesWith("encoding", opcode) {
		names = append(names, name)
	}
	return names
}

// CPU returns the one that has a number in the flags of an ELF header, or "".
func (MachineCode) CPU(number int) string {
	return table.Table(encodings).Find("machine", strconv.Itoa(number)).Field(0)
}

// Register returns the name in machine IR of one of the assembler's registers.
func (MachineCode) Register(name string) string {
	name = strings.ToLower(name)
	for _, generation := range []string{"_ci", "_vi", "_gfx9plus", "_gfxpre11", "_gfx11plus"} {
		name = strings.TrimSuffix(name, generation)
	}
	return name
}

// Spell returns a register of machine IR as assembly has it.
func (MachineCode) Spell(register string) string {
	m := regexp.MustCompile(`^(?:([vas])gpr|(ttmp))(\d+)(?:_(l)o16|_(h)i16|_.*?(\d+))?$`).FindStringSubmatch(register)
	switch {
	case m == nil:
		return strings.NewReplacer("flat_scr", "flat_scratch", "sgpr_null64", "null", "sgpr_null", "null").Replace(register)
	case m[6] != "":
		return m[1] + m[2] + "[" + m[3] + ":" + m[6] + "]"
	case m[4]+m[5] != "":
		return m[1] + m[2] + m[3] + "." + m[4] + m[5]
	}
	return m[1] + m[2] + m[3]
}

// Significant returns the bits of an opcode's simm16 that machine IR holds, or -1 for a signed number.
func (MachineCode) Significant(opcode string, has func(feature string) bool) int64 {
	switch {
	case opcode == "S_WAITCNT_DEPCTR" && has("gfx10_b-encoding"):
		return 0xff9f
	case opcode == "S_WAITCNT_DEPCTR":
		return 0xff1f
	case opcode == "S_NOP" || strings.HasPrefix(opcode, "S_WAIT") || strings.Contains(opcode, "ETREG_"):
		return 0xffff
	}
	return -1
}

// Role says what an opcode does to the flow of control, or to an address of code. It is "" or one of these:
//
//	branch, goto, call   go a distance in words that the low half of the first word holds; a call's result links back
//	jump, call-register  go to the address in the last operand
//	jump-by              goes as many bytes as the last operand says
//	fork                 goes on, or goes where no operand says
//	stop                 ends the program
//	pc                   gives the address of the next instruction
//	move, add, subtract, absolute, select, load   compute the low half of an address
//	carry                computes the high half
//	restore              takes a scalar from a vector register, as a function does with its return address
//	index-on, index-off  start and end the mode in which M0 is added to the vector registers that Indexed names
//	relative             adds M0 to the number of a register of its own
//	bank                 sets the high bits of the numbers of vector registers for what follows
//	filler               pads a section
//	export               is found only in a graphics shader
func (MachineCode) Role(opcode string) string {
	switch opcode {
	case "S_BRANCH":
		return "goto"
	case "S_CALL_B64":
		return "call"
	case "S_SETPC_B64", "S_RFE_B64", "S_RFE_RESTORE_B64":
		return "jump"
	case "S_SWAPPC_B64":
		return "call-register"
	case "S_ADD_PC_I64":
		return "jump-by"
	case "S_CBRANCH_G_FORK", "S_CBRANCH_JOIN":
		return "fork"
	case "S_ENDPGM", "S_ENDPGM_SAVED", "S_ENDPGM_ORDERED_PS_DONE", "S_CODE_END":
		return "stop"
	case "S_GETPC_B64":
		return "pc"
	case "S_MOV_B32", "S_MOV_B64", "S_MOVK_I32":
		return "move"
	case "S_ADD_U32", "S_ADD_I32", "S_ADD_U64":
		return "add"
	case "S_SUB_U32", "S_SUB_I32", "S_SUB_U64":
		return "subtract"
	case "S_ABS_I32":
		return "absolute"
	case "S_CSELECT_B32", "S_CSELECT_B64":
		return "select"
	case "S_LOAD_DWORDX2_IMM", "S_LOAD_DWORDX2_SGPR", "S_LOAD_DWORDX2_SGPR_IMM":
		return "load"
	case "S_ADDC_U32", "S_SUBB_U32":
		return "carry"
	case "V_READLANE_B32", "V_READFIRSTLANE_B32":
		return "restore"
	case "S_SET_GPR_IDX_ON":
		return "index-on"
	case "S_SET_GPR_IDX_OFF":
		return "index-off"
	case "S_SET_VGPR_MSB":
		return "bank"
	case "S_NOP":
		return "filler"
	}
	if strings.HasPrefix(opcode, "S_CBRANCH_") || strings.HasPrefix(opcode, "S_SUBVECTOR_LOOP_") {
		return "branch"
	} else if opcode == "EXP" || strings.HasPrefix(opcode, "EXP_") {
		return "export"
	} else if strings.Contains(opcode, "_MOVREL") || strings.HasPrefix(opcode, "V_SWAPREL") {
		return "relative"
	}
	return ""
}

// Indexed returns the operands of an opcode that name only the first of the vector registers that it may touch.
// mode is the last operand of the instruction that has turned indexing on, or 0.
func (MachineCode) Indexed(opcode string, mode int64) (operands []string) {
	for bit, name := range []string{"src0", "src1", "src2", "vdst"} {
		if mode>>bit&1 != 0 && strings.HasPrefix(opcode, "V_") {
			operands = append(operands, name)
		}
	}
	switch kind, _, _ := strings.Cut(opcode, "_B32"); kind {
	case "V_MOVRELS":
		return []string{"src0"}
	case "V_MOVRELD":
		return []string{"vdst"}
	case "V_MOVRELSD", "V_MOVRELSD_2", "V_SWAPREL":
		return []string{"src0", "vdst"}
	}
	return operands
}

// Text returns a piece of machine IR, by its purpose:
//
//	link       the register in which the calling convention passes the return address
//	return     the opcode of a jump to that
//	preserved  the mask of what a call by that convention keeps
//	unknown    an instruction that may do anything; the hazard rules know it by its write of the program counter
//	slot       an instruction that only takes one wait state
//	alu-slot   and one that also counts as a vector ALU instruction
//
// and, as assembly, entry-mark and exit-mark: an instruction after which control goes on, and one after which it does not.
// memory-waits and scalar-waits are words for the waits that llc inserts outside its hazard pass.
func (MachineCode) Text(purpose string) string {
	switch purpose {
	case "link":
		return "sgpr30_sgpr31"
	case "return":
		return "S_SETPC_B64_return"
	case "preserved":
		return "csr_amdgpu"
	case "unknown":
		return `INLINEASM &"", 1, implicit-def $pc_reg`
	case "entry-mark":
		return "s_nop 0"
	case "exit-mark":
		return "s_endpgm"
	case "memory-waits":
		return "waits for memory (s_waitcnt and the like)"
	case "scalar-waits":
		return "gfx12's s_wait_alu for scalar registers"
	case "slot":
		return "S_NOP 0"
	case "alu-slot":
		return "V_NOP_e32 implicit $exec"
	}
	panic("no text for " + purpose)
}
