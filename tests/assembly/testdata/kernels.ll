; Code for which llc pads on each generation, with calls, loops and inline assembly that has a hazard.
target triple = "amdgcn-amd-amdhsa"

declare float @elsewhere(float)

define internal float @reduce(float %x) noinline {
  %a = call float @llvm.amdgcn.update.dpp.f32(float 0.0, float %x, i32 273, i32 15, i32 15, i1 true)
  %b = fadd float %a, %x
  %c = call float @llvm.amdgcn.update.dpp.f32(float 0.0, float %b, i32 274, i32 15, i32 15, i1 true)
  %d = fdiv float %c, %b
  %e = call float @llvm.amdgcn.sqrt.f32(float %d)
  %f = fmul float %e, %e
  ret float %f
}

define float @tail(float %x) {
  %y = call float @reduce(float %x)
  %z = tail call float @elsewhere(float %y)
  ret float %z
}

define amdgpu_kernel void @sum(ptr addrspace(1) %p, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %k = phi i32 [ %id, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %k)
  %lane = call i32 @llvm.amdgcn.readlane.i32(i32 %k, i32 %first)
  %at = getelementptr float, ptr addrspace(1) %p, i32 %lane
  %x = load volatile float, ptr addrspace(1) %at
  %r = call float @reduce(float %x)
  %log = call float @llvm.amdgcn.log.f32(float %r)
  %more = fadd float %sum, %log
  %next = add i32 %k, 64
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %hidden = call float asm "; hide $0", "=v,0"(float %more)
  %twice = fadd float %hidden, %hidden
  store float %twice, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @inline(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = call i32 asm "v_readfirstlane_b32 $0, $1", "=s,v"(i32 %id)
  %lane = call i32 @llvm.amdgcn.readlane.i32(i32 %id, i32 %first)
  store i32 %lane, ptr addrspace(1) %p
  ret void
}
