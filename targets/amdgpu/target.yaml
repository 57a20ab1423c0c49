# What LLVM 22's libraries hold only as numbers, or compute in C++.
# `go generate ./targets` joins it with their tables into tables.tsv.
dump: amdgcn-amd-amdhsa
triples: [amdgcn]
defaultCPU: generic-hsa
genericCPUs: [generic, generic-hsa]
# Where the table of the assembler is, and how long its entries are.
assembler: {source: AMDGPUAsmParser.cpp, entrySize: 60}

ambient: [exec, mode]
reserved: [exec, mode, flat_scr, xnack_mask, tba, tma, sgpr_null64, lds_direct, src_vccz, src_execz, src_scc,
           src_shared_base, src_shared_limit, src_private_base, src_private_limit, src_flat_scratch_base,
           src_pops_exiting_wave_id, sp_reg, fp_reg, private_rsrc_reg, asynccnt, tensorcnt,
           ttmp0_ttmp1_ttmp2_ttmp3_ttmp4_ttmp5_ttmp6_ttmp7_ttmp8_ttmp9_ttmp10_ttmp11_ttmp12_ttmp13_ttmp14_ttmp15]
# Constant registers beyond those that LLVM marks.
constant: [sgpr_null64, sgpr_null128, sgpr_null256]
# The stack pointer, then the frame and base pointers.
frame: [sgpr32, sgpr33, sgpr34, sp_reg, fp_reg]
# Groups of triples with the same calling conventions. The first that fits counts.
systems:
  - {dump: amdgcn-amd-amdhsa, machines: [gfx900, gfx90a]}
# These stand for registers that are not chosen yet, so they suit any class.
placeholders: [private_rsrc_reg, sp_reg, fp_reg]
files:
  - {name: vgpr, classes: ["vgpr_*", "vreg_*"]}
  - {name: agpr, classes: ["agpr_*", "areg_*"]}
  - {name: sgpr, classes: ["sgpr_*", "sreg_*", "ttmp_*"]}
# vreg_1 becomes the class of the lane mask, which is that of this operand.
standIns:
  - {class: vreg_1, opcode: SI_IF, operand: 0}
renames:
  - {name: vcc, to: vcc_lo, when: [wavefrontsize32]}

# In a condition, one of the strings must hold, with all its words. "!f" holds
# if f is off, and "-f" if the attributes turned it off.
exclusive: [wavefrontsize16, wavefrontsize32, wavefrontsize64]
derived:
  - {name: gfx12-plus, when: [gfx12]}
  - {name: gfx11-plus, when: [gfx11, gfx12-plus]}
  - {name: gfx10-plus, when: [gfx10, gfx11-plus]}
  - {name: gfx9-plus, when: [gfx9, gfx10-plus]}
  - {name: gfx8-plus, when: [volcanic-islands, gfx9-plus]}
  - {name: gfx7-plus, when: ["!southern-islands", sea-islands, gfx8-plus]} # with no generation, HSA assumes gfx7
  - {name: wavefrontsize32, when: ["gfx10-plus !wavefrontsize64"]}
  - {name: wavefrontsize64, when: ["!wavefrontsize32 !wavefrontsize16"]}
  - {name: xnack-on-or-any, when: ["xnack-support !-xnack"]}
  - {name: sramecc-on-or-any, when: ["sramecc-support !-sramecc"]}
  - {name: dpp-wave-controls, when: ["!gfx10-plus"]} # wave shifts and rotations, and row_bcast

# The families of encodings. The first that fits counts.
families:
  - {name: gfx125, to: gfx1250, when: [gfx1250-insts]}
  - {name: gfx12, to: gfx1200, when: [gfx12]}
  - {name: gfx11, to: gfx1100, when: [gfx11]}
  - {name: gfx10, to: gfx1010, when: [gfx10]}
  - {name: gfx94, to: gfx942, when: [gfx940-insts]}
  - {name: gfx90a, to: gfx90a, when: [gfx90a-insts]}
  - {name: gfx9, to: gfx900, when: [gfx9]}
  - {name: gfx80, to: gfx803, when: [volcanic-islands unpacked-d16-vmem]}
  - {name: gfx81, to: gfx810, when: [volcanic-islands]}
  - {name: gfx6, to: gfx700}

# LLVM's hardware modes, by number. The first that fits counts.
modes:
  - {name: "2", when: [vgpr-align2 wavefrontsize32]}
  - {name: "3", when: [vgpr-align2 gfx10-plus]}
  - {name: "1", when: [vgpr-align2]}
  - {name: "4", when: [wavefrontsize32]}
  - {name: "0"}

# The bits of TSFlags, each with an opcode that must have it.
flags:
  0: [SALU, S_MOV_B32]
  1: [VALU, V_MOV_B32_e32]
  2: [SOP1, S_MOV_B32]
  3: [SOP2, S_ADD_U32]
  4: [SOPC, S_CMP_EQ_U32]
  5: [SOPK, S_MOVK_I32]
  6: [SOPP, S_NOP]
  7: [VOP1, V_MOV_B32_e32]
  8: [VOP2, V_ADD_F32_e32]
  9: [VOPC, V_CMP_EQ_U32_e32]
  10: [VOP3, V_ADD_F32_e64]
  12: [VOP3P, V_PK_ADD_F16]
  13: [VINTRP, V_INTERP_P1_F32]
  14: [SDWA, V_ADD_F32_sdwa]
  15: [DPP, V_MOV_B32_dpp]
  16: [TRANS, V_EXP_F32_e32]
  17: [MUBUF, BUFFER_STORE_DWORD_OFFEN]
  18: [MTBUF, TBUFFER_LOAD_FORMAT_X_OFFEN]
  19: [SMRD, S_LOAD_DWORD_IMM]
  20: [MIMG, IMAGE_SAMPLE_V1_V1]
  21: [VIMAGE, IMAGE_STORE_V5_V3_gfx12]
  22: [VSAMPLE, IMAGE_GATHER4H_V2_V1_gfx12]
  23: [EXP, EXP]
  24: [FLAT, FLAT_LOAD_DWORD]
  25: [DS, DS_READ_B32]
  26: [Spill, SI_SPILL_S32_SAVE]
  28: [LDSDIR, LDS_DIRECT_LOAD]
  29: [VINTERP, V_INTERP_P10_F32_inreg]
  30: [VOPD3, V_DUAL_MOV_B32_e32_X_MOV_B32_e32_e96_gfx1250]
  32: [VM_CNT, GLOBAL_LOAD_DWORD]
  33: [EXP_CNT, EXP]
  34: [LGKM_CNT, DS_READ_B32]
  35: [WQM, IMAGE_SAMPLE_V1_V1]
  36: [DisableWQM, EXP]
  37: [Gather4, IMAGE_GATHER4H_V2_V1_gfx12]
  38: [TENSOR_CNT, TENSOR_LOAD_TO_LDS]
  39: [SCALAR_STORE, S_STORE_DWORD_IMM]
  40: [FIXED_SIZE, S_NOP]
  41: [ASYNC_CNT, GLOBAL_LOAD_ASYNC_TO_LDS_B32]
  42: [VOP3_OPSEL, V_ADD_F16_t16_e64]
  43: [maybeAtomic, S_NOP]
  45: [FPClamp, V_ADD_F32_e64]
  46: [IntClamp, V_ADD_U32_e64]
  47: [ClampLo, V_ADD_F32_e64]
  48: [ClampHi, V_PK_ADD_F16]
  49: [Packed, V_PK_ADD_F16]
  50: [D16Buf, BUFFER_LOAD_FORMAT_D16_X_ADDR64]
  51: [FlatGlobal, GLOBAL_LOAD_DWORD]
  52: [FPDPRounding, V_ADD_F64_e64]
  53: [FPAtomic, GLOBAL_ATOMIC_ADD_F32]
  54: [MAI, V_MFMA_F32_4X4X1F32_e64]
  55: [DOT, V_DOT2_F32_F16]
  56: [FlatScratch, SCRATCH_LOAD_DWORD]
  57: [AtomicNoRet, GLOBAL_ATOMIC_ADD]
  58: [AtomicRet, GLOBAL_ATOMIC_ADD_RTN]
  59: [WMMA, V_WMMA_F32_16X16X16_F16_twoaddr_w32]
  60: [TiedSourceNotRead, GLOBAL_LOAD_SHORT_D16]
  61: [isNeverUniform, SI_IF]
  62: [GWS, DS_GWS_INIT]
  63: [SWMMAC, V_SWMMAC_F32_16X16X32_F16_w32_twoaddr]

properties:
  - {name: isFrameAdjustment, opcodes: ["ADJCALLSTACK*"]}
  - {name: isDivergentBranch, opcodes: [SI_IF, SI_ELSE, SI_LOOP]}
  # It adds the active lanes to those that leave a loop, although LLVM lists no use of EXEC.
  - {name: isConvergent, opcodes: [SI_IF_BREAK]}
  # Image and dual-issue opcodes have no pseudo, so MIR holds their encodings.
  - {name: isEncoding, without: [isPseudo, MIMG, VIMAGE, VSAMPLE], except: ["V_DUAL_*", V_ILLEGAL]}
  - {name: VOPD, opcodes: ["V_DUAL_*"]}
  - {name: NSA, with: [MIMG], opcodes: ["*_nsa_*"]}
  - {name: BVH, opcodes: ["IMAGE_BVH*"]}
  - {name: Sampler, operand: ssamp}
  - {name: Sampler, operand: samp}
  # From gfx10 on the constant bus carries two values, but not for these.
  - {name: OneScalarSource, opcodes: ["V_LSHL*_B64*", "V_LSHR*_B64*", "V_ASHR*_I64*"], except: ["V_LSHL_ADD*"]}
  # M0 as the lane select does not use the constant bus.
  - {name: FreeLaneSelect, opcodes: ["V_WRITELANE_B32*"]}
  # A pass makes several instructions of these, and finds room for their operands.
  - {name: Expands, opcodes: ["*PSEUDO*", "SI_*", "V_SET_INACTIVE*", "*_INDIRECT_REG_*"]}
  # Becomes two 32-bit moves where the CPU cannot do it in one.
  - {name: SplitsInHalves, opcodes: [V_MOV_B64_DPP_PSEUDO]}

# LLVM defines some pseudos that no CPU encodes. These must have an encoding;
# the others are expanded by a pass.
needEncoding:
  - {opcodes: ["V_*_e32", "V_*_e64", "V_*_dpp", "V_*_sdwa"], except: ["*PSEUDO*"]}
  - {opcodes: ["BUFFER_*", "TBUFFER_*", "FLAT_*", "GLOBAL_*", "SCRATCH_*", "DS_*"], except: ["*_t16*"]}
# What pseudos that are expanded need. The assembler's tables give the others.
requires:
  - {name: dpp, with: [SplitsInHalves]}
  - {name: true16, opcodes: ["[BDFGST]*_t16*", "V_FMA_MIX*_t16"]}
# With these features, every matrix opcode has a pass count.
timed: [mai-insts, gfx1250-insts]

# LLVM swaps src0 and src1, and changes to the reversed opcode if there is one.
commutes:
  - {with: [isCommutable], without: [DPP, VOP3_OPSEL]}
  # With VOP3_OPSEL, src0_modifiers also selects a half of the result, and so
  # must stay. That is not so for packed opcodes, compares or 16-bit registers.
  - {with: [isCommutable, VOP3P], without: [DPP]}
  - {with: [isCommutable], without: [DPP], opcodes: ["V_CMP*", "*_t16_e64"]}
swapped: [[src0, src1], [src0_modifiers, src1_modifiers], [src0_sel, src1_sel]]
# LLVM flags these as commutable even where they have no reversed opcode.
ordered: ["V_SUB*", "V_LSH*", "V_ASHR*", "V_INTERP*", V_PK_MOV_B32, "[SV]_CMP*_[LG][TE]_*", "[SV]_CMP*_N[LG][TE]_*"]

# The target's operand types, by number. The encoding is a role and a value type;
# constant.go explains the roles.
operandTypes:
  13: source-i32
  14: source-i64
  15: source-i16
  16: source-f32
  17: source-f64
  18: source-bf16
  19: source-f16
  20: source-v2bf16
  21: source-v2f16
  22: source-v2f16splat
  23: source-v2i16
  24: source-v2f16literal
  25: source-v2i32
  26: source-v2f32
  27: inline-i16
  28: inline-i32
  29: inline-i64
  30: inline-bf16
  31: inline-f16
  32: inline-f32
  33: inline-f64
  34: inline-v2i16
  35: inline-v2bf16
  36: inline-v2f16
  37: barrier-i32
  38: literal-i32
  39: literal-i16
  40: literal-i64
  41: inline-i32
  42: inline-f32
  43: inline-f64
  44: halves-i64

# A new instruction has 0 in these unless its rule names them.
defaults: ["*_modifiers", clamp, omod, op_sel, op_sel_hi, neg_lo, neg_hi, byte_sel, cpol, swz, gds, fi]

# LLVM numbers operand names in order of first appearance. The anchors catch a
# release that has renumbered them.
operandNames: [
  vdst, src0, vdata, vaddr, srsrc, soffset, offset, cpol, vdata_in, swz,
  saddr, addr, data0, gds, addr_in, data1, waitvdst, waitvsrc, attr, attrchan,
  offset0, offset1, vdst_in, tgt, src1, src2, src3, vm, compr, en,
  src0_modifiers, clamp, omod, op_sel, round, dst, callee, mask, fpdiff, exec,
  numvgprs, fbexec, fbfunc, src, idx, val, data, orig_exec, sdst, simm16,
  sdata, sbase, sdst_in, imm, format, vaddr0, vaddr1, vaddr2, vaddr3, r128,
  old, dpp_ctrl, row_mask, bank_mask, bound_ctrl, src1_modifiers, dst_sel, dst_unused, src0_sel, src1_sel,
  src2_modifiers, bitop3, byte_sel, scale_sel, op_sel_hi, neg_lo, neg_hi, waitexp, high, cbsz,
  blgp, abid, scale_src0, scale_src1, src0_out, fi, vdst1, srcTiedDef, index_key_16bit, matrix_a_reuse,
  matrix_b_reuse, index_key_8bit, index_key_32bit, matrix_a_fmt, matrix_b_fmt,
  matrix_a_scale, matrix_b_scale, matrix_a_scale_fmt, matrix_b_scale_fmt, rsrc,
  dmask, dim, a16, tfe, unorm, lwe, da, vaddr4, vaddr5, vaddr6,
  vaddr7, vaddr8, vaddr9, vaddr10, vaddr11, ray_origin_out, ray_dir_out, ssamp, d16, samp,
  dpp8, vdstX, vdstY, src0X_modifiers, src0X, vsrc1X_modifiers, vsrc1X, src0Y_modifiers, src0Y, vsrc1Y_modifiers,
  vsrc1Y, vsrc2Y, src2Y, vsrc2Y_modifiers, vsrc2X, src2X, immX, vsrc2X_modifiers]
anchors:
  V_ADD_F32_e64_dpp: vdst old src0_modifiers src0 src1_modifiers src1 clamp omod dpp_ctrl row_mask bank_mask bound_ctrl
  V_ADD_F32_sdwa: vdst src0_modifiers src0 src1_modifiers src1 clamp omod dst_sel dst_unused src0_sel src1_sel
  V_PK_ADD_F16: vdst src0_modifiers src0 src1_modifiers src1 clamp op_sel op_sel_hi neg_lo neg_hi
  V_MFMA_F32_4X4X1F32_e64: vdst src0 src1 src2 cbsz abid blgp
  BUFFER_STORE_DWORD_OFFEN: vdata vaddr srsrc soffset offset cpol swz
  IMAGE_SAMPLE_V1_V2_gfx12: vdata vaddr0 vaddr1 rsrc samp dmask dim unorm cpol r128 a16 tfe lwe d16
  DS_WRITE_B32: addr data0 offset gds
  S_LOAD_DWORD_IMM: sdst sbase offset cpol
