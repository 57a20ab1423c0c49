; Events and 64-bit integers are selected side by side.
target triple = "spirv64-unknown-unknown"

define spir_kernel void @choose(ptr %events, target("spirv.Event") %other, i64 %n, i1 %c, ptr %count) {
  %loaded = load target("spirv.Event"), ptr %events
  %event = select i1 %c, target("spirv.Event") %loaded, target("spirv.Event") %other
  store target("spirv.Event") %event, ptr %events
  %next = add i64 %n, 1
  %number = select i1 %c, i64 %next, i64 7
  store i64 %number, ptr %count
  ret void
}
