# `go generate ./targets` joins these facts with LLVM's into tables.tsv.
# Register widths are those of RV64.
dump: riscv64-unknown-linux
triples: ["riscv32*", "riscv64*"]
defaultCPU: generic
ambient: [frm, vl, vtype, vxrm]
reserved: [x0, x2, x3, x4, frm, fflags, vl, vtype, vxrm, vxsat, vlenb, fcsr, ssp, sf_vcix_state]
constant: [x0_pair]
frame: [x2, x8, x9]
preserveAll: [interrupt]
systems:
  - {dump: riscv64-unknown-linux, machines: ["generic-rv64 +d,+v"], also: [x1]}

properties:
  - {name: isPosition, opcodes: [KCFI_CHECK]}
  - {name: isFrameAdjustment, opcodes: ["ADJCALLSTACK*"]}
landingMarkers: {AUIPC: [x0]} # LPAD

# LLVM's flag also marks opcodes that need more than a swap, so these are listed.
commutes:
  - opcodes: [ADD, ADDW, AND, OR, XOR, XNOR, MUL, MULW, MULH, MULHU, MIN, MINU, MAX, MAXU]

# With these sources swapped, the condition has to change too.
mirrors:
  - {opcodes: ["Select_*_Using_CC_GPR", "PseudoCCMOVGPR*"], swap: [4, 5], at: 3, exchanged: [[0, 1], [2, 3], [4, 5]]}
  - {opcodes: [BEQ, BNE], swap: [0, 1]}

roles:
  - {type: 78, as: [cond]}
  - {opcodes: [BEQ, BNE, BLT, BGE, BLTU, BGEU], as: [target]}
  - opcodes: ["L[BHWD]", "L[BHW]U", "S[BHWD]", "F[LS][HWDQ]", "[LS][HW]_INX", "[LS]D_RV32", "PREFETCH_[IRW]",
              "C_[LS][BHWD]", "C_L[BH]U", "C_[LS][WD]SP", "C_F[LS][WD]", "C_F[LS][WD]SP"]
    as: [base, offset]
groups: {address: base offset}

files:
  - {name: gpr, classes: &integers [gpr, gprf32, gprf16, gprpair], numbered: *integers}
  - {name: fpr, classes: &floats [fpr16, fpr32, fpr64, fpr128], numbered: *floats}
  - {name: vector, classes: &vectors [vr, vrm2, vrm4, vrm8], numbered: *vectors}

aliases: {native: generic} # which CPU that is, only the machine that ran llc knows
assembler: {source: RISCVAsmParser.cpp, entrySize: 16}
modeFeatures: [32bit, 64bit]
tripleFeatures:
  - {name: rv32, to: +32bit, when: ["riscv32*"]}
  - {name: rv64, to: +64bit, when: ["riscv64*"]}

# Pseudos that have the needs of another opcode, beyond the vector ones that LLVM maps.
like:
  - {pattern: 'PseudoCC(.*)', is: $1}
  - {pattern: 'PseudoLong(.*)', is: $1}
  - {pattern: 'PseudoQuiet(.*)', is: $1}
  - {pattern: 'PseudoFROUND_(.*)', is: FADD_$1}
  - {pattern: 'Pseudo(VSETI?VLI).*', is: $1}
  - {pattern: '(C_.*|[LS][HW])_INX', is: $1}
  - {pattern: FMV_X_W_FPR64, is: FMV_X_W}
needs:
  - {name: h, opcodes: ["HFENCE_*"]} # an alias of these lacks the condition
  - {name: zve32x, opcodes: ["PseudoV*", "PseudoReadVL*", WriteVXRMImm]}
  - {name: zve64x, opcodes: ["PseudoV*_E64", "PseudoV*_E64_*", "PseudoV[LS]*E64*_V_*"]}
  - {name: zalrsc, opcodes: ["PseudoAtomic*", "PseudoMasked*", "PseudoCmpXchg*"]}
  - {name: 64bit, opcodes: ["PseudoAtomic*64", PseudoCmpXchg64]}
  - {name: f, opcodes: ["Select_FPR32_*"]}
  - {name: d, opcodes: ["Select_FPR64_*", BuildPairF64Pseudo, SplitF64Pseudo]}

# An immediate takes the values that LLVM's verifier accepts for its operand
# type, which are fewer on RV32. These are the types that it does not know.
probe: [verified, riscv32-unknown-linux, 32bit]
immediates:
  - {type: 22, values: "6:32"}
  - {type: 24, values: "0:2 4:8:4 15:16 31"}
  - {type: 38, values: "0:2047"}
  - {type: 40, values: "0:16380:4"}
  - {type: 59, values: "-512:1023"}
  - {type: 62, values: "-32768:32767"}
  - {type: 84} # SiFive's vtype, which is too sparse to find
