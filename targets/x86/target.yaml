# `go generate ./targets` joins these facts with LLVM's into tables.tsv.
dump: x86_64-unknown-linux
triples: ["x86_64*", amd64, "i[3-9]86"]
defaultCPU: generic
ambient: [mxcsr, fpcw]
reserved: [rsp, rip, ssp, mxcsr, fpcw, fpsw]

# LLVM's flag also marks opcodes that need more than a swap, such as CMOV and
# SHLD, so these are listed.
commutes:
  - with: [isCommutable]
    opcodes: ["ADD[0-9]*rr", "ADC[0-9]*rr", "AND[0-9]*rr", "OR[0-9]*rr", "XOR[0-9]*rr", "IMUL[0-9]*rr", "TEST[0-9]*rr",
              "PADD[BWDQ]rr", "PMULL[WD]rr", PANDrr, PORrr, PXORrr,
              "VPADD[BWDQ]rr", "VPMULL[WD]rr", VPANDrr, VPORrr, VPXORrr,
              "VPADD[BWDQ]Yrr", "VPMULL[WD]Yrr", VPANDYrr, VPORYrr, VPXORYrr]
