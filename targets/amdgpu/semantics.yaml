# How an AMD GPU runs a wave, and what its encodings do around any operation.
# docs/verify.md has the format.
wave:
  lanes: 'has("wavefrontsize32") ? 32 : 64'
  mask: exec
  laneMasks: [exec, vcc]
  vectors: vgpr*|agpr*|vreg_*|areg_*|av_*|vs_*
  booleans: vreg_1
unitBits: 16
registers: [exec, vcc, scc, mode]
pointers: {2: 32, 3: 32, 5: 32, 6: 32, 7: 160, 8: 128, 9: 192}
suffixes: [_e32, _e64, _dpp, _sdwa, _t16, _fake16, _opsel, _pseudo, _term, _ec, _gfx9, _gfx11, _gfx1250, _agpr]
# The last four repeat what the sources' modifiers say.
ignored: [old, op_sel, op_sel_hi, neg_lo, neg_hi]
aliases:
  maskOut: [sdst, vcc]
  maskIn: [src2, vcc]

functions:
  # The lane that a DPP control takes its value from, or -1. A row has 16 lanes.
  dppSource(c): >-
    let row = bitand(lane, -16);
    let at = bitand(lane, 15);
    let n = bitand(c, 15);
    c <= 0xff ? bitand(lane, -4) + field(c, 2 * bitand(lane, 3), 2) :
    c >= 0x101 && c <= 0x10f ? (at + n < 16 ? lane + n : -1) :
    c >= 0x111 && c <= 0x11f ? (at >= n ? lane - n : -1) :
    c >= 0x121 && c <= 0x12f ? row + bitand(at - n, 15) :
    c == 0x130 ? (lane + 1 < lanes ? lane + 1 : -1) :
    c == 0x134 ? bitand(lane + 1, lanes - 1) :
    c == 0x138 ? lane - 1 :
    c == 0x13c ? bitand(lane - 1, lanes - 1) :
    c == 0x140 ? bitxor(lane, 15) :
    c == 0x141 ? bitxor(lane, 7) :
    c == 0x142 ? row - 1 :
    c == 0x143 ? (lane >= 32 ? 31 : -1) :
    c >= 0x150 && c <= 0x15f ? row + n :
    c >= 0x160 && c <= 0x16f ? bitxor(lane, n) : unknown
  # A source lane that is turned off counts as none.
  dppHasSource(): bit(exec, dppSource(dpp_ctrl))
  shuffled(x): 'dppHasSource() ? inLane(x, dppSource(dpp_ctrl)) : 0'
  dppWrites(): >-
    (row_mask == 15 || bit(row_mask, bitushr(lane, 4))) && (bank_mask == 15 || bit(bank_mask, field(lane, 2, 2))) &&
    (bound_ctrl != 0 || dppHasSource())
  # These swap their sources before the shuffle, which so falls on src1.
  swapsFirst(): is("V_SUBREV*_U*|V_SUBBREV*") || is("V_LSHLREV*|V_LSHRREV*|V_ASHRREV*") && !has("gfx11-plus")

  # SDWA selects one of four bytes, one of two words, or all.
  selLow(sel): 'sel < 4 ? 8 * sel : sel < 6 ? 16 * (sel - 4) : 0'
  selBits(sel): 'sel < 4 ? 8 : sel < 6 ? 16 : 32'
  selected(x, sel, mods): >-
    let part = field(x, selLow(sel), selBits(sel));
    selLow(sel) >= width(x) ? unknown :
    bit(mods, 4) ? zext(sext(part, selBits(sel)), 32) : part

  sourceSign(x): 'bitshl(1, is("*_F16|*_BF16|*_B16") ? 15 : width(x) - 1)'
  # Only a float has a sign to change, and a select takes its sources for floats. SDWA drops those bits for an integer.
  hasFloatSources(): is("*_F16|*_BF16|*_F32|*_F64|V_CNDMASK_*")
  modified(x, mods): >-
    let plain = bit(mods, 1) ? bitand(x, bitnot(sourceSign(x))) : x;
    bitand(mods, is("SDWA") ? 0xc : -4) != 0 ? unknown :
    !hasFloatSources() ? x :
    bit(mods, 0) ? bitxor(plain, sourceSign(x)) : plain

# From the outside in.
layers:
  dpp:
    when: is("DPP") && present(dpp_ctrl)
    laneWise: true
    read:
      src0: 'swapsFirst() ? src0 : shuffled(src0)'
      src1: 'swapsFirst() ? shuffled(src1) : src1'
    write:
      vdst: 'dppWrites() ? result : present(old) ? old : src2'
      maskOut: 'dppWrites() ? result : undefined'
  sdwa:
    when: is("SDWA")
    read:
      src0: selected(src0, src0_sel, src0_modifiers)
      src1: selected(src1, src1_sel, src1_modifiers)
    write:
      vdst: >-
        !present(dst_sel) || dst_sel == 6 && dst_unused >= 0 ? result :
        dst_unused == 0 ? bitshl(zext(result, selBits(dst_sel)), selLow(dst_sel)) :
        dst_unused == 1 ? bitshl(sext(result, selBits(dst_sel)), selLow(dst_sel)) : unknown
  # Bit 0 of a source's modifiers negates it, and bit 1 takes its magnitude first.
  modifiers:
    when: >-
      is("VALU") && !is("VOP3P") && !is("V_PERMLANE*") &&
      (is("SDWA") || hasFloatSources() && !(is("V_LDEXP_*") && src1_modifiers != 0) &&
        ult(bitor(src0_modifiers, bitor(src1_modifiers, src2_modifiers)), 4))
    read:
      src0: modified(src0, src0_modifiers)
      src1: modified(src1, src1_modifiers)
      src2: modified(src2, src2_modifiers)
