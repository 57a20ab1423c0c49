# The opcodes that all targets share. `go generate ./targets` joins these facts
# with LLVM's into tables.tsv.
dump: aarch64-unknown-linux

properties:
  - {name: isPHI, opcodes: [PHI, G_PHI]}
  - {name: isCopy, opcodes: [COPY]}
  - {name: isLabel, opcodes: [EH_LABEL, GC_LABEL, ANNOTATION_LABEL]}
  - name: isPosition
    opcodes: [EH_LABEL, GC_LABEL, ANNOTATION_LABEL, CFI_INSTRUCTION, LOCAL_ESCAPE, JUMP_TABLE_DEBUG_INFO, RELOC_NONE,
              FENTRY_CALL, PATCHABLE_FUNCTION_ENTER, PATCHABLE_FUNCTION_EXIT, STACKMAP, G_INVOKE_REGION_START]
  - {name: isLifetimeMarker, opcodes: [LIFETIME_START, LIFETIME_END]}
  - {name: mayTrap, opcodes: ["G_[SU]DIV", "G_[SU]REM", "G_[SU]DIVREM"]}
  - {name: isInlineAsm, opcodes: [INLINEASM, INLINEASM_BR]}
  - {name: assumesUpperBits, opcodes: [SUBREG_TO_REG]}

# Opcodes whose first two sources can be swapped.
commutes:
  - {with: [isCommutable]}
  - {opcodes: [G_FMA, G_FMAD, G_STRICT_FMA, G_UADDE, G_SADDE]}

# With these sources swapped, the predicate has to change too.
mirrors:
  - opcodes: [G_ICMP]
    swap: [2, 3]
    at: 1
    exchanged: [[intpred(slt), intpred(sgt)], [intpred(sle), intpred(sge)], [intpred(ult), intpred(ugt)], [intpred(ule), intpred(uge)]]
    kept: [intpred(eq), intpred(ne)]
  - opcodes: [G_FCMP]
    swap: [2, 3]
    at: 1
    exchanged: [[floatpred(olt), floatpred(ogt)], [floatpred(ole), floatpred(oge)], [floatpred(ult), floatpred(ugt)], [floatpred(ule), floatpred(uge)]]
    kept: [floatpred(oeq), floatpred(one), floatpred(ueq), floatpred(une), floatpred(ord), floatpred(uno), floatpred(true), floatpred(false)]
