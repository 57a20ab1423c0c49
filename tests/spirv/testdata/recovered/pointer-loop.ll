; A pointer's type goes round a loop and into another address space.
target triple = "spirv64-unknown-unknown"

define spir_kernel void @walk(ptr addrspace(1) %start, ptr addrspace(4) %spare, i1 %c) {
entry:
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr float, ptr addrspace(1) %p, i64 1
  %generic = addrspacecast ptr addrspace(1) %next to ptr addrspace(4)
  %target = select i1 %c, ptr addrspace(4) %generic, ptr addrspace(4) null
  %value = load float, ptr addrspace(4) %target
  %more = fcmp ogt float %value, 0.0
  br i1 %more, label %loop, label %done
done:
  ret void
}
