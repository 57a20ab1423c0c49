# `go generate ./targets` joins these facts with LLVM's into tables.tsv.
# Register widths are those of RV64.
dump: riscv64-unknown-linux
triples: ["riscv32*", "riscv64*"]
defaultCPU: generic
ambient: [frm, vl, vtype, vxrm]
reserved: [x0, x2, x3, x4, frm, fflags, vl, vtype, vxrm, vxsat]

# LLVM's flag also marks opcodes that need more than a swap, so these are listed.
commutes:
  - opcodes: [ADD, ADDW, AND, OR, XOR, XNOR, MUL, MULW, MULH, MULHU, MIN, MINU, MAX, MAXU]
