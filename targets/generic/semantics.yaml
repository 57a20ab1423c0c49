# What the opcodes that all targets share compute. docs/verify.md has the format.
wide: true
functions:
  signed(x): sext(x, width(x))
  ones(n): zext(-1, n)
  least(n): bitshl(-1, n - 1)
  most(n): bitnot(least(n))
  bit(x, n): bitand(bitushr(x, n), 1)
  field(x, low, n): zext(bitushr(x, low), n)
  # A target may test all of a condition that is wider than a bit, so all of it is read.
  isTrue(c): 'width(c) == 1 ? bit(c, 0) : bit(c, 0) && c != 0'
  umin(a, b): 'ult(a, b) ? a : b'
  umax(a, b): 'ult(a, b) ? b : a'
  real(x): decode(x, width(x))
  # The high halves of products of n bits, from operands extended to the word.
  uhigh(a, b, n): bitor(bitshl(umulh(a, b), wordBits - n), bitushr(a * b, n))
  shigh(a, b, n): bitor(bitshl(umulh(a, b) - bitand(bitshr(a, wordBits - 1), b) - bitand(bitshr(b, wordBits - 1), a), wordBits - n), bitushr(a * b, n))
  # Whether an operation on n bits, with a carry c of 0 or 1, leaves the range.
  carries(a, b, c, n): 'c ? ule(ones(n) - a, b) : ult(ones(n) - a, b)'
  borrows(a, b, c): 'c ? ule(a, b) : ult(a, b)'
  addOverflows(a, b, c, n): bit(bitand(bitxor(a, a + b + c), bitxor(b, a + b + c)), n - 1)
  subOverflows(a, b, c, n): bit(bitand(bitxor(a, b), bitxor(a, a - b - c)), n - 1)
  umulOverflows(a, b): zext(uhigh(a, b, width(a)), width(a)) != 0
  smulOverflows(a, b): sext(shigh(signed(a), signed(b), width(a)), width(a)) != bitshr(sext(a * b, width(a)), wordBits - 1)
  ushlOverflows(a, n): bitand(a, bitnot(bitushr(ones(width(a)), n))) != 0
  sshlOverflows(a, n): bitand(bitxor(signed(a), bitshr(signed(a), wordBits - 1)), bitnot(bitushr(ones(width(a) - 1), n))) != 0
  limitLike(a): 'signed(a) < 0 ? least(width(a)) : most(width(a))'
  tooFar(a, n): ule(width(a), n)
  funnel(high, low, n): bitor(bitshl(high, n), bitushr(low, width(low) - n))
  # Dividing by poison is as bad as dividing by zero.
  sdivTraps(a, b): b == 0 || signed(b) == -1 && signed(a) == least(width(a))
  compare(p, a, b): >-
    p == "intpred(eq)" ? a == b : p == "intpred(ne)" ? a != b :
    p == "intpred(ult)" ? ult(a, b) : p == "intpred(ule)" ? ule(a, b) :
    p == "intpred(ugt)" ? ult(b, a) : p == "intpred(uge)" ? ule(b, a) :
    p == "intpred(slt)" ? signed(a) < signed(b) : p == "intpred(sle)" ? signed(a) <= signed(b) :
    p == "intpred(sgt)" ? signed(a) > signed(b) : p == "intpred(sge)" ? signed(a) >= signed(b) : unknown
  floatCompare(p, a, b): >-
    p == "floatpred(oeq)" ? a == b : p == "floatpred(une)" ? a != b : p == "floatpred(one)" ? a < b || a > b :
    p == "floatpred(olt)" ? a < b : p == "floatpred(uge)" ? !(a < b) : p == "floatpred(ueq)" ? !(a < b || a > b) :
    p == "floatpred(ole)" ? a <= b : p == "floatpred(ugt)" ? !(a <= b) : p == "floatpred(ord)" ? a == a && b == b :
    p == "floatpred(ogt)" ? a > b : p == "floatpred(ule)" ? !(a > b) : p == "floatpred(uno)" ? a != a || b != b :
    p == "floatpred(oge)" ? a >= b : p == "floatpred(ult)" ? !(a >= b) :
    p == "floatpred(true)" ? true : p == "floatpred(false)" ? false : unknown
  quietBit(n): 'n == 16 ? 9 : n == 32 ? 22 : 51'
  signals(x, n): decode(x, n) != decode(x, n) && !bit(x, quietBit(n))
  # A generic operation may pass a signalling NaN on as it is.
  passing(r, a, b): 'signals(a, width(a)) || signals(b, width(a)) ? loosen(r, bitshl(1, quietBit(width(a)))) : r'
  isFloat(x): width(x) == 16 || width(x) == 32 || width(x) == 64 || width(x) == 80 || width(x) == 128
  # Whether a value is one that the instruction's flags promise not to meet.
  isRuledOut(f): flag("nnan") && f != f || flag("ninf") && abs(f) == infinity
  holdsRuledOut(x): (width(x) == 16 || width(x) == 32 || width(x) == 64) && isRuledOut(real(x))
  withZeroSign(r, n): 'flag("nsz") && zext(r, n - 1) == 0 ? loosen(r, least(n)) : r'
  # A float result of n bits. With a flag that allows another order of operations, it is defined only where nothing is rounded.
  rounded(x, n): >-
    let r = encode(x, n);
    let f = decode(r, n);
    isRuledOut(f) ? poison :
    (flag("reassoc") || flag("arcp") || flag("afn")) && (f != x || !isExact(x) || abs(f) == infinity) ? loosen(r, -1) : withZeroSign(r, n)
  # A product that may be fused is defined only where rounding loses nothing.
  product(a, b, n): >-
    let r = rounded(a * b, n);
    flag("contract") && (decode(r, n) != a * b || !isExact(a * b) || abs(a * b) == infinity) ? loosen(r, -1) : r
  floatOfOne(x, d, a): passing(rounded(x, width(d)), a, a)
  floatOfTwo(x, d, a, b): passing(rounded(x, width(d)), a, b)
  # The lesser or greater of two floats. A quiet NaN is passed over, and of two zeros either may be taken.
  extremeNumber(x, a, b): >-
    let r = real(a) != real(a) ? encode(real(b), width(a)) : real(b) != real(b) ? a : encode(x, width(a));
    signals(a, width(a)) || signals(b, width(a)) ? (bit(undefined, 0) ? r : encode(0.0 / 0.0, width(a))) :
    real(a) == real(b) ? loosen(r, bitxor(a, b)) : withZeroSign(r, width(a))
  # The limits, which are powers of two, of the integers of n bits.
  twoToThe(n): decode(bitshl(1023 + n, 52), 64)

examples:
  operands:
    predicate: [intpred(eq), intpred(ne), intpred(ult), intpred(ule), intpred(ugt), intpred(uge),
                intpred(slt), intpred(sle), intpred(sgt), intpred(sge)]
    floatPredicate: [floatpred(oeq), floatpred(une), floatpred(olt), floatpred(uge), floatpred(ole), floatpred(ugt),
                     floatpred(one), floatpred(ueq), floatpred(ogt), floatpred(ule), floatpred(oge), floatpred(ult),
                     floatpred(ord), floatpred(uno), floatpred(true), floatpred(false)]

special:
  COPY|G_CONSTANT_FOLD_BARRIER|ARITH_FENCE: copy
  IMPLICIT_DEF|G_IMPLICIT_DEF|INIT_UNDEF: undefined
  REG_SEQUENCE: sequence
  INSERT_SUBREG: insert
  G_BITCAST|G_MERGE_VALUES|G_UNMERGE_VALUES|G_BUILD_VECTOR|G_CONCAT_VECTORS: repack
  G_EXTRACT_VECTOR_ELT: getElement
  G_INSERT_VECTOR_ELT: setElement
  G_SHUFFLE_VECTOR: shuffle
  BUNDLE|KILL|LIFETIME_*|CFI_INSTRUCTION|*_LABEL|DBG_*|PSEUDO_PROBE: nothing
  INLINEASM*|FAKE_USE: effect

perWave:
  G_CONSTANT(d, k): {d: k, valid: width(k) == width(d)}
  G_FCONSTANT(d, k): {d: k, valid: isFloat(d)}
  G_FRAME_INDEX|G_GLOBAL_VALUE(d, k): k
  G_FREEZE(d, a): freeze(a)
  G_SELECT(d, c, a, b):
    d: 'let r = isTrue(c) ? a : b; isFloat(d) ? withZeroSign(r, width(d)) : r'
    poison: 'isTrue(c) ? holdsRuledOut(a) : holdsRuledOut(b)'
  G_BR: {jump: true}
  G_BRCOND(c): {jump: 'isTrue(c)'}

  G_ADD(d, a, b):
    d: a + b
    poison: flag("nuw") && carries(a, b, 0, width(d)) || flag("nsw") && addOverflows(a, b, 0, width(d))
  G_SUB(d, a, b):
    d: a - b
    poison: flag("nuw") && ult(a, b) || flag("nsw") && subOverflows(a, b, 0, width(d))
  G_MUL(d, a, b):
    d: a * b
    poison: flag("nuw") && umulOverflows(a, b) || flag("nsw") && smulOverflows(a, b)
  G_UMULH(d, a, b): uhigh(a, b, width(d))
  G_SMULH(d, a, b): shigh(signed(a), signed(b), width(d))
  G_UDIV(d, a, b):
    d: udiv(a, b)
    poison: flag("exact") && urem(a, b) != 0
    trap: b == 0
  G_SDIV(d, a, b):
    d: div(signed(a), signed(b))
    poison: flag("exact") && signed(a) % signed(b) != 0
    trap: sdivTraps(a, b)
  G_UREM(d, a, b): {d: 'urem(a, b)', trap: b == 0}
  G_SREM(d, a, b): {d: signed(a) % signed(b), trap: 'sdivTraps(a, b)'}
  G_UDIVREM(q, r, a, b): {q: 'udiv(a, b)', r: 'urem(a, b)', trap: b == 0}
  G_SDIVREM(q, r, a, b): {q: 'div(signed(a), signed(b))', r: signed(a) % signed(b), trap: 'sdivTraps(a, b)'}

  G_UADDO|G_UADDE(d, out, a, b, c): {d: a + b + c, out: 'carries(a, b, c, width(d))'}
  G_USUBO|G_USUBE(d, out, a, b, c): {d: a - b - c, out: 'borrows(a, b, c)'}
  G_SADDO|G_SADDE(d, out, a, b, c): {d: a + b + c, out: 'addOverflows(a, b, c, width(d))'}
  G_SSUBO|G_SSUBE(d, out, a, b, c): {d: a - b - c, out: 'subOverflows(a, b, c, width(d))'}
  G_UMULO(d, out, a, b): {d: a * b, out: 'umulOverflows(a, b)'}
  G_SMULO(d, out, a, b): {d: a * b, out: 'smulOverflows(a, b)'}
  G_UADDSAT(d, a, b): 'carries(a, b, 0, width(d)) ? -1 : a + b'
  G_USUBSAT(d, a, b): 'ult(a, b) ? 0 : a - b'
  G_SADDSAT(d, a, b): 'addOverflows(a, b, 0, width(d)) ? limitLike(a) : a + b'
  G_SSUBSAT(d, a, b): 'subOverflows(a, b, 0, width(d)) ? limitLike(a) : a - b'
  G_USHLSAT(d, a, n): {d: 'ushlOverflows(a, n) ? -1 : bitshl(a, n)', poison: 'tooFar(a, n)'}
  G_SSHLSAT(d, a, n): {d: 'sshlOverflows(a, n) ? limitLike(a) : bitshl(a, n)', poison: 'tooFar(a, n)'}

  G_UMIN(d, a, b): umin(a, b)
  G_UMAX(d, a, b): umax(a, b)
  G_SMIN(d, a, b): min(signed(a), signed(b))
  G_SMAX(d, a, b): max(signed(a), signed(b))
  G_ABS(d, a): abs(signed(a))
  G_ABDU(d, a, b): umax(a, b) - umin(a, b)
  G_ABDS(d, a, b): max(signed(a), signed(b)) - min(signed(a), signed(b))
  G_ICMP(d, predicate, a, b):
    # What fills a wider result depends on the target.
    d: 'width(d) == 1 ? compare(predicate, a, b) : bitor(compare(predicate, a, b), bitshl(undefined, 1))'
    poison: flag("samesign") && bit(bitxor(a, b), width(a) - 1)
  G_UCMP(d, a, b): {d: 'ult(b, a) - ult(a, b)', valid: width(d) > 1}
  G_SCMP(d, a, b): {d: (signed(a) > signed(b)) - (signed(a) < signed(b)), valid: width(d) > 1}

  G_AND|G_PTRMASK(d, a, b): bitand(a, b)
  G_OR(d, a, b): {d: 'bitor(a, b)', poison: 'flag("disjoint") && bitand(a, b) != 0'}
  G_XOR(d, a, b): bitxor(a, b)
  G_SHL(d, a, n):
    d: bitshl(a, n)
    poison: tooFar(a, n) || flag("nuw") && ushlOverflows(a, n) || flag("nsw") && sshlOverflows(a, n)
  G_LSHR(d, a, n):
    d: bitushr(a, n)
    poison: tooFar(a, n) || flag("exact") && zext(a, n) != 0
  G_ASHR(d, a, n):
    d: bitshr(signed(a), n)
    poison: tooFar(a, n) || flag("exact") && zext(a, n) != 0
  G_FSHL(d, a, b, n): funnel(a, b, urem(n, width(d)))
  G_FSHR(d, a, b, n): funnel(a, b, width(d) - urem(n, width(d)))
  G_ROTL(d, a, n): funnel(a, a, urem(n, width(d)))
  G_ROTR(d, a, n): funnel(a, a, width(d) - urem(n, width(d)))
  G_UBFX(d, a, low, n): {d: 'field(a, low, n)', poison: 'tooFar(a, low) || ult(width(a) - low, n)'}
  G_SBFX(d, a, low, n): {d: 'sext(bitushr(a, low), n)', poison: 'tooFar(a, low) || ult(width(a) - low, n) || n == 0'}
  G_CTPOP(d, a): popcount(a)
  G_CTLZ|G_CTLZ_ZERO_UNDEF(d, a): {d: clz(a) - (wordBits - width(a)), poison: is("*_UNDEF") && a == 0}
  G_CTTZ|G_CTTZ_ZERO_UNDEF(d, a): {d: 'min(ctz(a), width(a))', poison: is("*_UNDEF") && a == 0}
  G_BSWAP(d, a): {d: 'bitushr(byteswap(a), wordBits - width(a))', valid: width(a) % 16 == 0}
  G_BITREVERSE(d, a): bitushr(bitreverse(a), wordBits - width(a))

  G_ZEXT(d, a): {d: a, poison: flag("nneg") && signed(a) < 0, valid: width(d) > width(a)}
  G_SEXT(d, a): {d: signed(a), valid: width(d) > width(a)}
  G_ANYEXT(d, a): {d: 'bitor(a, bitshl(undefined, width(a)))', valid: width(d) > width(a)}
  G_TRUNC(d, a):
    d: a
    poison: flag("nuw") && zext(a, width(d)) != a || flag("nsw") && sext(a, width(d)) != signed(a)
    valid: width(d) < width(a)
  G_SEXT_INREG(d, a, n): {d: 'sext(a, n)', valid: n > 0 && n < width(a)}
  G_ASSERT_ZEXT(d, a, n): {d: a, poison: 'zext(a, n) != a', valid: n > 0 && n < width(a)}
  G_ASSERT_SEXT(d, a, n): {d: a, poison: 'sext(a, n) != signed(a)', valid: n > 0 && n < width(a)}

  G_PTRTOINT|G_INTTOPTR(d, a): a
  G_PTR_ADD(d, p, n):
    d: p + signed(n)
    valid: width(n) == width(p)
    poison: >-
      flag("nuw") && carries(p, n, 0, width(d)) ||
      (flag("nusw") || flag("inbounds")) && carries(p, zext(signed(n), width(d)), 0, width(d)) != (signed(n) < 0)
  G_LOAD(d, p): {load: {data: d, address: p, bytes: memoryBytes}, valid: memoryBytes > 0}
  G_ZEXTLOAD(d, p): {load: {data: d, address: p, bytes: memoryBytes, extend: zero}, valid: memoryBytes > 0 && 8 * memoryBytes < width(d)}
  G_SEXTLOAD(d, p): {load: {data: d, address: p, bytes: memoryBytes, extend: sign}, valid: memoryBytes > 0 && 8 * memoryBytes < width(d)}
  G_STORE(v, p): {store: {data: v, address: p, bytes: memoryBytes}, valid: memoryBytes > 0}

  G_FCMP(d, floatPredicate, a, b):
    d: 'width(d) == 1 ? floatCompare(floatPredicate, real(a), real(b)) : unknown'
    poison: holdsRuledOut(a) || holdsRuledOut(b)
    valid: isFloat(a) && width(d) == 1
  G_FNEG(d, a): {d: 'withZeroSign(bitxor(a, least(width(d))), width(d))', poison: holdsRuledOut(a), valid: isFloat(d)}
  G_FABS(d, a): {d: 'withZeroSign(zext(a, width(d) - 1), width(d))', poison: holdsRuledOut(a), valid: isFloat(d)}
  G_FCOPYSIGN(d, a, b):
    d: withZeroSign(bitor(zext(a, width(d) - 1), bitshl(bit(withZeroSign(b, width(b)), width(b) - 1), width(d) - 1)), width(d))
    poison: holdsRuledOut(a) || holdsRuledOut(b)
    valid: isFloat(d) && isFloat(b)
  G_FADD(d, a, b): {d: 'floatOfTwo(real(a) + real(b), d, a, b)', valid: isFloat(d)}
  G_FSUB(d, a, b): {d: 'floatOfTwo(real(a) - real(b), d, a, b)', valid: isFloat(d)}
  G_FDIV(d, a, b):
    d: 'let r = floatOfTwo(real(a) / real(b), d, a, b); flag("nsz") && real(b) == 0.0 ? loosen(r, least(width(d))) : r'
    poison: holdsRuledOut(b)
    valid: isFloat(d)
  G_FMUL(d, a, b): {d: 'passing(product(real(a), real(b), width(d)), a, b)', valid: isFloat(d)}
  G_FMA(d, a, b, c): {d: 'passing(floatOfTwo(fma(real(a), real(b), real(c)), d, a, b), c, c)', valid: isFloat(d)}
  G_FSQRT(d, a): {d: 'floatOfOne(sqrt(real(a)), d, a)', valid: isFloat(d)}
  G_FFLOOR(d, a): {d: 'floatOfOne(floor(real(a)), d, a)', valid: isFloat(d)}
  G_FCEIL(d, a): {d: 'floatOfOne(ceil(real(a)), d, a)', valid: isFloat(d)}
  G_INTRINSIC_TRUNC(d, a): {d: 'floatOfOne(trunc(real(a)), d, a)', valid: isFloat(d)}
  G_INTRINSIC_ROUNDEVEN|G_FRINT|G_FNEARBYINT(d, a): {d: 'floatOfOne(roundEven(real(a)), d, a)', valid: isFloat(d)}
  G_FMINNUM(d, a, b): {d: 'extremeNumber(min(real(a), real(b)), a, b)', poison: holdsRuledOut(a) || holdsRuledOut(b), valid: isFloat(d)}
  G_FMAXNUM(d, a, b): {d: 'extremeNumber(max(real(a), real(b)), a, b)', poison: holdsRuledOut(a) || holdsRuledOut(b), valid: isFloat(d)}
  G_FMINIMUM|G_FMAXIMUM(d, a, b):
    d: 'floatOfTwo(real(a) != real(a) || real(b) != real(b) ? 0.0 / 0.0 : is("G_FMIN*") ? min(real(a), real(b)) : max(real(a), real(b)), d, a, b)'
    poison: holdsRuledOut(a) || holdsRuledOut(b)
    valid: isFloat(d)
  G_FPEXT|G_FPTRUNC(d, a):
    d: 'let r = rounded(real(a), width(d)); signals(a, width(a)) ? loosen(r, bitshl(1, quietBit(width(d)))) : r'
    valid: isFloat(d) && isFloat(a) && width(d) != width(a) && (width(d) > width(a)) == is("G_FPEXT")
  G_SITOFP(d, a): {d: float(signed(a)), valid: isFloat(d)}
  G_UITOFP(d, a):
    # Halving keeps the lowest bit, so that the number rounds the same way.
    d: 'a >= 0 ? encode(float(a), width(d)) : encode(2.0 * decode(encode(float(bitor(bitushr(a, 1), bit(a, 0))), width(d)), width(d)), width(d))'
    poison: flag("nneg") && signed(a) < 0
    valid: isFloat(d)
  G_FPTOSI(d, a):
    d: int(real(a))
    poison: '!(trunc(real(a)) >= -twoToThe(width(d) - 1) && real(a) < twoToThe(width(d) - 1))'
    valid: isFloat(a)
  G_FPTOUI(d, a):
    d: 'real(a) < twoToThe(63) ? int(real(a)) : bitxor(int(real(a) - twoToThe(63)), least(64))'
    poison: '!(real(a) > -1.0 && real(a) < twoToThe(width(d)))'
    valid: isFloat(a)
