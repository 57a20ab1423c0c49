; half and bfloat reach arithmetic through loads, lanes and conversions.
target triple = "spirv64-unknown-unknown"

define spir_func bfloat @mix(ptr addrspace(1) %table, <2 x half> %pair, i32 %n, float %wide, ptr addrspace(1) %out) {
  %entry = getelementptr bfloat, ptr addrspace(1) %table, i32 %n
  %b = load bfloat, ptr addrspace(1) %entry
  %narrow = fptrunc float %wide to bfloat
  %product = fmul bfloat %narrow, %b
  %h = extractelement <2 x half> %pair, i32 1
  %square = fmul half %h, %h
  %twice = fadd half %square, %square
  store half %twice, ptr addrspace(1) %out
  ret bfloat %product
}
