# The opcodes that all targets share. `go generate ./targets` joins these facts
# with LLVM's into tables.tsv.
dump: aarch64-unknown-linux

properties:
  - {name: isPHI, opcodes: [PHI, G_PHI]}
  - {name: isCopy, opcodes: [COPY]}

# Opcodes whose first two sources can be swapped.
commutes:
  - {with: [isCommutable]}
  - {opcodes: [G_FMA, G_FMAD, G_STRICT_FMA, G_UADDE, G_SADDE]}
