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
