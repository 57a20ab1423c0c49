# What AArch64's integer opcodes compute. docs/verify.md has the format.
registers: [nzcv]
zero: [wzr, xzr]
wholes: {gpr64all: 32, fpr128: 8}

functions:
  rotateRight(x, n, bits): bitor(bitushr(zext(x, bits), n), bitshl(x, bits - n))
  # A shift operand has the kind (LSL, LSR, ASR or ROR) above six bits of amount.
  shifted(x, how): >-
    let n = zext(how, 6);
    let kind = bitushr(how, 6);
    !present(how) ? x : n >= width(x) || kind > 3 ? unknown :
    zext(kind == 0 ? bitshl(x, n) : kind == 1 ? bitushr(x, n) : kind == 2 ? bitshr(signed(x), n) : rotateRight(x, n, width(x)), width(x))
  # An extension has, from the top, a bit for the sign, two for the size and three for a shift.
  extended(x, how, bits): >-
    let size = bitshl(8, field(how, 3, 2));
    size > width(x) && bits > width(x) ? unknown :
    zext(bitshl(bit(how, 5) ? sext(x, size) : zext(x, size), zext(how, 3)), bits)
  # A logical immediate is a run of ones, rotated within an element that then repeats.
  pattern(k, bits): >-
    let size = bitshl(1, 63 - clz(bitor(bitshl(bit(k, 12), 6), zext(bitnot(k), 6))));
    let run = bitand(k, size - 1) + 1;
    size < 2 || size > bits || run == size ? unknown :
    zext(zext(rotateRight(ones(run), bitand(bitushr(k, 6), size - 1), size), size) * udiv(-1, ones(size)), bits)

  carry(): bit(nzcv, 29)
  flags(r, n, c, v): bitor(bitor(bitshl(bit(r, n - 1), 31), bitshl(zext(r, n) == 0, 30)), bitor(bitshl(c, 29), bitshl(v, 28)))
  # After a subtraction, the carry is set if there was no borrow.
  arithmetic(op, a, b, c): 'op == "ADD" ? a + b + c : a - b - c'
  arithmeticFlags(op, a, b, c, n): >-
    op == "ADD" ? flags(a + b + c, n, carries(a, b, c, n), addOverflows(a, b, c, n)) :
    flags(a - b - c, n, !borrows(a, b, c), subOverflows(a, b, c, n))
  logic(op, a, b): >-
    op == "AND" ? bitand(a, b) : op == "ORR" ? bitor(a, b) : op == "EOR" ? bitxor(a, b) :
    op == "BIC" ? bitand(a, bitnot(b)) : op == "ORN" ? bitor(a, bitnot(b)) : bitxor(a, bitnot(b))
  # The conditions come in pairs, of which the odd one is the opposite. The last two both mean always.
  holds(code): >-
    let n = bit(nzcv, 31); let z = bit(nzcv, 30); let v = bit(nzcv, 28);
    let pair = bitushr(code, 1);
    pair == 7 ? 1 : bitxor(bit(code, 0),
    pair == 0 ? z : pair == 1 ? carry() : pair == 2 ? n : pair == 3 ? v :
    pair == 4 ? bitand(carry(), !z) : pair == 5 ? n == v : bitand(n == v, !z))

  # A bit-field move takes the bits up to top, from low on or else to be put that far below the register's end.
  fieldBits(low, top): 'top >= low ? top - low + 1 : top + 1'
  fieldFrom(a, low, top): 'top >= low ? bitushr(a, low) : a'
  fieldTo(a, low, top): 'top >= low ? 0 : width(a) - low'
  swapBytePairs(a): bitor(bitshl(bitand(a, 0x00ff00ff00ff00ff), 8), bitand(bitushr(a, 8), 0x00ff00ff00ff00ff))

  bytesIn(t): >-
    t == "X" || t == "D" ? 8 : t == "W" || t == "S" || t == "SW" ? 4 : t == "Q" ? 16 :
    t == "BB" || t == "B" || t == "SBW" || t == "SBX" ? 1 : 2
  # The offset of LDR and STR counts in units of the size, and that of LDUR and STUR in bytes.
  offsetOf(k, t): 'is("??R*ui|??P*|??NP*") ? k * bytesIn(t) : k'
  indexed(p, x, isSigned, isScaled, t): 'p + bitshl(isSigned ? signed(x) : x, isScaled ? ctz(bytesIn(t)) : 0)'
  updated(p, k, t, when): 'when == "pre" ? p + offsetOf(k, t) : p'

perWave:
  SUBREG_TO_REG(d, rest, a, part): 'part == "sub_32" ? a : unknown'
  MOVi32imm|MOVi64imm(d, k): k
  MOVaddr|MOVaddrCP|MOVaddrJT|MOVaddrEXT|MOVaddrBA(d, page, k): page + k
  # A symbol stands for what the linker makes of it. A number here would be relative to the instruction's address.
  ADRP|LOADgot(d, symbol): 'hasSymbol ? symbol : unknown'
  MOVZ?i(d, half, position): bitshl(zext(half, 16), position)
  MOVN?i(d, half, position): bitnot(bitshl(zext(half, 16), position))
  MOVK?i(d, a, half, position): bitor(bitand(a, bitnot(bitshl(0xffff, position))), bitshl(zext(half, 16), position))
  FMOVWSr|FMOVSWr|FMOVXDr|FMOVDXr|FMOVSr|FMOVDr(d, a): a

  '{op:ADD,SUB}{size:W,X}ri(d, a, k, scaling)': arithmetic(op, a, bitshl(k, scaling), 0)
  '{op:ADD,SUB}{size:W,X}rr|{op:ADD,SUB}{size:W,X}rs(d, a, b, shift)': arithmetic(op, a, shifted(b, shift), 0)
  '{op:ADD,SUB}{size:W,X}rx*(d, a, b, extension)': arithmetic(op, a, extended(b, extension, width(d)), 0)
  '{op:ADD,SUB}S{size:W,X}ri(d, a, k, scaling)':
    d: arithmetic(op, a, bitshl(k, scaling), 0)
    nzcv: arithmeticFlags(op, a, bitshl(k, scaling), 0, width(d))
  '{op:ADD,SUB}S{size:W,X}rr|{op:ADD,SUB}S{size:W,X}rs(d, a, b, shift)':
    d: arithmetic(op, a, shifted(b, shift), 0)
    nzcv: arithmeticFlags(op, a, shifted(b, shift), 0, width(d))
  '{op:ADD,SUB}S{size:W,X}rx*(d, a, b, extension)':
    d: arithmetic(op, a, extended(b, extension, width(d)), 0)
    nzcv: arithmeticFlags(op, a, extended(b, extension, width(d)), 0, width(d))
  ADC{size:W,X}r(d, a, b): a + b + carry()
  SBC{size:W,X}r(d, a, b): a - b - !carry()
  ADCS{size:W,X}r(d, a, b): {d: a + b + carry(), nzcv: 'arithmeticFlags("ADD", a, b, carry(), width(d))'}
  SBCS{size:W,X}r(d, a, b): {d: a - b - !carry(), nzcv: 'arithmeticFlags("SUB", a, b, !carry(), width(d))'}

  '{op:AND,ORR,EOR}{size:W,X}ri(d, a, mask)': logic(op, a, pattern(mask, width(d)))
  '{op:AND,ORR,EOR,BIC,ORN,EON}{size:W,X}r{form:r,s}(d, a, b, shift)': logic(op, a, shifted(b, shift))
  ANDS{size:W,X}ri(d, a, mask):
    d: bitand(a, pattern(mask, width(d)))
    nzcv: flags(bitand(a, pattern(mask, width(d))), width(d), 0, 0)
  '{op:AND,BIC}S{size:W,X}r{form:r,s}(d, a, b, shift)':
    d: logic(op, a, shifted(b, shift))
    nzcv: flags(logic(op, a, shifted(b, shift)), width(d), 0, 0)

  LSLV?r(d, a, n): bitshl(a, bitand(n, width(d) - 1))
  LSRV?r(d, a, n): bitushr(a, bitand(n, width(d) - 1))
  ASRV?r(d, a, n): bitshr(signed(a), bitand(n, width(d) - 1))
  RORV?r(d, a, n): rotateRight(a, bitand(n, width(d) - 1), width(d))
  EXTR?rri(d, a, b, low): funnel(a, b, width(d) - low)
  UBFM?ri(d, a, low, top): bitshl(zext(fieldFrom(a, low, top), fieldBits(low, top)), fieldTo(a, low, top))
  SBFM?ri(d, a, low, top): bitshl(sext(fieldFrom(a, low, top), fieldBits(low, top)), fieldTo(a, low, top))
  BFM?ri(d, old, a, low, top): >-
    let mask = bitshl(ones(fieldBits(low, top)), fieldTo(a, low, top));
    bitor(bitand(old, bitnot(mask)), bitand(bitshl(fieldFrom(a, low, top), fieldTo(a, low, top)), mask))
  CLZ?r(d, a): 'width(a) == 64 ? clz(a) : clz(bitor(bitshl(a, 32), 0x80000000))'
  CLS?r(d, a): clz(bitxor(signed(a), bitshr(signed(a), 63))) - (65 - width(a))
  RBIT?r(d, a): bitushr(bitreverse(a), 64 - width(a))
  REVWr|REVXr(d, a): bitushr(byteswap(a), 64 - width(a))
  REV16?r(d, a): swapBytePairs(a)
  REV32Xr(d, a): rotateRight(byteswap(a), 32, 64)

  MADD{size:W,X}rrr|UMADDLrrr(d, a, b, c): c + a * b
  MSUB{size:W,X}rrr|UMSUBLrrr(d, a, b, c): c - a * b
  SMADDLrrr(d, a, b, c): c + signed(a) * signed(b)
  SMSUBLrrr(d, a, b, c): c - signed(a) * signed(b)
  UMULHrr(d, a, b): umulh(a, b)
  SMULHrr(d, a, b): shigh(a, b, 64)
  UDIV{size:W,X}r(d, a, b): 'b == 0 ? 0 : udiv(a, b)'
  SDIV{size:W,X}r(d, a, b): 'b == 0 ? 0 : div(signed(a), signed(b))'

  CSEL?r|FCSEL{size:S,D}rrr(d, a, b, condition): 'holds(condition) ? a : b'
  CSINC?r(d, a, b, condition): 'holds(condition) ? a : b + 1'
  CSINV?r(d, a, b, condition): 'holds(condition) ? a : bitnot(b)'
  CSNEG?r(d, a, b, condition): 'holds(condition) ? a : -b'
  CCM{op:P,N}??(a, b, otherwise, condition):
    nzcv: 'holds(condition) ? arithmeticFlags(op == "P" ? "SUB" : "ADD", a, b, 0, width(a)) : bitshl(otherwise, 28)'

  B: {jump: true}
  Bcc(condition): {jump: holds(condition)}
  CBZ?(a): {jump: a == 0}
  CBNZ?(a): {jump: a != 0}
  TBZ?(a, low): {jump: '!bit(a, low)'}
  TBNZ?(a, low): {jump: 'bit(a, low)'}

  LDR{t:BB,HH,W,X,B,H,S,D,Q}ui|LDUR{t:BB,HH,W,X,B,H,S,D,Q}i(d, p, k):
    load: {data: d, address: 'p + offsetOf(k, t)', bytes: bytesIn(t), extend: zero}
  LDR{t:SBW,SBX,SHW,SHX,SW}ui|LDUR{t:SBW,SBX,SHW,SHX,SW}i(d, p, k):
    load: {data: d, address: 'p + offsetOf(k, t)', bytes: bytesIn(t), extend: sign}
  STR{t:BB,HH,W,X,B,H,S,D,Q}ui|STUR{t:BB,HH,W,X,B,H,S,D,Q}i(v, p, k):
    store: {data: v, address: 'p + offsetOf(k, t)', bytes: bytesIn(t)}
  LDR{t:BB,HH,W,X,B,H,S,D,Q}ro?(d, p, x, isSigned, isScaled):
    load: {data: d, address: 'indexed(p, x, isSigned, isScaled, t)', bytes: bytesIn(t), extend: zero}
  LDR{t:SBW,SBX,SHW,SHX,SW}ro?(d, p, x, isSigned, isScaled):
    load: {data: d, address: 'indexed(p, x, isSigned, isScaled, t)', bytes: bytesIn(t), extend: sign}
  STR{t:BB,HH,W,X,B,H,S,D,Q}ro?(v, p, x, isSigned, isScaled):
    store: {data: v, address: 'indexed(p, x, isSigned, isScaled, t)', bytes: bytesIn(t)}
  LDR{t:BB,HH,W,X,B,H,S,D,Q}{when:pre,post}(next, d, p, k):
    next: p + k
    load: {data: d, address: 'updated(p, k, t, when)', bytes: bytesIn(t), extend: zero}
  LDR{t:SBW,SBX,SHW,SHX,SW}{when:pre,post}(next, d, p, k):
    next: p + k
    load: {data: d, address: 'updated(p, k, t, when)', bytes: bytesIn(t), extend: sign}
  STR{t:BB,HH,W,X,B,H,S,D,Q}{when:pre,post}(next, v, p, k):
    next: p + k
    store: {data: v, address: 'updated(p, k, t, when)', bytes: bytesIn(t)}

  # Only the words of LDPSW are narrower than their registers.
  LDP{t:W,X,SW,S,D,Q}i|LDNP{t:W,X,S,D,Q}i(d, e, p, k):
    load:
      - {data: d, address: 'p + offsetOf(k, t)', bytes: bytesIn(t), extend: sign}
      - {data: e, address: 'p + offsetOf(k + 1, t)', bytes: bytesIn(t), extend: sign}
  STP{t:W,X,S,D,Q}i|STNP{t:W,X,S,D,Q}i(v, w, p, k):
    store:
      - {data: v, address: 'p + offsetOf(k, t)'}
      - {data: w, address: 'p + offsetOf(k + 1, t)'}
  LDP{t:W,X,SW,S,D,Q}{when:pre,post}(next, d, e, p, k):
    next: p + offsetOf(k, t)
    load:
      - {data: d, address: 'updated(p, k, t, when)', bytes: bytesIn(t), extend: sign}
      - {data: e, address: 'updated(p, k, t, when) + bytesIn(t)', bytes: bytesIn(t), extend: sign}
  STP{t:W,X,S,D,Q}{when:pre,post}(next, v, w, p, k):
    next: p + offsetOf(k, t)
    store:
      - {data: v, address: 'updated(p, k, t, when)'}
      - {data: w, address: 'updated(p, k, t, when) + bytesIn(t)'}

examples:
  cpus: [generic]
  classes: [gpr64common, gpr32common, fpr64, fpr32, fpr128]
  operands:
    k: [0, 0, 1, 1, 2, 3, 4, 8, 31, -1, -2, 255]
    scaling: [0, 0, 0, 12]
    shift: [0, 0, 1, 2, 3, 31, 65, 95, 129, 159]
    extension: [0, 8, 16, 18, 24, 32, 40, 48, 51]
    mask: [0, 7, 15, 30, 64, 1543, 4096, 4103, 4127, 6175]
    half: [0, 1, 255, 32768, 65535]
    position: [0, 0, 16, 32, 48]
    low: [0, 0, 1, 2, 8, 24, 29, 31, 32, 61]
    top: [0, 7, 15, 28, 31, 31, 60, 63]
    condition: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]
    otherwise: [0, 2, 4, 8, 9]
    isSigned: [0, 1]
    isScaled: [0, 1]
  functions:
    # A loop, and branches on the flags and on a bit.
    - |
      bb.0:
        %start:gpr32 = COPY $w0
        %p:gpr64common = COPY $x1
      bb.1:
        successors: %bb.1, %bb.2
        %n:gpr32 = PHI %start, %bb.0, %less, %bb.1
        %less:gpr32common = UBFMWri %n, 8, 31
        %difference:gpr32 = SUBSWri %less, 0, 0, implicit-def $nzcv
        Bcc 1, %bb.1, implicit $nzcv
      bb.2:
        successors: %bb.3, %bb.4
        %odd:gpr32common = ANDWri %n, 0
        CBZW %odd, %bb.4
      bb.3:
        STRWui %n, %p, 0
      bb.4:
        $w0 = COPY %n
        RET_ReallyLR implicit $w0
