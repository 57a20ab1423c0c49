# `go generate ./targets` joins these facts with LLVM's into tables.tsv.
dump: aarch64-unknown-linux
triples: ["aarch64*", "arm64*"]
defaultCPU: generic
ambient: [fpcr]
reserved: [sp, xzr, fpcr, fpsr, fpmr, ffr, vg, za, zt0]
frame: [sp, fp, x19]
systems:
  - {dump: arm64-apple-macos, triples: ["*-apple*", "*-darwin*", "*-macos*", "*-ios*"], machines: [generic], also: [lr, x18]}
  - {dump: aarch64-pc-windows-msvc, triples: ["*-windows*", "*-win32*", "*-mingw*"], machines: [generic], also: [lr, x18]}
  - {dump: aarch64-linux-android, triples: ["*-android*", "*-fuchsia*", "*-ohos*"], machines: [generic], also: [lr, x18]}
  - {dump: aarch64-unknown-linux, machines: [generic], also: [lr]}

properties:
  - {name: isPosition, opcodes: ["SEH_*", EMITBKEY, EMITMTETAGGED, PAUTH_PROLOGUE, PAUTH_EPILOGUE, KCFI_CHECK]}
  # Only some system registers set the flags when read, and LLVM itself puts the others between a comparison and its branch.
  - {name: mayKeepImplicitDefs, opcodes: [MRS]}
  - {name: isFrameAdjustment, opcodes: ["ADJCALLSTACK*"]}
  - {name: isLandingMarker, opcodes: ["PACI[AB]SP", "PACI[AB]SPPC"]}
# The four forms of BTI, and the hints that are PACIASP and PACIBSP.
landingMarkers: {HINT: [32, 34, 36, 38, 25, 27]}

# LLVM's flag also marks opcodes that need more than a swap, so these are listed.
commutes:
  - opcodes: ["ADD[WX]rr", "ADDS[WX]rr", "AND[WX]rr", "ANDS[WX]rr", "ORR[WX]rr", "EOR[WX]rr", "ADC[WX]r",
              "MADD[WX]rrr", "MSUB[WX]rrr", "[SU]MADDLrrr", "[SU]MSUBLrrr", "[SU]MULHrr",
              "ADDv*i*", "MULv*i8", "MULv*i16", "MULv*i32", "ANDv*i8", "ORRv*i8", "EORv*i8"]

# With these sources swapped, the condition has to change too. AL and NV both mean always.
mirrors:
  - opcodes: ["CSEL[WX]r", "FCSEL[HSD]rrr", F128CSEL]
    swap: [1, 2]
    at: 3
    exchanged: [[0, 1], [2, 3], [4, 5], [6, 7], [8, 9], [10, 11], [12, 13]]

roles:
  - {opcodes: ["CS*[WX]r", "FCSEL[HSD]rrr", F128CSEL, "CCM[NP][WX][ri]", "FCCMP*rr"], as: [cond]}
  - {opcodes: [Bcc, BCcc], as: [cond, target]}
  - opcodes: ["LDR*ui", "STR*ui", PRFMui, PRFUMi, "LDUR*i", "STUR*i", "LDTR*i", "STTR*i", "LDAPUR*i", "STLUR*i",
              "LDP[WXSDQ]i", LDPSWi, "STP[WXSDQ]i", "LDNP[WXSDQ]i", "STNP[WXSDQ]i"]
    as: [base, offset]
  - {opcodes: ["LD[RP]*pre", "LD[RP]*post", "ST[RP]*pre", "ST[RP]*post"], as: [base, step]}
  - {opcodes: ["LDR*ro[WX]", "STR*ro[WX]", "PRFMro[WX]"], as: [base, index, signed, scaled]}
groups: {address: base offset}

# The stack pointer and the zero register share the encoding 31, so they have no index.
files:
  - {name: gpr, classes: [gpr64all, gpr32all, "?seqpairsclass"], numbered: [gpr64common, gpr32common, xseqpairsclass, wseqpairsclass]}
  - name: fpr
    classes: &floats [fpr8, fpr16, fpr32, fpr64, fpr128, qq, qqq, qqqq, dd, ddd, dddd, zpr]
    numbered: *floats
  - {name: predicate, classes: [ppr, pnr], numbered: [ppr, pnr]}

clearsUpperBits: true
aliases: {native: generic} # which CPU that is, only the machine that ran llc knows
assembler: {source: AArch64AsmParser.cpp, entrySize: 36}

# Pseudos that have the needs and the last immediates of another opcode, beyond
# those of SVE and SME that LLVM maps.
like:
  - {pattern: '(.*)_PSEUDO(_[BHSDQ])?', is: $1$2}
  - {pattern: '(LDR|STR)_Z+XI(_STRIDED_CONTIGUOUS)?', is: '${1}_ZXI'}
  - {pattern: '(LDR|STR)_PPXI', is: '${1}_PXI'}
  - {pattern: '(AESI?MCrr)Tied', is: $1}
  - {pattern: 'BSP(v.*)', is: BSL$1}
  - {pattern: 'PTEST_PP_.*', is: PTEST_PP}
  - {pattern: 'FMOV[HSD]0', is: FMOVWSr}
# What the other pseudos need.
needs:
  - {name: cmpbr, opcodes: ["CB[WX]Pr[ri]", "CB[BH]AssertExt"]}
  - {name: mops, opcodes: ["MOPS*"]}
  - {name: mte, opcodes: [IRGstack, TAGPstack, "ST*Gloop*", MOPSMemorySetTaggingPseudo]}
  - {name: sve|sme, opcodes: ["*_ZPZ*"]}

# An immediate takes the values that survive being encoded and decoded, unless
# it is listed here. The first entry that fits counts.
probe: [encoded]
immediates:
  # The decoder gives some of these values to other opcodes.
  - {opcodes: [HINT], values: "0:127"}
  - {opcodes: [MSR], values: "0:16383 32768:65535"}
  # llc writes a byte with either sign.
  - {opcodes: ["DUP_ZI_?", "CPY_ZP[mz]I_?"], at: -2, values: "-128:255"}
  - {opcodes: [MOVi32imm], values: "-2147483648:4294967295"}
  - {opcodes: [F128CSEL], values: "0:15"}
  - {opcodes: ["CB[WX]Pr[ri]", "CB[BH]AssertExt"], at: 0, values: "0:15"}
  - {opcodes: ["CB[WX]Pri"], at: 2, values: "0:64"}
