target triple = "amdgcn-amd-amdhsa"

@shared = external addrspace(3) global [0 x i8]

; A DPP move that folds, and that needs wait states on gfx9.
define amdgpu_kernel void @neighbours(ptr addrspace(1) %out) #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %x = mul i32 %lane, %group
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 true)
  %sum = xor i32 %left, %x
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; A flag that leaves a divergent loop.
define amdgpu_kernel void @search(ptr addrspace(1) %data, i32 %key) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %k = phi i32 [ %lane, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %data, i32 %k
  %value = load i32, ptr addrspace(1) %at
  %found = icmp eq i32 %value, %key
  %next = add i32 %k, 64
  %last = icmp ugt i32 %next, 1000
  %stop = or i1 %found, %last
  br i1 %stop, label %exit, label %loop
exit:
  %result = select i1 %found, i32 %k, i32 -1
  store i32 %result, ptr addrspace(1) %data
  ret void
}

; A stack.
define amdgpu_kernel void @stack(ptr addrspace(1) %out, i32 %k) #0 {
  %array = alloca [300 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %k
  store volatile i32 %k, ptr addrspace(5) %at
  %value = load volatile i32, ptr addrspace(5) %array
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; Dynamic LDS, preloaded arguments and the hidden ones.
define amdgpu_kernel void @"dynamic lds"(ptr addrspace(1) inreg %out, i32 inreg %k) {
  %at = getelementptr i8, ptr addrspace(3) @shared, i32 %k
  %value = load i8, ptr addrspace(3) %at
  store i8 %value, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-implicitarg-ptr" }
