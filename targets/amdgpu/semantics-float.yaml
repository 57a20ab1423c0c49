# Floats, in the vector and the scalar unit. They round to nearest, and the MODE register decides the rest.
initial:
  mode: >-
    bitor(bitor(statedDenormals(4, header("machineFunctionInfo.mode.fp32-input-denormals"), header("machineFunctionInfo.mode.fp32-output-denormals")),
    statedDenormals(6, header("machineFunctionInfo.mode.fp64-fp16-input-denormals"), header("machineFunctionInfo.mode.fp64-fp16-output-denormals"))),
    bitor(statedModeBit(8, header("machineFunctionInfo.mode.dx10-clamp")), statedModeBit(9, header("machineFunctionInfo.mode.ieee"))))

functions:
  # A function starts in the mode that its header states, and in any mode as far as the header is silent.
  statedModeBit(k, text): 'bitshl(text == "true" ? 1 : text == "false" ? 0 : bit(mode, k), k)'
  # But only the header can have sources flushed while results are kept, in which mode no result is canonical.
  statedDenormals(k, sources, results): >-
    let kept = statedModeBit(k + 1, results);
    bitor(bitor(statedModeBit(k, sources), kept), sources == "false" ? 0 : bitushr(kept, 1))
  # Bits 4 and 5 of MODE keep the denormal sources and results of 32 bits, and bits 6 and 7 those of 16 and 64.
  keepsDenormalSources(n): 'bit(mode, n == 32 ? 4 : 6)'
  keepsDenormalResults(n): 'bit(mode, n == 32 ? 5 : 7)'
  # gfx12 has neither of these bits.
  clampsNaN(): has("gfx12-plus") || bit(mode, 8)
  inIEEEMode(): '!has("gfx12-plus") && bit(mode, 9)'

  withoutDenormal(x, n): 'bitand(x, bitand(x, encode(infinity, n)) == 0 ? least(n) : -1)'
  promised(x, n): 'isRuledOut(decode(x, n)) ? poison : x'
  floatSource(x, n): 'decode(promised(keepsDenormalSources(n) ? x : withoutDenormal(x, n), n), n)'
  floatResult(r, n): 'keepsDenormalResults(n) ? r : withoutDenormal(r, n)'
  # The output multiplier works only outside IEEE mode and where denormal results are flushed. It never gives -0.0.
  multiplied(r, n): >-
    let scaled = withoutDenormal(encode(decode(r, n) * (omod == 1 ? 2.0 : omod == 2 ? 4.0 : 0.5), n), n);
    omod == 0 ? r : has("gfx12-plus") || omod < 0 || omod > 3 ? unknown :
    inIEEEMode() || keepsDenormalResults(n) ? r : zext(scaled, n - 1) == 0 ? 0 : scaled
  withinUnit(r, n): >-
    let f = decode(r, n);
    clamp == 0 ? r : f != f ? (clampsNaN() ? 0 : r) : f >= 1.0 ? encode(1.0, n) : f > 0.0 ? r : 0
  # The bits of a result that is already rounded, as they leave the unit.
  leaving(r, n): withinUnit(multiplied(floatResult(r, n), n), n)
  output(x, n): leaving(rounded(x, n), n)
  fp(x, n): fit(output(x, n), n)

  # A product that may be fused need not be flushed on the way.
  floatProduct(a, b, n): >-
    let r = product(floatSource(a, n), floatSource(b, n), n);
    flag("contract") && floatResult(r, n) != r ? loosen(leaving(r, n), -1) : leaving(r, n)
  floatFMA(a, b, c, n): output(fma(floatSource(a, n), floatSource(b, n), floatSource(c, n)), n)
  # MAD rounds its product, and flushes every denormal whatever the mode.
  flushedFloat(x): decode(withoutDenormal(x, 32), 32)
  floatMAD(a, b, c): >-
    let sum = flushedFloat(encode(flushedFloat(a) * flushedFloat(b), 32)) + flushedFloat(c);
    omod != 0 ? unknown : withinUnit(withoutDenormal(rounded(sum, 32), 32), 32)
  powerOfTwo(e): decode(bitshl(e + 1023, 52), 64)
  normalExponent(e): min(max(e, -1022), 1023)
  # x * 2^e. A double takes three steps, the largest last, so that only the last one rounds a result other than 0.
  timesPowerOfTwo(x, e, n): >-
    let last = normalExponent(e);
    let middle = normalExponent(e - last);
    n < 64 ? x * powerOfTwo(min(max(e, -400), 400)) :
    x * powerOfTwo(normalExponent(e - last - middle)) * powerOfTwo(middle) * powerOfTwo(last)
  fromInteger(x, n): fit(withinUnit(multiplied(rounded(float(x), n), n), n), n)
  saturatedTo(kind, f, n): 'kind == "I" ? min(max(int(f), least(n)), most(n)) : min(max(int(f), 0), ones(n))'

  minNum(a, b): 'a != a ? b : b != b ? a : min(a, b)'
  maxNum(a, b): 'a != a ? b : b != b ? a : max(a, b)'
  quietNaN(n): encode(infinity - infinity, n)
  # MIN and MAX pass over a NaN, but in IEEE mode not over a signalling one. Outside that mode, and
  # before gfx12, a signalling NaN that meets another NaN may come out as it is.
  extremeOf(which, a, b, n): >-
    let x = decode(a, n);
    let y = decode(b, n);
    x == x && y == y ? encode(which == "MIN" ? min(x, y) : max(x, y), n) :
    (signals(a, n) || signals(b, n)) && !has("gfx12-plus") && (inIEEEMode() || x != x && y != y) ?
      loosen(quietNaN(n), inIEEEMode() ? 0 : bitshl(1, quietBit(n))) :
    encode(x != x ? y : x, n)
  # MINIMUM and MAXIMUM give a NaN if there is one.
  strictExtreme(which, x, y): 'x != x ? x : y != y ? y : which == "MIN" ? min(x, y) : max(x, y)'
  # Before gfx9, MIN and MAX let denormals through.
  extremeSource(x, n): 'promised(!has("gfx9-plus") || keepsDenormalSources(n) ? x : withoutDenormal(x, n), n)'
  extremeResult(r, n): >-
    let allowed = withZeroSign(r, n);
    fit(has("gfx9-plus") ? leaving(allowed, n) : omod != 0 ? unknown : withinUnit(allowed, n), n)
  extremeOfTwo(which, n): extremeOf(which, extremeSource(src0, n), extremeSource(src1, n), n)
  extremeOfThree(first, second, n): extremeOf(second, extremeOfTwo(first, n), extremeSource(src2, n), n)
  # Of zeros with different signs, the order of the sources decides which is the median.
  medianOfThree(n): >-
    let a = decode(extremeSource(src0, n), n);
    let b = decode(extremeSource(src1, n), n);
    let c = decode(extremeSource(src2, n), n);
    a != a || b != b || c != c ? extremeOfThree("MIN", "MIN", n) :
    encode(a >= b && a >= c ? max(b, c) : b >= c ? max(a, c) : max(a, b), n)
  # For an opcode of your own whose treatment of a signalling NaN is not known.
  unlessSignalling(x, n): 'signals(src0, n) || signals(src1, n) || present(src2) && signals(src2, n) ? loosen(x, -1) : x'

  floatTest(test, a, b): >-
    test == "F" ? false : test == "TRU" ? true : test == "O" ? a == a && b == b : test == "U" ? a != a || b != b :
    test == "EQ" ? a == b : test == "NEQ" ? a != b : test == "LG" ? a < b || a > b : test == "NLG" ? !(a < b || a > b) :
    test == "LT" ? a < b : test == "NLT" ? !(a < b) : test == "LE" ? a <= b : test == "NLE" ? !(a <= b) :
    test == "GT" ? a > b : test == "NGT" ? !(a > b) : test == "GE" ? a >= b : test == "NGE" ? !(a >= b) : unknown
  # The bit that V_CMP_CLASS tests for a value. It sees denormals in any mode.
  floatClass(x, n): >-
    let f = abs(decode(x, n));
    let size = f == 0.0 ? 0 : f < decode(bitshl(1, quietBit(n) + 1), n) ? 1 : f < infinity ? 2 : 3;
    f != f ? !signals(x, n) : bit(x, n - 1) ? 5 - size : 6 + size

perWave:
  S_DENORM_MODE: {mode: 'bitor(bitand(mode, bitnot(0xf0)), bitshl(zext(simm16, 4), 4))'}
  S_ADD_F{n}: fp(floatSource(src0, n) + floatSource(src1, n), n)
  S_SUB_F{n}: fp(floatSource(src0, n) - floatSource(src1, n), n)
  S_MUL_F{n}: fit(floatProduct(src0, src1, n), n)
  S_FMAC_F{n}|S_FMAMK_F{n}|S_FMAAK_F{n}(d, a, b, c): fit(floatFMA(a, b, c, n), n)
  S_MIN_F{n}: extremeResult(extremeOfTwo("MIN", n), n)
  S_MAX_F{n}: extremeResult(extremeOfTwo("MAX", n), n)
  S_MINIMUM_F{n}: fp(strictExtreme("MIN", floatSource(src0, n), floatSource(src1, n)), n)
  S_MAXIMUM_F{n}: fp(strictExtreme("MAX", floatSource(src0, n), floatSource(src1, n)), n)
  S_FLOOR_F{n}: fp(floor(floatSource(src0, n)), n)
  S_CEIL_F{n}: fp(ceil(floatSource(src0, n)), n)
  S_TRUNC_F{n}: fp(trunc(floatSource(src0, n)), n)
  S_RNDNE_F{n}: fp(roundEven(floatSource(src0, n)), n)
  S_CVT_F{n}_F{m}: fp(floatSource(src0, m), n)
  S_CVT_F32_{kind}32: fromInteger(extended(kind, src0, 32), 32)
  S_CVT_{kind}32_F32: saturatedTo(kind, decode(src0, 32), 32)

perLane:
  V_ADD_F{n}: fp(floatSource(src0, n) + floatSource(src1, n), n)
  V_SUB_F{n}: fp(floatSource(src0, n) - floatSource(src1, n), n)
  V_SUBREV_F{n}: fp(floatSource(src1, n) - floatSource(src0, n), n)
  V_MUL_F{n}: fit(floatProduct(src0, src1, n), n)
  V_FMA_F{n}|V_FMAC_F{n}: fit(floatFMA(src0, src1, src2, n), n)
  V_FMAMK_F{n}|V_FMAAK_F{n}(d, a, b, c): fit(floatFMA(a, b, c, n), n)
  V_MAD_F32|V_MAC_F32: floatMAD(src0, src1, src2)
  V_MADMK_F32|V_MADAK_F32(d, a, b, c): floatMAD(a, b, c)
  V_LDEXP_F{n}: fp(timesPowerOfTwo(floatSource(src0, n), sext(src1, min(n, 32)), n), n)
  V_FLOOR_F{n}: fp(floor(floatSource(src0, n)), n)
  V_CEIL_F{n}: fp(ceil(floatSource(src0, n)), n)
  V_TRUNC_F{n}: fp(trunc(floatSource(src0, n)), n)
  V_RNDNE_F{n}: fp(roundEven(floatSource(src0, n)), n)

  V_MIN_F{n}|V_MIN_NUM_F{n}: extremeResult(extremeOfTwo("MIN", n), n)
  V_MAX_F{n}|V_MAX_NUM_F{n}: extremeResult(extremeOfTwo("MAX", n), n)
  V_MIN3_F{n}: extremeResult(extremeOfThree("MIN", "MIN", n), n)
  V_MAX3_F{n}: extremeResult(extremeOfThree("MAX", "MAX", n), n)
  V_MINMAX_F{n}: extremeResult(extremeOfThree("MIN", "MAX", n), n)
  V_MAXMIN_F{n}: extremeResult(extremeOfThree("MAX", "MIN", n), n)
  V_MED3_F{n}: extremeResult(medianOfThree(n), n)
  V_MINIMUM_F{n}: fp(strictExtreme("MIN", floatSource(src0, n), floatSource(src1, n)), n)
  V_MAXIMUM_F{n}: fp(strictExtreme("MAX", floatSource(src0, n), floatSource(src1, n)), n)
  V_MINIMUM3_F{n}: fp(strictExtreme("MIN", strictExtreme("MIN", floatSource(src0, n), floatSource(src1, n)), floatSource(src2, n)), n)
  V_MAXIMUM3_F{n}: fp(strictExtreme("MAX", strictExtreme("MAX", floatSource(src0, n), floatSource(src1, n)), floatSource(src2, n)), n)

  V_CVT_F{n}_F{m}: fp(floatSource(src0, m), n)
  V_CVT_F32_UBYTE{k}: fromInteger(field(src0, 8 * k, 8), 32)
  V_CVT_F{n}_{kind}{m}: fromInteger(extended(kind, src0, m), n)
  V_CVT_I{n}_F{m}: fit(saturatedTo("I", decode(src0, m), n), n)
  V_CVT_U{n}_F{m}: fit(saturatedTo("U", decode(src0, m), n), n)
