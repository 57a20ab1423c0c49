# Vector ALU instructions. Floats round to nearest and keep their denormals.
functions:
  # From gfx10 on, a 16-bit result leaves the other half of its register alone.
  fit(x, n): 'n != 16 ? x : has("gfx10-plus") ? bitor(zext(x, 16), bitshl(undefined, 16)) : zext(x, 16)'
  fp(x, n): fit(output(x, n), n)
  # An exact integer result, saturated if the instruction asks for that.
  clamped(kind, x, n): 'clamp == 0 ? x : kind == "I" ? min(max(x, least(n)), most(n)) : min(max(x, 0), ones(n))'
  plus(a, b): 'clamp == 0 ? added(a, b, 32) : clamped("U", a + b, 32)'
  minus(a, b): 'clamp == 0 ? subtracted(a, b, 32) : clamped("U", a - b, 32)'
  carryIn(): bit(maskIn, lane)
  minNum(a, b): 'a != a ? b : b != b ? a : min(a, b)'
  maxNum(a, b): 'a != a ? b : b != b ? a : max(a, b)'
  # A signalling NaN comes out quiet or is ignored, as the IEEE mode bit says.
  unlessSignalling(x, n): 'signals(src0, n) || signals(src1, n) || present(src2) && signals(src2, n) ? loosen(x, -1) : x'
  floatTest(test, a, b): >-
    test == "F" ? false : test == "TRU" ? true : test == "O" ? a == a && b == b : test == "U" ? a != a || b != b :
    test == "EQ" ? a == b : test == "NEQ" ? a != b : test == "LG" ? a < b || a > b : test == "NLG" ? !(a < b || a > b) :
    test == "LT" ? a < b : test == "NLT" ? !(a < b) : test == "LE" ? a <= b : test == "NLE" ? !(a <= b) :
    test == "GT" ? a > b : test == "NGT" ? !(a > b) : test == "GE" ? a >= b : test == "NGE" ? !(a >= b) : unknown
  # The bit that V_CMP_CLASS tests for a value.
  floatClass(x, n): >-
    let f = abs(decode(x, n));
    let size = f == 0.0 ? 0 : f < decode(bitshl(1, n == 16 ? 10 : n == 32 ? 23 : 52), n) ? 1 : f < infinity ? 2 : 3;
    f != f ? !signals(x, n) : bit(x, n - 1) ? 5 - size : 6 + size
  vectorTest(test, kind, n): >-
    kind != "F" ? integerTest(test, kind, src0, src1, n) :
    test == "CLASS" ? bit(src1, floatClass(src0, n)) : floatTest(test, decode(src0, n), decode(src1, n))
  # The permutation of V_PERMLANE16, within the row that starts at a lane.
  permuted(row): >-
    let source = row + field(bitor(src1, bitshl(src2, 32)), 4 * bitand(lane, 15), 4);
    bit(exec, source) || bit(src0_modifiers, 2) ? inLane(src0, source) : bit(src1_modifiers, 2) ? 0 : vdst_in
  permByte(k): >-
    let sel = field(src2, 8 * k, 8);
    let bytes = bitor(bitshl(src0, 32), src1);
    bitshl(sel < 8 ? field(bytes, 8 * sel, 8) : sel < 12 ? 255 * bit(bytes, 16 * (sel - 8) + 15) : sel == 12 ? 0 : 255, 8 * k)

perWave:
  # These ignore EXEC, or only search it.
  V_READLANE_B32(d, value, at): inLane(value, bitand(at, lanes - 1))
  V_READFIRSTLANE_B32(d, value): inLane(value, bitand(ctz(exec), lanes - 1))
  V_WRITELANE_B32(d, value, at, rest): 'lane == bitand(at, lanes - 1) ? value : rest'

perLane:
  V_MOV_B32|V_MOV_B64|V_MOV_B64_DPP_PSEUDO|V_ACCVGPR_*_B32: src0
  V_MOV_B64_PSEUDO|AV_MOV_B*_IMM_PSEUDO(d, a): a
  V_SWAP_B32(d, e, a, b): {d: a, e: b}
  V_MOV_B16: fit(src0, 16)
  V_CNDMASK_B{n}: 'fit(bit(maskIn, lane) ? src1 : src0, n)'
  V_CMP_{test}_{kind}{n}: {maskOut: 'vectorTest(test, kind, n)'}
  V_PERMLANE16_B32: permuted(bitand(lane, -16))
  V_PERMLANEX16_B32: permuted(bitxor(bitand(lane, -16), 16))
  V_MBCNT_LO_U32_B32: popcount(zext(src0, lane)) + src1
  V_MBCNT_HI_U32_B32: popcount(zext(src0, max(lane - 32, 0))) + src1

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
  V_MAD_{kind}32_?{n}: extended(kind, src0, n) * extended(kind, src1, n) + src2
  V_MAD_U64_U32: {vdst: src0 * src1 + src2, sdst: 'carries(src0 * src1, src2, 0, 64)'}
  V_MAD_I64_I32: {vdst: 'sext(src0, 32) * sext(src1, 32) + src2'}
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
  V_ALIGNBIT_B32: bitushr(bitor(bitshl(src0, 32), src1), bitand(src2, 31))
  V_ALIGNBYTE_B32: bitushr(bitor(bitshl(src0, 32), src1), 8 * bitand(src2, 3))
  V_PERM_B32: permByte(0) + permByte(1) + permByte(2) + permByte(3)
  V_{op}_B{n}: fit(logic(op, src0, src1), n)

  V_ADD_F{n}: fp(decode(src0, n) + decode(src1, n), n)
  V_SUB_F{n}: fp(decode(src0, n) - decode(src1, n), n)
  V_SUBREV_F{n}: fp(decode(src1, n) - decode(src0, n), n)
  V_MUL_F{n}: >-
    omod == 0 && clamp == 0 ? fit(product(decode(src0, n), decode(src1, n), n), n) : fp(decode(src0, n) * decode(src1, n), n)
  V_FMA_F{n}|V_FMAC_F{n}: fp(fma(decode(src0, n), decode(src1, n), decode(src2, n)), n)
  V_FMAMK_F{n}|V_FMAAK_F{n}(d, a, b, c): fp(fma(decode(a, n), decode(b, n), decode(c, n)), n)
  V_MIN_F{n}: unlessSignalling(fp(minNum(decode(src0, n), decode(src1, n)), n), n)
  V_MAX_F{n}: unlessSignalling(fp(maxNum(decode(src0, n), decode(src1, n)), n), n)
  V_MIN3_F{n}: unlessSignalling(fp(minNum(minNum(decode(src0, n), decode(src1, n)), decode(src2, n)), n), n)
  V_MAX3_F{n}: unlessSignalling(fp(maxNum(maxNum(decode(src0, n), decode(src1, n)), decode(src2, n)), n), n)
  V_LDEXP_F32|V_LDEXP_F64: >-
    let half = float(min(max(signed(src1), -2000), 2000)) / 2.0;
    fp(real(src0) * exp2(floor(half)) * exp2(ceil(half)), width(vdst))
  V_FLOOR_F{n}: fp(floor(decode(src0, n)), n)
  V_CEIL_F{n}: fp(ceil(decode(src0, n)), n)
  V_TRUNC_F{n}: fp(trunc(decode(src0, n)), n)
  V_RNDNE_F{n}: fp(roundEven(decode(src0, n)), n)
  V_CVT_F{n}_F{m}: fp(decode(src0, m), n)
  V_CVT_F{n}_{kind}{m}: 'kind == "UBYTE" ? fp(float(field(src0, 8 * m, 8)), n) : fp(float(extended(kind, src0, m)), n)'
  V_CVT_I{n}_F{m}: fit(min(max(int(decode(src0, m)), least(n)), most(n)), n)
  V_CVT_U{n}_F{m}: fit(min(max(int(decode(src0, m)), 0), ones(n)), n)

  V_MIN_{kind}{n}: fit(lesser(kind, src0, src1, n), n)
  V_MAX_{kind}{n}: fit(greater(kind, src0, src1, n), n)
  V_MIN3_{kind}{n}: fit(lesser(kind, lesser(kind, src0, src1, n), src2, n), n)
  V_MAX3_{kind}{n}: fit(greater(kind, greater(kind, src0, src1, n), src2, n), n)
  V_MINMAX_{kind}{n}: fit(greater(kind, lesser(kind, src0, src1, n), src2, n), n)
  V_MAXMIN_{kind}{n}: fit(lesser(kind, greater(kind, src0, src1, n), src2, n), n)
  V_MED3_{kind}{n}: fit(greater(kind, lesser(kind, src0, src1, n), lesser(kind, greater(kind, src0, src1, n), src2, n), n), n)
