# What `rewrite verify` makes instances of rules from.
examples:
  cpus: [gfx900, gfx1100, gfx90a, gfx1030]
  classes: [vgpr_32, sreg_32, vreg_64_align2, sreg_64, vreg_128_align2, sgpr_128, vgpr_16]
  operands:
    dpp_ctrl: [27, 177, 257, 273, 276, 292, 320, 321, 337]
    row_mask: [15, 15, 15, 5, 10, 14]
    bank_mask: [15, 15, 15, 6, 9, 7]
    bound_ctrl: [0, 0, 1, -1]
    src0_modifiers: [0, 0, 1, 2]
    src1_modifiers: [0, 0, 1, 2]
    src2_modifiers: [0, 0, 1, 2]
    clamp: [0, 0, 0, 1]
    omod: [0, 0, 0, 1]
    offset: [0, 4, 8, 12, 16, -4]
    cpol: [0]
    gds: [0]
  functions:
    # Some lanes change a flag.
    - |
      bb.0:
        successors: %bb.1, %bb.2
        %test:sreg_64 = V_CMP_LT_U32_e64 $vgpr0, $vgpr1, implicit $exec
        %old:sreg_64 = COPY $sgpr0_sgpr1
        %before:vreg_1 = COPY %old
        %rest:sreg_64 = SI_IF %test, %bb.2, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
      bb.1:
        %new:sreg_64 = COPY $sgpr2_sgpr3
        %after:vreg_1 = COPY %new
      bb.2:
        %flag:vreg_1 = PHI %before, %bb.0, %after, %bb.1
        SI_END_CF %rest, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
        %mask:sreg_64 = COPY %flag
        S_ENDPGM 0, implicit %mask
    # Each side of a divergent branch sets it, and one ends in a uniform branch.
    - |
      bb.0:
        successors: %bb.1, %bb.3
        %test:sreg_64 = V_CMP_LT_U32_e64 $vgpr0, $vgpr1, implicit $exec
        %none:vreg_1 = IMPLICIT_DEF
        %others:sreg_64 = SI_IF %test, %bb.3, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
      bb.1:
        successors: %bb.2, %bb.3
        %a:sreg_64 = COPY $sgpr0_sgpr1
        S_CMP_LT_U32 $sgpr6, $sgpr7, implicit-def $scc
        %first:vreg_1 = COPY %a
        S_CBRANCH_SCC1 %bb.3, implicit $scc
      bb.2:
        %b:sreg_64 = COPY $sgpr2_sgpr3
        %second:vreg_1 = COPY %b
      bb.3:
        successors: %bb.4, %bb.5
        %then:vreg_1 = PHI %none, %bb.0, %first, %bb.1, %second, %bb.2
        %rest:sreg_64 = SI_ELSE %others, %bb.5, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
      bb.4:
        %c:sreg_64 = COPY $sgpr4_sgpr5
        %else:vreg_1 = COPY %c
      bb.5:
        %flag:vreg_1 = PHI %then, %bb.3, %else, %bb.4
        SI_END_CF %rest, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
        %value:vgpr_32 = COPY %flag
        S_ENDPGM 0, implicit %value
    # Lanes leave a loop in different iterations, each with two flags.
    - |
      bb.0:
        %nobody:sreg_64 = S_MOV_B64 0
        %count:vgpr_32 = V_AND_B32_e32 3, $vgpr0, implicit $exec
        %seed:sreg_64 = COPY $sgpr0_sgpr1
        %start:vreg_1 = COPY %seed
      bb.1:
        successors: %bb.1, %bb.2
        %gone:sreg_64 = PHI %nobody, %bb.0, %leaving, %bb.1
        %left:vgpr_32 = PHI %count, %bb.0, %fewer, %bb.1
        %carried:vreg_1 = PHI %start, %bb.0, %next, %bb.1
        %fewer:vgpr_32 = V_ADD_U32_e32 -1, %left, implicit $exec
        %last:sreg_64 = COPY %carried
        %flipped:sreg_64 = S_NOT_B64 %last, implicit-def dead $scc
        S_CMP_LT_U32 $sgpr6, $sgpr7, implicit-def $scc
        %next:vreg_1 = COPY %flipped
        %chosen:sreg_32 = S_CSELECT_B32 5, 6, implicit $scc
        %done:sreg_64 = V_CMP_EQ_U32_e64 0, %left, implicit $exec
        %leaving:sreg_64 = SI_IF_BREAK %done, %gone, implicit-def dead $scc
        SI_LOOP %leaving, %bb.1, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
      bb.2:
        %kept:vreg_1 = PHI %carried, %bb.1
        SI_END_CF %leaving, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
        %x:sreg_64 = COPY %next
        %y:sreg_64 = COPY %kept
        S_ENDPGM 0, implicit %x, implicit %y, implicit %chosen
