# What RISC-V's integer opcodes compute. docs/verify.md has the format.
zero: [x0]
widths:
  gpr: 'has("32bit") ? 32 : 64'
# An argument or result that is marked signext or zeroext is extended to the whole register.
arguments:
  integers: [x10, x11, x12, x13, x14, x15, x16, x17]
  floats: [f10_d, f11_d, f12_d, f13_d, f14_d, f15_d, f16_d, f17_d]

functions:
  word(x): sext(x, 32)
  amount(n, x): bitand(n, width(x) - 1)
  rotateRight(x, n, bits): bitor(bitushr(zext(x, bits), n), bitshl(x, bits - n))
  bytesIn(size): 'size == "B" ? 1 : size == "H" ? 2 : size == "W" ? 4 : 8'
  at(p, offset): 'has("32bit") ? zext(p + offset, 32) : p + offset'
  # Division never traps. By zero, the quotient has all bits set and the remainder is the dividend.
  quotient(a, b): 'b == 0 ? -1 : div(a, b)'
  unsignedQuotient(a, b): 'b == 0 ? -1 : udiv(a, b)'
  remainder(a, b): 'b == 0 ? a : a % b'
  unsignedRemainder(a, b): 'b == 0 ? a : urem(a, b)'
  # The conditions of the branches, in the order of their codes.
  holds(c, a, b): >-
    c == 0 ? a == b : c == 1 ? a != b : c == 2 ? signed(a) < signed(b) : c == 3 ? signed(a) >= signed(b) :
    c == 4 ? ult(a, b) : c == 5 ? ule(b, a) : unknown
  # The operations that can also stand behind a short branch, on b or on an immediate in its place.
  basic(op, a, b): >-
    op == "ADD" ? a + b : op == "SUB" ? a - b : op == "MUL" ? a * b :
    op == "AND" ? bitand(a, b) : op == "OR" ? bitor(a, b) : op == "XOR" ? bitxor(a, b) :
    op == "SLL" ? bitshl(a, amount(b, a)) : op == "SRL" ? bitushr(a, amount(b, a)) : op == "SRA" ? bitshr(signed(a), amount(b, a)) :
    op == "ANDN" ? bitand(a, bitnot(b)) : op == "ORN" ? bitor(a, bitnot(b)) : op == "XNOR" ? bitnot(bitxor(a, b)) :
    op == "MIN" ? min(signed(a), signed(b)) : op == "MAX" ? max(signed(a), signed(b)) : op == "MINU" ? umin(a, b) : umax(a, b)
  atomic(op, a, b): >-
    op == "SWAP" ? b : op == "MIN" ? min(signed(a), sext(b, width(a))) : op == "MAX" ? max(signed(a), sext(b, width(a))) :
    basic(op, a, zext(b, width(a)))
  onWords(op, a, b): >-
    word(op == "ADD" ? a + b : op == "SUB" ? a - b : op == "MUL" ? a * b :
    op == "SLL" ? bitshl(a, zext(b, 5)) : op == "SRL" ? bitushr(zext(a, 32), zext(b, 5)) : bitshr(word(a), zext(b, 5)))

perWave:
  LUI(d, upper): word(bitshl(upper, 12))
  PseudoMovImm(d, k): 'sext(k, width(d)) == k ? k : unknown'
  PseudoMovAddr(d, upper, k): word(bitshl(upper, 12)) + k
  # A symbol stands for what the linker makes of it. A number here would be relative to the instruction's address.
  PseudoLLA|PseudoLGA|AUIPC(d, symbol): 'hasSymbol ? symbol : unknown'
  PseudoAddTPRel(d, a, b, symbol): a + b

  '{op:ADD,SUB,MUL,AND,OR,XOR,SLL,SRL,SRA,ANDN,ORN,XNOR,MIN,MAX,MINU,MAXU}(d, a, b)': basic(op, a, b)
  '{op:ADD,AND,OR,XOR}I(d, a, k)': basic(op, a, k)
  '{op:SLL,SRL,SRA}I(d, a, shift)': basic(op, a, shift)
  '{op:ADD,SUB,MUL,SLL,SRL,SRA}W(d, a, b)': onWords(op, a, b)
  '{op:SLL,SRL,SRA}IW(d, a, shift)': onWords(op, a, shift)
  ADDIW(d, a, k): word(a + k)
  SLT(d, a, b): signed(a) < signed(b)
  SLTI(d, a, k): signed(a) < k
  SLTU(d, a, b): ult(a, b)
  SLTIU(d, a, k): ult(a, zext(k, width(a)))

  MULH(d, a, b): shigh(signed(a), signed(b), width(d))
  MULHU(d, a, b): uhigh(a, b, width(d))
  MULHSU(d, a, b): uhigh(a, b, width(d)) - bitand(bitshr(signed(a), 63), b)
  DIV(d, a, b): quotient(signed(a), signed(b))
  DIVU(d, a, b): unsignedQuotient(a, b)
  REM(d, a, b): remainder(signed(a), signed(b))
  REMU(d, a, b): unsignedRemainder(a, b)
  DIVW(d, a, b): word(quotient(word(a), word(b)))
  DIVUW(d, a, b): word(unsignedQuotient(zext(a, 32), zext(b, 32)))
  REMW(d, a, b): word(remainder(word(a), word(b)))
  REMUW(d, a, b): word(unsignedRemainder(zext(a, 32), zext(b, 32)))

  # Zba, Zbb, Zbs and Zbkb.
  SH{n:1,2,3}ADD(d, a, b): bitshl(a, n) + b
  SH{n:1,2,3}ADD_UW(d, a, b): bitshl(zext(a, 32), n) + b
  ADD_UW(d, a, b): zext(a, 32) + b
  SLLI_UW(d, a, shift): bitshl(zext(a, 32), shift)
  SEXT_{size:B,H}(d, a): sext(a, 8 * bytesIn(size))
  ZEXT_H_RV*(d, a): zext(a, 16)
  CLZ(d, a): clz(a) - (64 - width(a))
  CLZW(d, a): clz(bitor(bitshl(a, 32), 0x80000000))
  CTZ(d, a): min(ctz(a), width(a))
  CTZW(d, a): ctz(bitor(zext(a, 32), 0x100000000))
  CPOP(d, a): popcount(a)
  CPOPW(d, a): popcount(zext(a, 32))
  ROR|RORI(d, a, b): rotateRight(a, amount(b, a), width(a))
  ROL(d, a, b): rotateRight(a, amount(-b, a), width(a))
  RORW|RORIW(d, a, b): word(rotateRight(a, zext(b, 5), 32))
  ROLW(d, a, b): word(rotateRight(a, zext(-b, 5), 32))
  REV8_RV*(d, a): bitushr(byteswap(a), 64 - width(a))
  BREV8(d, a): byteswap(bitreverse(a))
  ORC_B(d, a): bitand(bitushr(bitor(a, bitand(a, 0x7f7f7f7f7f7f7f7f) + 0x7f7f7f7f7f7f7f7f), 7), 0x0101010101010101) * 255
  BSET|BSETI(d, a, b): bitor(a, bitshl(1, amount(b, a)))
  BCLR|BCLRI(d, a, b): bitand(a, bitnot(bitshl(1, amount(b, a))))
  BINV|BINVI(d, a, b): bitxor(a, bitshl(1, amount(b, a)))
  BEXT|BEXTI(d, a, b): bit(a, amount(b, a))
  PACK(d, a, b): bitor(zext(a, div(width(d), 2)), bitshl(b, div(width(d), 2)))
  PACKH(d, a, b): bitor(zext(a, 8), bitshl(zext(b, 8), 8))
  PACKW(d, a, b): word(bitor(zext(a, 16), bitshl(b, 16)))

  CZERO_EQZ|VT_MASKC(d, a, c): 'c == 0 ? 0 : a'
  CZERO_NEZ|VT_MASKCN(d, a, c): 'c != 0 ? 0 : a'
  PseudoCCMOVGPR(d, l, r, condition, otherwise, a): 'holds(condition, l, r) ? a : otherwise'
  PseudoCC{op:ADD,SUB,MUL,AND,OR,XOR,SLL,SRL,SRA,ANDN,ORN,XNOR,MIN,MAX,MINU,MAXU}|PseudoCC{op:ADD,AND,OR,XOR,SLL,SRL,SRA}I(d, l, r, condition, otherwise, a, b):
    'holds(condition, l, r) ? basic(op, a, b) : otherwise'
  PseudoCC{op:ADD,SUB,SLL,SRL,SRA}W|PseudoCC{op:ADD,SLL,SRL,SRA}IW(d, l, r, condition, otherwise, a, b):
    'holds(condition, l, r) ? onWords(op, a, b) : otherwise'

  PseudoBR: {jump: true}
  BEQ(a, b): {jump: 'holds(0, a, b)'}
  BNE(a, b): {jump: 'holds(1, a, b)'}
  BLT(a, b): {jump: 'holds(2, a, b)'}
  BGE(a, b): {jump: 'holds(3, a, b)'}
  BLTU(a, b): {jump: 'holds(4, a, b)'}
  BGEU(a, b): {jump: 'holds(5, a, b)'}

  L{size:B,H,W,D}(d, p, offset): {load: {data: d, address: 'at(p, offset)', bytes: bytesIn(size), extend: sign}}
  L{size:B,H,W}U|FL{size:H,W,D}(d, p, offset):
    load: {data: d, address: 'at(p, offset)', bytes: bytesIn(size), extend: zero}
  S{size:B,H,W,D}|FS{size:H,W,D}(v, p, offset): {store: {data: v, address: 'at(p, offset)', bytes: bytesIn(size)}}
  AMO{op:ADD,AND,OR,XOR,SWAP,MIN,MAX,MINU,MAXU}_{size:W,D}{order:,_AQ,_RL,_AQRL}(d, b, p):
    load: {as: a, address: p, bytes: bytesIn(size)}
    store: {value: 'atomic(op, a, b)', address: p, bytes: bytesIn(size)}
    d: signed(a)
    trap: urem(p, bytesIn(size)) != 0

  FMV_W_X|FMV_D_X|FMV_H_X(d, a): a
  FMV_X_W|FMV_X_D|FMV_X_H(d, a): signed(a)

# Of these opcodes only the widths are given.
layers:
  wordResult(d):
    when: is("FCVT_W_*|FCVT_WU_*|FCVTMOD_W_D|SHA256S*|SM3P?|SM4ED|SM4KS")
    write: {d: word(result)}
  wordSource(d, a):
    when: is("FCVT_*_W|FCVT_*_WU|FCVT_*_W_INX|FCVT_*_WU_INX|SHA256S*|SM3P?")
    read: {a: 'zext(a, 32)'}
  floatTest(d):
    when: is("FEQ_*|FLT_*|FLE_*|PseudoQuietF*|FLTQ_*|FLEQ_*|FCLASS_*")
    write: {d: 'zext(result, is("FCLASS_*") ? 10 : 1)'}
  # A scalar that meets a vector has the width of an element, whose logarithm is sew. Masked forms have other operands.
  elementResult(d, v, sew):
    when: is("PseudoVMV_X_S")
    write: {d: 'sext(result, bitshl(1, sew))'}
  secondScalar(d, u, x, vl, sew):
    when: is("PseudoVMV_V_X_*|PseudoVMV_S_X|PseudoVMS{test:EQ,NE,LT,LTU,LE,LEU,GT,GTU}_VX_*") && !is("*_MASK")
    read: {x: 'zext(x, bitshl(1, sew))'}
  thirdScalar(d, old, v, x, vl, sew):
    when: is("PseudoV{op:ADD,SUB,RSUB,AND,OR,XOR,SLL,SRL,SRA,MIN,MINU,MAX,MAXU,MUL,DIV,DIVU,REM,REMU}_VX_*") && !is("*_MASK")
    read: {x: 'zext(x, bitshl(1, sew))'}

examples:
  cpus: [sifive-p670, sifive-u74]
  classes: [gpr, fpr32, fpr64]
  operands:
    k: [0, 0, 0, 1, -1, 2, 7, 31, 255, -256, 2047, -2048]
    upper: [0, 1, 16, 524287, 524288, 1048575]
    shift: [0, 1, 2, 3, 8, 16, 24, 31, 32, 33, 48, 63]
    condition: [0, 1, 2, 3, 4, 5]
    offset: [0, 0, 4, 8, -8, 1]
  functions:
    # A loop, and a branch on the result of a comparison.
    - |
      bb.0:
        %start:gpr = COPY $x10
        %limit:gpr = COPY $x11
      bb.1:
        successors: %bb.1, %bb.2
        %n:gpr = PHI %start, %bb.0, %half, %bb.1
        %half:gpr = SRLI %n, 8
        BNE %half, $x0, %bb.1
      bb.2:
        successors: %bb.3, %bb.4
        %less:gpr = SLT %n, %limit
        BEQ %less, $x0, %bb.4
      bb.3:
        SW %n, %limit, 0
      bb.4:
        $x10 = COPY %n
        PseudoRET implicit $x10
