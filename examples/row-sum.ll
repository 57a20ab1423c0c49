; A prefix sum over each row of 16 lanes. row-sum.mir is this function after
;   llc-22 -mcpu=gfx900 -stop-before=gcn-dpp-combine -simplify-mir
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps float @row_sum(i32 %x) {
  %left1 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 true)
  %sum2 = add i32 %left1, %x
  %left2 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %sum2, i32 274, i32 15, i32 15, i1 true)
  %sum4 = add i32 %left2, %sum2
  %left4 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %sum4, i32 276, i32 15, i32 14, i1 false)
  %sum8 = add i32 %left4, %sum4
  %left8 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %sum8, i32 280, i32 15, i32 12, i1 false)
  %sum16 = add i32 %left8, %sum8
  %result = bitcast i32 %sum16 to float
  ret float %result
}
