# Instructions that work on two halves of 16 bits. Half h is 0 for the low one and 1 for the high one.
functions:
  # Bits 2 and 3 of a source's modifiers say which of its halves each half reads, and bits 0 and 1 negate a float.
  packedSource(x, mods, h): >-
    let part = field(x, 16 * bit(mods, 2 + h), 16);
    !bit(mods, h) ? part : is("*_F16") ? bitxor(part, 0x8000) : unknown
  packedInteger(op, kind, a, b, c): >-
    op == "ADD" ? clamped(kind, extended(kind, a, 16) + extended(kind, b, 16), 16) :
    op == "SUB" ? clamped(kind, extended(kind, a, 16) - extended(kind, b, 16), 16) :
    op == "MUL" ? a * b : op == "MAD" ? a * b + c :
    op == "MIN" ? lesser(kind, a, b, 16) : op == "MAX" ? greater(kind, a, b, 16) :
    op == "LSHLREV" ? shiftLeft(b, a, 16) : op == "LSHRREV" ? shiftRight(b, a, 16) : op == "ASHRREV" ? shiftSigned(b, a, 16) : unknown
  packedFloat(op, a, b, c): >-
    op == "ADD" ? output(floatSource(a, 16) + floatSource(b, 16), 16) :
    op == "MUL" ? floatProduct(a, b, 16) : op == "FMA" ? floatFMA(a, b, c, 16) :
    op == "MIN" || op == "MAX" ? extremeResult(extremeOf(op, extremeSource(a, 16), extremeSource(b, 16), 16), 16) : unknown
  packedHalf(op, kind, h): >-
    let a = packedSource(src0, src0_modifiers, h);
    let b = packedSource(src1, src1_modifiers, h);
    let c = packedSource(src2, src2_modifiers, h);
    bitshl(zext(kind == "F" ? packedFloat(op, a, b, c) : packedInteger(op, kind, a, b, c), 16), 16 * h)
  bothHalves(op, kind): bitor(packedHalf(op, kind, 0), packedHalf(op, kind, 1))
  pickedDword(x, mods): 'zext(mods, 2) != 0 || bit(mods, 2) && width(x) < 64 ? unknown : field(x, 32 * bit(mods, 2), 32)'

perLane:
  # This one has halves of 32 bits, and takes one from each source.
  V_PK_MOV_B32: bitor(pickedDword(src0, src0_modifiers), bitshl(pickedDword(src1, src1_modifiers), 32))
  V_PK_MUL_LO_U16: bothHalves("MUL", "U")
  V_PK_{op}_F16: bothHalves(op, "F")
  V_PK_{op}_I16: bothHalves(op, "I")
  V_PK_{op}_U16|V_PK_{op}_B16: bothHalves(op, "U")
