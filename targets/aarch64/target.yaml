# `go generate ./targets` joins these facts with LLVM's into tables.tsv.
dump: aarch64-unknown-linux
triples: ["aarch64*", "arm64*"]
defaultCPU: generic
ambient: [fpcr]
reserved: [sp, xzr, fpcr]

# LLVM's flag also marks opcodes that need more than a swap, so these are listed.
commutes:
  - opcodes: ["ADD[WX]rr", "ADDS[WX]rr", "AND[WX]rr", "ANDS[WX]rr", "ORR[WX]rr", "EOR[WX]rr", "ADC[WX]r",
              "MADD[WX]rrr", "MSUB[WX]rrr", "[SU]MADDLrrr", "[SU]MSUBLrrr", "[SU]MULHrr",
              "ADDv*i*", "MULv*i8", "MULv*i16", "MULv*i32", "ANDv*i8", "ORRv*i8", "EORv*i8"]
