# Scalar instructions and control flow.
functions:
  logic(op, a, b): >-
    op == "AND" ? bitand(a, b) : op == "OR" ? bitor(a, b) : op == "XOR" ? bitxor(a, b) :
    op == "NAND" ? bitnot(bitand(a, b)) : op == "NOR" ? bitnot(bitor(a, b)) : op == "XNOR" ? bitnot(bitxor(a, b)) : unknown
  # ANDN1, ANDN2, ORN1 and ORN2 invert their first or second source.
  logicNot(op, which, a, b): >-
    logic(op == "ANDN" ? "AND" : op == "ORN" ? "OR" : unknown, which == 1 ? bitnot(a) : a, which == 2 ? bitnot(b) : b)
  ordering(test, below, same): >-
    test == "EQ" ? same : test == "LG" || test == "NE" ? !same : test == "LT" ? below : test == "GE" ? !below :
    test == "LE" ? below || same : test == "GT" ? !(below || same) : test == "T" ? true : test == "F" ? false : unknown
  integerTest(test, kind, a, b, n): >-
    ordering(test, kind == "I" ? sext(a, n) < sext(b, n) : kind == "U" ? ult(zext(a, n), zext(b, n)) : unknown, zext(a, n) == zext(b, n))
  extended(kind, x, n): 'kind == "I" ? sext(x, n) : kind == "U" ? zext(x, n) : unknown'
  signedness(): 'is("*_I??") ? "I" : "U"'
  lesser(kind, a, b, n): 'integerTest("LT", kind, a, b, n) ? a : b'
  greater(kind, a, b, n): 'integerTest("GT", kind, a, b, n) ? a : b'
  # A sum or difference of n bits. The flags nuw and nsw promise that it does not wrap.
  added(a, b, n): 'flag("nuw") && carries(a, b, 0, n) || flag("nsw") && addOverflows(a, b, 0, n) ? undefined : a + b'
  subtracted(a, b, n): 'flag("nuw") && ult(a, b) || flag("nsw") && subOverflows(a, b, 0, n) ? undefined : a - b'
  shiftLeft(x, by, n): zext(bitshl(x, bitand(by, n - 1)), n)
  shiftRight(x, by, n): bitushr(zext(x, n), bitand(by, n - 1))
  shiftSigned(x, by, n): bitshr(sext(x, n), bitand(by, n - 1))
  extract(kind, x, low, count, n): 'count == 0 ? 0 : extended(kind, bitshr(extended(kind, x, n), low), count)'
  firstSet(x): 'x == 0 ? -1 : ctz(x)'
  leadingZeros(x, n): 'x == 0 ? -1 : clz(x) - (64 - n)'
  leadingSigns(x, n): 'leadingZeros(bit(x, n - 1) ? bitxor(x, ones(n)) : x, n)'
  wholeQuads(x): bitand(bitor(bitor(x, bitushr(x, 1)), bitor(bitushr(x, 2), bitushr(x, 3))), 0x1111111111111111) * 15

special:
  S_NOP|V_NOP|S_WAITCNT*|S_WAIT_*CNT*|S_DELAY_ALU|S_CLAUSE|SCHED_*BARRIER|WAVE_BARRIER|SI_MASKED_UNREACHABLE: nothing
  S_GETPC_*|S_MEMTIME|S_MEMREALTIME|ADJCALLSTACK*: effect

perWave:
  # SI_IF turns off the lanes that fail a test and returns them, for SI_ELSE or
  # SI_END_CF to turn on again. Those two do so at the start of their block.
  SI_IF(rest, taken):
    rest: bitand(exec, bitnot(taken))
    exec: bitand(exec, taken)
    jump: bitand(exec, taken) == 0
  SI_ELSE(done, rest):
    onEntry: {exec: 'bitor(exec, rest)'}
    done: bitand(exec, bitnot(rest))
    exec: bitand(exec, rest)
    jump: bitand(exec, rest) == 0
  SI_END_CF(rest):
    onEntry: {exec: 'bitor(exec, rest)'}
  SI_IF_BREAK(gone, leaving, earlier): bitor(bitand(exec, leaving), earlier)
  SI_LOOP(gone):
    exec: bitand(exec, bitnot(gone))
    jump: bitand(exec, bitnot(gone)) != 0
  S_BRANCH: {jump: true}
  S_CBRANCH_SCC{k}: {jump: scc == k}
  S_CBRANCH_VCCZ: {jump: vcc == 0}
  S_CBRANCH_VCCNZ: {jump: vcc != 0}
  S_CBRANCH_EXECZ: {jump: exec == 0}
  S_CBRANCH_EXECNZ: {jump: exec != 0}

  S_MOV_B32|S_MOV_B64|S_MOV_B64_IMM_PSEUDO(d, a): a
  S_MOVK_I32(d, k): sext(k, 16)
  S_CSELECT_B{n}: 'scc ? src0 : src1'
  S_CMP_{test}_F{n}: {scc: 'floatTest(test, floatSource(src0, n), floatSource(src1, n))'}
  S_CMP_{test}_{kind}{n}: {scc: 'integerTest(test, kind, src0, src1, n)'}
  S_CMPK_{test}_{kind}32(a, k): {scc: 'integerTest(test, kind, a, extended(kind, k, 16), 32)'}
  S_BITCMP{k}_B{n}: {scc: 'bit(src0, bitand(src1, n - 1)) == k'}

  S_ADD_U32|S_ADD_I32:
    sdst: added(src0, src1, 32)
    scc: 'is("*_U32") ? carries(src0, src1, 0, 32) : addOverflows(src0, src1, 0, 32)'
  S_SUB_U32|S_SUB_I32:
    sdst: subtracted(src0, src1, 32)
    scc: 'is("*_U32") ? ult(src0, src1) : subOverflows(src0, src1, 0, 32)'
  S_ADDK_I32(d, a, k): {d: 'a + sext(k, 16)', scc: 'addOverflows(a, sext(k, 16), 0, 32)'}
  S_ADDC_U32: {sdst: src0 + src1 + scc, scc: 'carries(src0, src1, scc, 32)'}
  S_SUBB_U32: {sdst: src0 - src1 - scc, scc: 'borrows(src0, src1, scc)'}
  S_ADD_U64|S_ADD_U64_PSEUDO(d, a, b): added(a, b, 64)
  S_SUB_U64|S_SUB_U64_PSEUDO(d, a, b): subtracted(a, b, 64)
  S_LSHL{k}_ADD_U32: {sdst: 'bitshl(src0, k) + src1', scc: 'bitshl(src0, k) + src1 > ones(32)'}
  S_MUL_I32|S_MUL_U64: src0 * src1
  S_MULK_I32(d, a, k): a * sext(k, 16)
  S_MUL_HI_{kind}32: bitushr(extended(kind, src0, 32) * extended(kind, src1, 32), 32)
  S_MIN_I32|S_MIN_U32: {sdst: 'lesser(signedness(), src0, src1, 32)', scc: 'integerTest("LT", signedness(), src0, src1, 32)'}
  # The manuals disagree on SCC where the sources are equal.
  S_MAX_I32|S_MAX_U32: {sdst: 'greater(signedness(), src0, src1, 32)', scc: 'src0 == src1 ? undefined : integerTest("GT", signedness(), src0, src1, 32)'}
  S_ABS_I32: {sdst: abs(signed(src0)), scc: src0 != 0}
  S_SEXT_I32_I{n}: sext(src0, n)

  S_NOT_B{n}: {sdst: bitnot(src0), scc: 'src0 != ones(n)'}
  S_LSHL_B{n}: {sdst: 'shiftLeft(src0, src1, n)', scc: 'shiftLeft(src0, src1, n) != 0'}
  S_LSHR_B{n}: {sdst: 'shiftRight(src0, src1, n)', scc: 'shiftRight(src0, src1, n) != 0'}
  S_ASHR_I{n}: {sdst: 'shiftSigned(src0, src1, n)', scc: 'shiftSigned(src0, src1, n) != 0'}
  S_BFM_B{n}: shiftLeft(ones(bitand(src0, n - 1)), src1, n)
  S_BFE_{kind}{n}:
    sdst: extract(kind, src0, bitand(src1, n - 1), field(src1, 16, 7), n)
    scc: extract(kind, src0, bitand(src1, n - 1), field(src1, 16, 7), n) != 0
  S_BREV_B{n}: bitushr(bitreverse(src0), 64 - n)
  S_BCNT1_I32_B{n}: {sdst: popcount(src0), scc: src0 != 0}
  S_BCNT0_I32_B{n}: {sdst: n - popcount(src0), scc: 'src0 != ones(n)'}
  S_FF1_I32_B{n}: firstSet(src0)
  S_FF0_I32_B{n}: firstSet(bitxor(src0, ones(n)))
  S_FLBIT_I32_B{n}: leadingZeros(src0, n)
  S_FLBIT_I32: leadingSigns(src0, 32)
  S_FLBIT_I32_I64: leadingSigns(src0, 64)
  S_BITSET0_B{n}: bitand(sdst_in, bitnot(shiftLeft(1, src0, n)))
  S_BITSET1_B{n}: bitor(sdst_in, shiftLeft(1, src0, n))
  S_WQM_B{n}: {sdst: wholeQuads(src0), scc: src0 != 0}
  S_PACK_{halves}_B32_B16: >-
    bitor(field(src0, halves == "LL" || halves == "LH" ? 0 : 16, 16), bitshl(field(src1, halves == "LL" || halves == "HL" ? 0 : 16, 16), 16))
  S_{op}_B{n}: {sdst: 'logic(op, src0, src1)', scc: 'zext(logic(op, src0, src1), n) != 0'}
  S_{op}2_B{n}: {sdst: 'logicNot(op, 2, src0, src1)', scc: 'zext(logicNot(op, 2, src0, src1), n) != 0'}
  S_{op}_SAVEEXEC_B{n}: {sdst: exec, exec: 'logic(op, src0, exec)', scc: 'zext(logic(op, src0, exec), n) != 0'}
  S_{op}{k}_SAVEEXEC_B{n}: {sdst: exec, exec: 'logicNot(op, k, src0, exec)', scc: 'zext(logicNot(op, k, src0, exec), n) != 0'}
