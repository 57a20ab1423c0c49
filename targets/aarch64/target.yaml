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
  - {name: isFrameAdjustment, opcodes: ["ADJCALLSTACK*"]}
  - {name: isLandingMarker, opcodes: ["PACI[AB]SP", "PACI[AB]SPPC"]}
# The four forms of BTI, and the hints that are PACIASP and PACIBSP.
landingMarkers: {HINT: [32, 34, 36, 38, 25, 27]}

# LLVM's flag also marks opcodes that need more than a swap, so these are listed.
commutes:
  - opcodes: ["ADD[WX]rr", "ADDS[WX]rr", "AND[WX]rr", "ANDS[WX]rr", "ORR[WX]rr", "EOR[WX]rr", "ADC[WX]r",
              "MADD[WX]rrr", "MSUB[WX]rrr", "[SU]MADDLrrr", "[SU]MSUBLrrr", "[SU]MULHrr",
              "ADDv*i*", "MULv*i8", "MULv*i16", "MULv*i32", "ANDv*i8", "ORRv*i8", "EORv*i8"]
