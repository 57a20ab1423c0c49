# Vector ALU instructions on integers.
functions:
  # A 16-bit result clears the other half of its register up to gfx8, and leaves it alone from gfx10 on. On gfx9
  # it clears it unless the opcode has op_sel or is one of those below, which LLVM does not rely on to clear it.
  clearsHighHalf(): >-
    !has("gfx9-plus") ||
    !has("gfx10-plus") && !is("VOP3_OPSEL") && !is("V_MAC_*|V_MAD?K_*|V_FMAC_*|V_FMA?K_*|V_CVT_?16_F16")
  fit(x, n): 'n != 16 ? x : clearsHighHalf() ? zext(x, 16) : bitor(zext(x, 16), bitshl(undefined, 16))'
  # An exact integer result, saturated if the instruction asks for that.
  clamped(kind, x, n): >-
    clamp == 0 ? x : !has("int-clamp-insts") ? unknown :
    kind == "I" ? min(max(x, least(n)), most(n)) : min(max(x, 0), ones(n))
  plus(a, b): 'clamp == 0 ? added(a, b, 32) : clamped("U", a + b, 32)'
  minus(a, b): 'clamp == 0 ? subtracted(a, b, 32) : clamped("U", a - b, 32)'
  carryIn(): bit(maskIn, lane)
  vectorTest(test, kind, n): >-
    kind != "F" ? integerTest(test, kind, src0, src1, n) :
    test == "CLASS" ? bit(src1, floatClass(src0, n)) : floatTest(test, floatSource(src0, n), floatSource(src1, n))
  permByte(k): >-
    let sel = field(src2, 8 * k, 8);
    let bytes = bitor(bitshl(src0, 32), src1);
    bitshl(sel < 8 ? field(bytes, 8 * sel, 8) : sel < 12 ? 255 * bit(bytes, 16 * (sel - 8) + 15) : sel == 12 ? 0 : 255, 8 * k)
  # The bits in which the sources spell k, if the truth table has that row.
  minterm(k): >-
    !bit(bitop3, k) ? 0 : bitand(bitand(bitxor(src0, bit(k, 2) - 1), bitxor(src1, bit(k, 1) - 1)), bitxor(src2, bit(k, 0) - 1))
  mintermsFrom(k): 'k < 0 ? 0 : bitor(minterm(k), mintermsFrom(k - 1))'

perLane:
  V_MOV_B32|V_MOV_B64|V_MOV_B64_DPP_PSEUDO|V_ACCVGPR_*_B32: src0
  V_MOV_B64_PSEUDO|AV_MOV_B*_IMM_PSEUDO(d, a): a
  V_SWAP_B32(d, e, a, b): {d: a, e: b}
  V_MOV_B16: fit(src0, 16)
  V_CNDMASK_B{n}|V_CNDMASK_B{n}_PSEUDO: 'fit(bit(maskIn, lane) ? src1 : src0, n)'
  V_CMP_{test}_{kind}{n}: {maskOut: 'vectorTest(test, kind, n)'}
  V_CVT_I32_I16|V_CVT_U32_U16: extended(signedness(), src0, 16)

  V_ADD_U32: plus(src0, src1)
  V_SUB_U32: minus(src0, src1)
  V_SUBREV_U32: minus(src1, src0)
  V_ADD_CO_U32: {vdst: 'plus(src0, src1)', maskOut: 'carries(src0, src1, 0, 32)'}
  V_SUB_CO_U32: {vdst: 'minus(src0, src1)', maskOut: 'ult(src0, src1)'}
  V_SUBREV_CO_U32: {vdst: 'minus(src1, src0)', maskOut: 'ult(src1, src0)'}
  V_ADDC_U32: {vdst: src0 + src1 + carryIn(), maskOut: 'carries(src0, src1, carryIn(), 32)'}
  V_SUBB_U32: {vdst: src0 - src1 - carryIn(), maskOut: 'borrows(src0, src1, carryIn())'}
  V_SUBBREV_U32: {vdst: src1 - src0 - carryIn(), maskOut: 'borrows(src1, src0, carryIn())'}
  V_ADD_U64: added(src0, src1, 64)
  V_SUB_U64: subtracted(src0, src1, 64)
  V_ADD_U64_PSEUDO(d, a, b): added(a, b, 64)
  V_SUB_U64_PSEUDO(d, a, b): subtracted(a, b, 64)
  V_ADD_I{n}: fit(clamped("I", sext(src0, n) + sext(src1, n), n), n)
  V_SUB_I{n}: fit(clamped("I", sext(src0, n) - sext(src1, n), n), n)
  V_ADD_U16|V_ADD_NC_U16: fit(clamped("U", zext(src0, 16) + zext(src1, 16), 16), 16)
  V_SUB_U16|V_SUB_NC_U16: fit(clamped("U", zext(src0, 16) - zext(src1, 16), 16), 16)
  V_SUBREV_U16: fit(clamped("U", zext(src1, 16) - zext(src0, 16), 16), 16)
  V_ADD3_U32: src0 + src1 + src2
  V_XAD_U32: bitxor(src0, src1) + src2
  V_ADD_LSHL_U32: shiftLeft(src0 + src1, src2, 32)
  V_LSHL_ADD_U32: shiftLeft(src0, src1, 32) + src2
  V_LSHL_ADD_U64: 'bitand(src1, 7) > 4 ? undefined : bitshl(src0, bitand(src1, 7)) + src2'
  V_SAD_U32: umax(src0, src1) - umin(src0, src1) + src2

  V_MUL_LO_U{n}|V_MUL_LO_I{n}|V_MUL_U{n}: fit(src0 * src1, n)
  V_MUL_HI_{kind}32: bitushr(extended(kind, src0, 32) * extended(kind, src1, 32), 32)
  V_MUL_{kind}32_?24: extended(kind, src0, 24) * extended(kind, src1, 24)
  V_MUL_HI_{kind}32_?24: bitshr(extended(kind, src0, 24) * extended(kind, src1, 24), 32)
  V_MAD_I32_I{n}|V_MAD_U32_U{n}: extended(signedness(), src0, n) * extended(signedness(), src1, n) + src2
  V_MAD_U64_U32: {vdst: src0 * src1 + src2, sdst: 'carries(src0 * src1, src2, 0, 64)'}
  # The scalar result is bit 64 of the exact sum.
  V_MAD_I64_I32:
    vdst: sext(src0, 32) * sext(src1, 32) + src2
    sdst: let p = sext(src0, 32) * sext(src1, 32); bitxor(bit(p + src2, 63), addOverflows(p, src2, 0, 64))
  V_MAD_NC_U64_U32|V_MAD_NC_I64_I32: extended(signedness(), src0, 32) * extended(signedness(), src1, 32) + src2
  V_MAD_U{n}|V_MAD_I{n}: fit(src0 * src1 + src2, n)

  V_NOT_B{n}: fit(bitnot(src0), n)
  V_OR3_B32: bitor(bitor(src0, src1), src2)
  V_XOR3_B32: bitxor(bitxor(src0, src1), src2)
  V_AND_OR_B32: bitor(bitand(src0, src1), src2)
  V_LSHL_OR_B32: bitor(shiftLeft(src0, src1, 32), src2)
  V_LSHL_B{n}: shiftLeft(src0, src1, n)
  V_LSHR_B{n}: shiftRight(src0, src1, n)
  V_ASHR_I{n}: shiftSigned(src0, src1, n)
  V_LSHLREV_B{n}: fit(shiftLeft(src1, src0, n), n)
  V_LSHRREV_B{n}: fit(shiftRight(src1, src0, n), n)
  V_ASHRREV_I{n}: fit(shiftSigned(src1, src0, n), n)
  V_BFE_{kind}32: extract(kind, src0, bitand(src1, 31), bitand(src2, 31), 32)
  V_BFI_B32: bitor(bitand(src0, src1), bitand(bitnot(src0), src2))
  V_BFM_B32: shiftLeft(ones(bitand(src0, 31)), src1, 32)
  V_BFREV_B32: bitushr(bitreverse(src0), 32)
  V_BCNT_U32_B32: popcount(src0) + src1
  V_FFBL_B32: firstSet(src0)
  V_FFBH_U32: leadingZeros(src0, 32)
  V_FFBH_I32: leadingSigns(src0, 32)
  V_BITOP3_B{n}: fit(mintermsFrom(7), n)
  V_ALIGNBIT_B32: bitushr(bitor(bitshl(src0, 32), src1), bitand(src2, 31))
  V_ALIGNBYTE_B32: bitushr(bitor(bitshl(src0, 32), src1), 8 * bitand(src2, 3))
  V_PERM_B32: permByte(0) + permByte(1) + permByte(2) + permByte(3)
  V_AND_B{n}: fit(bitand(src0, src1), n)
  V_OR_B{n}: fit(bitor(src0, src1), n)
  V_XOR_B{n}: fit(bitxor(src0, src1), n)
  V_XNOR_B32: bitnot(bitxor(src0, src1))

  V_MIN_I{n}|V_MIN_U{n}: fit(lesser(signedness(), src0, src1, n), n)
  V_MAX_I{n}|V_MAX_U{n}: fit(greater(signedness(), src0, src1, n), n)
  V_MIN3_I{n}|V_MIN3_U{n}: let s = signedness(); fit(lesser(s, lesser(s, src0, src1, n), src2, n), n)
  V_MAX3_I{n}|V_MAX3_U{n}: let s = signedness(); fit(greater(s, greater(s, src0, src1, n), src2, n), n)
  V_MINMAX_I{n}|V_MINMAX_U{n}: let s = signedness(); fit(greater(s, lesser(s, src0, src1, n), src2, n), n)
  V_MAXMIN_I{n}|V_MAXMIN_U{n}: let s = signedness(); fit(lesser(s, greater(s, src0, src1, n), src2, n), n)
  V_MED3_I{n}|V_MED3_U{n}: >-
    let s = signedness(); fit(greater(s, lesser(s, src0, src1, n), lesser(s, greater(s, src0, src1, n), src2, n), n), n)
