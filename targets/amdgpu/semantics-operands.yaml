# What valid MIR can have in an operand. A proof assumes these of a constant that a rule leaves open.
functions:
  # Sources of 16 bits, packed ones and permlanes have further bits, which select.
  validModifiers(mods): >-
    is("SDWA") ? ult(mods, 4) || mods == 16 :
    is("VOP3P") || is("*16*|*8*|V_PERMLANE*") ? ult(mods, 32) : ult(mods, 4)
valid:
  clamp: ule(clamp, 1)
  omod: ule(omod, 3)
  src0_modifiers: validModifiers(src0_modifiers)
  src1_modifiers: validModifiers(src1_modifiers)
  src2_modifiers: validModifiers(src2_modifiers)
  row_mask: ule(row_mask, 15)
  bank_mask: ule(bank_mask, 15)
  bound_ctrl: ule(bound_ctrl + 1, 2)
  gds: gds == 0 || gds == 1
  src0_sel: ule(src0_sel, 6)
  src1_sel: ule(src1_sel, 6)
  dst_sel: ule(dst_sel, 6)
  dst_unused: ule(dst_unused, 2)
  dpp_ctrl: >-
    ule(dpp_ctrl, 0xff) || ule(dpp_ctrl - 0x101, 0x2e) && bitand(dpp_ctrl, 15) != 0 ||
    ule(dpp_ctrl - 0x130, 12) && bitand(dpp_ctrl, 3) == 0 || ule(dpp_ctrl - 0x140, 3) || ule(dpp_ctrl - 0x150, 31)
examples:
  attributes: ['+wavefrontsize64,-wavefrontsize32']
