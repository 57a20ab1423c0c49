# `go generate ./targets` joins these facts with LLVM's into tables.tsv.
dump: x86_64-unknown-linux
triples: ["x86_64*", amd64, "i[3-9]86"]
defaultCPU: generic
ambient: [mxcsr, fpcw]
reserved: [rsp, rip, ssp, mxcsr, fpcw, fpsw, cs, ds, es, fs, gs, ss, fs_base, gs_base,
           st0, st1, st2, st3, st4, st5, st6, st7]
frame: [rsp, rbp, rbx, esi] # the base pointer is $esi in 32-bit mode
preserveAll: [no_caller_saved_registers]
systems:
  - {dump: i686-unknown-linux, triples: ["i[3-9]86*"], machines: [i386, core2, haswell, diamondrapids]}
  - dump: x86_64-pc-windows-msvc
    triples: ["*-windows*", "*-win32*", "*-mingw*", "*-cygwin*", "*-uefi*"]
    machines: &machines64 [x86-64, haswell, diamondrapids]
  - {dump: x86_64-unknown-linux, machines: *machines64}

properties:
  - {name: isPosition, opcodes: ["SEH_*", KCFI_CHECK]}
  - {name: isFrameAdjustment, opcodes: ["ADJCALLSTACK*"]}
  - {name: isLandingMarker, opcodes: [ENDBR32, ENDBR64]}

# LLVM's flag also marks opcodes that need more than a swap, such as CMOV and
# SHLD, so these are listed.
commutes:
  - with: [isCommutable]
    opcodes: ["ADD[0-9]*rr", "ADC[0-9]*rr", "AND[0-9]*rr", "OR[0-9]*rr", "XOR[0-9]*rr", "IMUL[0-9]*rr", "TEST[0-9]*rr",
              "PADD[BWDQ]rr", "PMULL[WD]rr", PANDrr, PORrr, PXORrr,
              "VPADD[BWDQ]rr", "VPMULL[WD]rr", VPANDrr, VPORrr, VPXORrr,
              "VPADD[BWDQ]Yrr", "VPMULL[WD]Yrr", VPANDYrr, VPORYrr, VPXORYrr]
