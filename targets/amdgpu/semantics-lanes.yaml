# Instructions that move values between lanes. DPP is a layer, in semantics.yaml.
functions:
  # The LDS unit gives 0 for a lane that is off.
  fromActiveLane(x, source): 'bit(exec, source) ? inLane(x, source) : 0'
  # The lane that a byte address names. On gfx10 and gfx11, each half of a wave of 64 is on its own.
  addressedLane(address, own): >-
    let reach = has("gfx10-plus") && !has("gfx12-plus") ? 32 : lanes;
    bitand(own, -reach) + bitand(bitushr(address + offset, 2), reach - 1)
  # What the highest lane, from k down, sends to this one.
  sentFrom(k): >-
    k < 0 ? 0 : bit(exec, k) && addressedLane(inLane(addr, k), k) == lane ? inLane(data0, k) : sentFrom(k - 1)
  # A swizzle stays within 32 lanes. Its offset picks an FFT, a rotation, a permutation of four lanes, or three masks.
  swizzleSource(c): >-
    let kept = zext(c, 5);
    let turn = bit(c, 10) ? -field(c, 5, 5) : field(c, 5, 5);
    bitand(lane, 32) + zext(
      c >= 0xe000 && has("gfx9-plus") ? bitor(bitushr(bitreverse(lane), 59 + popcount(kept)), bitand(lane, kept)) :
      c >= 0xc000 && has("gfx9-plus") ? bitor(bitand(lane, kept), bitand(lane + turn, bitnot(kept))) :
      c >= 0x8000 ? bitand(lane, -4) + field(c, 2 * bitand(lane, 3), 2) :
      bitxor(bitor(bitand(lane, kept), field(c, 5, 5)), field(c, 10, 5)), 5)

  # A permlane fetches from a lane that is off if it is told to. If not, it gives 0 or keeps the old value.
  permlaneFrom(x, source, fetchesOff, zeroFills, kept): 'bit(exec, source) || fetchesOff ? inLane(x, source) : zeroFills ? 0 : kept'
  # The op_sel bits of the first two sources hold those two choices.
  permlaneInRow(row, at): permlaneFrom(src0, row + at, bit(src0_modifiers, 2), bit(src1_modifiers, 2), vdst_in)
  permuted(row): permlaneInRow(row, field(bitor(src1, bitshl(src2, 32)), 4 * bitand(lane, 15), 4))
  swappedWith(x, distance, kept): permlaneFrom(x, bitxor(lane, distance), fi != 0, bound_ctrl != 0, kept)

special:
  # They read other lanes, although LLVM does not mark them as convergent.
  V_PERMLANE_BCAST_B32|V_PERMLANE_UP_B32|V_PERMLANE_DOWN_B32|V_PERMLANE_XOR_B32|V_PERMLANE_IDX_GEN_B32: effect

perWave:
  # These ignore EXEC, or only search it.
  V_READLANE_B32(d, value, at): inLane(value, bitand(at, lanes - 1))
  V_READFIRSTLANE_B32(d, value): inLane(value, bitand(ctz(exec), lanes - 1))
  V_WRITELANE_B32(d, value, at, rest): 'lane == bitand(at, lanes - 1) ? value : rest'

perLane:
  V_MBCNT_LO_U32_B32: popcount(zext(src0, lane)) + src1
  V_MBCNT_HI_U32_B32: popcount(zext(src0, max(lane - 32, 0))) + src1

  DS_BPERMUTE_B32: fromActiveLane(data0, addressedLane(addr, lane))
  DS_BPERMUTE_FI_B32: inLane(data0, addressedLane(addr, lane))
  DS_PERMUTE_B32: sentFrom(lanes - 1)
  # LLVM calls the value of a swizzle its address.
  DS_SWIZZLE_B32: fromActiveLane(addr, swizzleSource(zext(offset, 16)))

  V_PERMLANE16_B32: permuted(bitand(lane, -16))
  V_PERMLANEX16_B32: permuted(bitxor(bitand(lane, -16), 16))
  V_PERMLANE16_VAR_B32: permlaneInRow(bitand(lane, -16), bitand(src1, 15))
  V_PERMLANEX16_VAR_B32: permlaneInRow(bitxor(bitand(lane, -16), 16), bitand(src1, 15))
  # In a wave of 32 it writes nothing.
  V_PERMLANE64_B32: 'lanes == 64 ? inLane(src0, bitxor(lane, 32)) : undefined'
  # The odd groups of n lanes in the first register change places with the even ones in the second.
  V_PERMLANE{n}_SWAP_B32:
    vdst: 'bitand(lane, n) != 0 ? swappedWith(src0, n, vdst_in) : vdst_in'
    src0_out: 'bitand(lane, n) == 0 ? swappedWith(vdst_in, n, src0) : src0'
