# What X86's integer opcodes compute. docs/verify.md has the format.
# The five operands p, s, x, o and g are an address: its base, scale, index, displacement and segment.
registers: [eflags, rax, rcx, rdx, rsp]
wholes: {gr64: 32}
suffixes: [_NOREX, _REV]

functions:
  at(p, s, x, o, g): 'width(g) != 0 ? unknown : width(p) == 32 || width(x) == 32 ? zext(p + x * s + o, 32) : p + x * s + o'
  # What a register holds after a write of its low n bits.
  written(old, v, n): 'n < 32 ? bitor(bitand(old, least(n + 1)), zext(v, n)) : zext(v, n)'

  # The flags are CF, PF, ZF, SF and OF. One that an opcode leaves alone counts as undefined, as it does to LLVM.
  carry(): bit(eflags, 0)
  only(bits, defined): loosen(bits, bitnot(defined))
  flagBits(r, n, c, v): >-
    bitor(bitor(c, bitshl(v, 11)),
    bitor(bitshl(!bit(popcount(zext(r, 8)), 0), 2), bitor(bitshl(zext(r, n) == 0, 6), bitshl(bit(r, n - 1), 7))))
  flags(r, n, c, v): only(flagBits(r, n, c, v), 0x8c5)
  overflowFlags(v): only(v * 0x801, 0x801)
  # The conditions come in pairs, of which the odd one is the opposite.
  holds(code): >-
    let z = bit(eflags, 6); let less = bitxor(bit(eflags, 7), bit(eflags, 11));
    let pair = bitushr(code, 1);
    bitxor(bit(code, 0),
    pair == 0 ? bit(eflags, 11) : pair == 1 ? carry() : pair == 2 ? z : pair == 3 ? bitor(carry(), z) :
    pair == 4 ? bit(eflags, 7) : pair == 5 ? bit(eflags, 2) : pair == 6 ? less : pair == 7 ? bitor(less, z) : unknown)

  carryInto(op): 'op == "ADC" || op == "SBB" ? carry() : 0'
  adds(op): op == "ADD" || op == "ADC"
  subtracts(op): op == "SUB" || op == "SBB" || op == "CMP"
  binary(op, a, b): >-
    adds(op) ? a + b + carryInto(op) : subtracts(op) ? a - b - carryInto(op) :
    op == "OR" ? bitor(a, b) : op == "XOR" ? bitxor(a, b) : bitand(a, b)
  binaryFlags(op, a, k): >-
    let n = width(a); let b = zext(k, n); let c = carryInto(op); let r = binary(op, a, b);
    adds(op) ? flags(r, n, carries(a, b, c, n), addOverflows(a, b, c, n)) :
    subtracts(op) ? flags(r, n, borrows(a, b, c), subOverflows(a, b, c, n)) : flags(r, n, 0, 0)
  unary(op, a): 'op == "INC" ? a + 1 : op == "DEC" ? a - 1 : -a'
  unaryFlags(op, a): >-
    let n = width(a); let r = unary(op, a);
    op == "NEG" ? flags(r, n, a != 0, a == zext(least(n), n)) :
    only(flagBits(r, n, 0, zext(op == "INC" ? r : a, n) == zext(least(n), n)), 0x8c4)

  # A count has five bits, or six for 64, however narrow the operand is.
  countOf(c, a): 'zext(c, width(a) == 64 ? 6 : 5)'
  shift(op, a, c): >-
    let n = countOf(c, a);
    op == "SHL" ? bitshl(a, n) : op == "SHR" ? bitushr(a, n) : op == "SAR" ? bitshr(signed(a), n) :
    funnel(a, a, bitand(op == "ROL" ? n : -n, width(a) - 1))
  shiftFlags(op, a, c): >-
    let n = countOf(c, a); let r = shift(op, a, c); let top = width(a) - 1;
    let out = op == "SHL" ? bit(a, width(a) - n) : op == "ROL" ? bit(r, 0) : op == "ROR" ? bit(r, top) : bit(a, n - 1);
    let v = op == "SHL" || op == "ROL" ? bitxor(bit(r, top), out) : bitxor(bit(r, top), bit(a, top));
    only(flagBits(r, width(a), out, v), n == 0 ? 0 : bitor(op == "ROL" || op == "ROR" ? 0 : 0xc4, bitor(n <= top, bitshl(n == 1, 11))))
  # The count of the forms that end in 1, i and CL.
  countIn(form, k): 'form == "i" ? k : form == "CL" ? rcx : 1'

  high(op, a, b, n): 'op == "MUL" ? uhigh(zext(a, n), zext(b, n), n) : shigh(sext(a, n), sext(b, n), n)'
  productFlags(op, a, b, n): >-
    overflowFlags(op == "MUL" ? zext(high(op, a, b, n), n) != 0 : sext(high(op, a, b, n), n) != bitshr(sext(a * b, n), 63))
  # The dividend has twice the bits of the divisor, in AX or in DX and AX. The quotient must fit.
  dividend(n): 'n == 8 ? zext(rax, 16) : bitor(bitshl(zext(rdx, n), n), zext(rax, n))'
  quotient(op, b): 'op == "DIV" ? udiv(dividend(width(b)), b) : div(sext(dividend(width(b)), 2 * width(b)), signed(b))'
  remainder(op, b): 'op == "DIV" ? urem(dividend(width(b)), b) : sext(dividend(width(b)), 2 * width(b)) % signed(b)'
  divisionFails(op, b): 'b == 0 || quotient(op, b) != (op == "DIV" ? zext(quotient(op, b), width(b)) : sext(quotient(op, b), width(b)))'
  counted(op, a): 'op == "POPCNT" ? popcount(a) : op == "LZCNT" ? clz(a) - (64 - width(a)) : min(ctz(a), width(a))'

perWave:
  SUBREG_TO_REG(d, rest, a, part): 'part == "sub_32bit" ? a : unknown'
  MOV{n:8,16,32,64}ri|MOV32ri64|MOV64ri32(d, k): 'is("MOV32ri64") ? zext(k, 32) : k'
  MOV32r0(d): 0
  MOV{n:8,16,32,64}rr|MOVZX{n:8,16,32,64}rr{from:8,16}(d, a): a
  MOVSX{n:32,64}rr{from:8,16}|MOVSX16rr8|MOVSX64rr32(d, a): signed(a)
  LEA64r|LEA64_32r(d, p, s, x, o, g): at(p, s, x, o, g)
  CWD: {rdx: 'written(rdx, -bit(rax, 15), 16)', rax: rax}
  CDQ: {rdx: 'zext(-bit(rax, 31), 32)', rax: rax}
  CQO: {rdx: '-bit(rax, 63)', rax: rax}
  CDQE: {rax: 'sext(rax, 32)'}

  MOV{n:8,16,32,64}rm|MOVZX{to:16,32,64}rm{n:8,16}(d, p, s, x, o, g): {load: {data: d, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)', extend: zero}}
  MOVSX{to:32,64}rm{n:8,16}|MOVSX16rm{n:8}|MOVSX64rm{n:32}(d, p, s, x, o, g):
    load: {data: d, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)', extend: sign}
  MOV{n:8,16,32,64}mr(p, s, x, o, g, v): {store: {data: v, address: 'at(p, s, x, o, g)'}}
  MOV{n:8,16,32,64}mi|MOV{n:8,16,32,64}mi32(p, s, x, o, g, k): {store: {value: k, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}}
  MOVS{t:S,D}rm|MOVS{t:S,D}rm_alt(d, p, s, x, o, g): {load: {data: d, address: 'at(p, s, x, o, g)', bytes: 't == "S" ? 4 : 8', extend: zero}}
  MOVS{t:S,D}mr(p, s, x, o, g, v): {store: {data: v, address: 'at(p, s, x, o, g)', bytes: 't == "S" ? 4 : 8'}}
  MOV{t:U,A}PSrm|MOV{t:U,A}PDrm|MOVDQ{t:U,A}rm(d, p, s, x, o, g):
    load: {data: d, address: 'at(p, s, x, o, g)'}
    trap: t == "A" && zext(at(p, s, x, o, g), 4) != 0
  MOV{t:U,A}PSmr|MOV{t:U,A}PDmr|MOVDQ{t:U,A}mr(p, s, x, o, g, v):
    store: {data: v, address: 'at(p, s, x, o, g)'}
    trap: t == "A" && zext(at(p, s, x, o, g), 4) != 0
  PUSH64r|PUSH64i32(v): {store: {value: v, address: rsp - 8, bytes: 8}, rsp: rsp - 8}
  POP64r(d): {load: {as: top, address: rsp, bytes: 8}, rsp: rsp + 8, d: top}

  '{op:ADD,ADC,SUB,SBB,AND,OR,XOR}{n:8,16,32,64}r{form:r,i,i8,i32}(d, a, b)': {d: 'binary(op, a, b)', eflags: 'binaryFlags(op, a, b)'}
  '{op:ADD,ADC,SUB,SBB,AND,OR,XOR}{n:8,16,32,64}rm(d, a, p, s, x, o, g)':
    load: {as: b, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    d: binary(op, a, b)
    eflags: binaryFlags(op, a, b)
  '{op:ADD,ADC,SUB,SBB,AND,OR,XOR}{n:8,16,32,64}m{form:r,i,i8,i32}(p, s, x, o, g, b)':
    load: {as: a, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    store: {value: 'binary(op, a, b)', address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    eflags: binaryFlags(op, a, b)
  # This becomes an OR or an LEA, which agree as long as the sources share no bit.
  ADD{n:8,16,32,64}r{form:r,i,i32}_DB(d, a, b): {d: 'bitor(a, b)', poison: 'bitand(a, b) != 0'}
  '{op:CMP,TEST}{n:8,16,32,64}r{form:r,i,i8,i32}(a, b)': {eflags: 'binaryFlags(op, a, b)'}
  '{op:CMP}{n:8,16,32,64}rm(a, p, s, x, o, g)':
    load: {as: b, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    eflags: binaryFlags(op, a, b)
  '{op:CMP,TEST}{n:8,16,32,64}m{form:r,i,i8,i32}(p, s, x, o, g, b)':
    load: {as: a, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    eflags: binaryFlags(op, a, b)
  '{op:INC,DEC,NEG}{n:8,16,32,64}r(d, a)': {d: 'unary(op, a)', eflags: 'unaryFlags(op, a)'}
  '{op:INC,DEC,NEG}{n:8,16,32,64}m(p, s, x, o, g)':
    load: {as: a, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    store: {value: 'unary(op, a)', address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    eflags: unaryFlags(op, a)
  NOT{n:8,16,32,64}r(d, a): bitnot(a)
  NOT{n:8,16,32,64}m(p, s, x, o, g):
    load: {as: a, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    store: {value: bitnot(a), address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}

  '{op:SHL,SHR,SAR,ROL,ROR}{n:8,16,32,64}r{form:1,i,CL}(d, a, amount)':
    d: shift(op, a, countIn(form, amount))
    eflags: shiftFlags(op, a, countIn(form, amount))
  '{op:SHL,SHR,SAR,ROL,ROR}{n:8,16,32,64}m{form:1,i,CL}(p, s, x, o, g, amount)':
    load: {as: a, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    store: {value: 'shift(op, a, countIn(form, amount))', address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    eflags: shiftFlags(op, a, countIn(form, amount))
  '{op:SHL,SHR,SAR}X{n:8,16,32,64}rr(d, a, b)': shift(op, a, b)
  RORX{n:8,16,32,64}ri(d, a, amount): shift("ROR", a, amount)
  ANDN{n:8,16,32,64}rr(d, a, b): {d: 'bitand(bitnot(a), b)', eflags: 'only(flagBits(bitand(bitnot(a), b), n, 0, 0), 0x8c1)'}
  BT{n:8,16,32,64}rr|BT{n:8,16,32,64}ri8(a, b): {eflags: 'only(bit(a, bitand(b, n - 1)), 1)'}
  BSWAP{n:32,64}r(d, a): bitushr(byteswap(a), 64 - n)
  '{op:POPCNT,LZCNT,TZCNT}{n:8,16,32,64}rr(d, a)':
    d: counted(op, a)
    eflags: 'op == "POPCNT" ? only(bitshl(a == 0, 6), 0x8c5) : only(bitor(a == 0, bitshl(counted(op, a) == 0, 6)), 0x41)'

  IMUL{n:8,16,32,64}rr|IMUL{n:8,16,32,64}rr{form:i,i8,i32}(d, a, b): {d: a * b, eflags: 'productFlags("IMUL", a, b, n)'}
  IMUL{n:8,16,32,64}rm(d, a, p, s, x, o, g):
    load: {as: b, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    d: a * b
    eflags: productFlags("IMUL", a, b, n)
  IMUL{n:8,16,32,64}rm{form:i,i8,i32}(d, p, s, x, o, g, b):
    load: {as: a, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    d: a * b
    eflags: productFlags("IMUL", a, b, n)
  '{op:MUL,IMUL}8r(b)':
    rax: written(rax, bitor(bitshl(high(op, rax, b, 8), 8), zext(rax * b, 8)), 16)
    eflags: productFlags(op, rax, b, 8)
  '{op:MUL,IMUL}{n:8,16,32,64}r(b)':
    rax: written(rax, rax * b, n)
    rdx: written(rdx, high(op, rax, b, n), n)
    eflags: productFlags(op, rax, b, n)
  '{op:DIV,IDIV}8r(b)':
    rax: written(rax, bitor(bitshl(remainder(op, b), 8), zext(quotient(op, b), 8)), 16)
    trap: divisionFails(op, b)
  '{op:DIV,IDIV}{n:16,32}r(b)':
    rax: written(rax, quotient(op, b), n)
    rdx: written(rdx, remainder(op, b), n)
    trap: divisionFails(op, b)

  CMOV{n:8,16,32,64}rr(d, a, b, condition): 'holds(condition) ? b : a'
  CMOV{n:8,16,32,64}rm(d, a, p, s, x, o, g, condition):
    load: {as: b, address: 'at(p, s, x, o, g)', bytes: 'div(n, 8)'}
    d: 'holds(condition) ? b : a'
  SETCCr(d, condition): holds(condition)
  SETCCm(p, s, x, o, g, condition): {store: {value: holds(condition), address: 'at(p, s, x, o, g)', bytes: 1}}
  SETB_C{n:8,16,32,64}r(d): -carry()
  JMP_1: {jump: true}
  JCC_1(target, condition): {jump: holds(condition)}

examples:
  cpus: [x86-64-v3]
  triple: x86_64
  classes: [gr32, gr64_nosp, gr8, gr16, vr128]
  operands:
    s: [1, 1, 2, 4, 8]
    o: [0, 0, 4, 8, -8, 1]
    g: [$noreg]
    amount: [0, 1, 1, 2, 3, 7, 8, 16, 31, 32, 63]
    condition: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
  functions:
    # A loop, and branches on a comparison and on a bit.
    - |
      bb.0:
        %start:gr32 = COPY $edi
        %p:gr64 = COPY $rsi
      bb.1:
        successors: %bb.1, %bb.2
        %n:gr32 = PHI %start, %bb.0, %less, %bb.1
        %less:gr32 = SHR32ri %n, 8, implicit-def dead $eflags
        CMP32ri %less, 0, implicit-def $eflags
        JCC_1 %bb.1, 5, implicit $eflags
      bb.2:
        successors: %bb.3, %bb.4
        TEST32ri %n, 1, implicit-def $eflags
        JCC_1 %bb.4, 4, implicit $eflags
      bb.3:
        MOV32mr %p, 1, $noreg, 0, $noreg, %n
      bb.4:
        $eax = COPY %n
        RET 0, $eax
