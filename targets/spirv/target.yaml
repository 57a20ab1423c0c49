# `go generate ./targets` joins these facts with LLVM's into tables.tsv.
dump: spirv64-unknown-unknown
triples: ["spirv*"]

properties:
  - {name: isDeclaration, opcodes: ["OpType*"]}
