# Plain loads and stores.
# The low half of a buffer's descriptor has its base address.
truncated: [srsrc]

functions:
  accessBytes(): >-
    is("*BYTE*") ? 1 : is("*SHORT*") ? 2 : is("*X2*") ? 8 : is("*X3*") ? 12 : is("*X4*") ? 16 : is("*X8*") ? 32 : is("*X16*") ? 64 : 4
  # Most bits of cpol only say which caches to use. Bit 11 multiplies the offset in a register by the size of the access.
  scaledOffset(x): 'bitushr(cpol, 12) != 0 ? unknown : !bit(cpol, 11) ? x : has("gfx1250-insts") ? x * accessBytes() : unknown'
  # A flat address is a global one unless it lies in the window of another memory, for which one window stands here.
  isInAperture(): is("FLAT_*") && memorySpace != 1 && memorySpace != 4 && bitushr(vaddr, 32) == 0x10000
  # Beside a scalar base, the vector address is a 32-bit offset, which gfx1250 takes as signed.
  flatAddress(): >-
    !present(saddr) ? (bitushr(cpol, 11) != 0 ? unknown : vaddr + offset + (isInAperture() ? least(64) : 0)) :
    saddr + scaledOffset(has("gfx1250-insts") ? sext(vaddr, 32) : vaddr) + offset
  scratchAddress(): zext(saddr + scaledOffset(vaddr) + offset, 32)
  # Other buffers have ranges and layouts that only their descriptors know. That of the stack interleaves the lanes'
  # dwords, so soffset, which counts for the whole wave, gives an address of the same lane only in steps of a dword for each.
  # Before gfx9, a negative vaddr is out of range whatever is added to it.
  stackAddress(): >-
    memorySpace != 5 || bitand(cpol, bitnot(0x17)) != 0 ? unknown :
    srsrc + (has("gfx9-plus") ? zext(vaddr + offset, 32) : vaddr + offset) +
    4 * udiv(soffset, 4 * lanes) + bitshl(urem(soffset, 4 * lanes), 48)
  localAddress(): 'gds ? unknown : zext(addr + offset, 32)'
  # A scalar load ignores the low two bits of its address. Before gfx8 its offset counts dwords.
  scalarAddress(): 'bitand(sbase + scaledOffset(soffset) + offset * (has("gfx8-plus") ? 1 : 4), -4)'
  partBytes(): 'is("*BYTE*|*_?8") ? 1 : 2'

perWave:
  S_LOAD_DWORD*_IMM|S_LOAD_DWORD*_SGPR:
    load: {data: sdst, address: scalarAddress()}

perLane:
  GLOBAL_LOAD_DWORD|GLOBAL_LOAD_DWORDX?|GLOBAL_LOAD_DWORD_SADDR|GLOBAL_LOAD_DWORDX?_SADDR|FLAT_LOAD_DWORD|FLAT_LOAD_DWORDX?:
    load: {data: vdst, address: flatAddress()}
  GLOBAL_LOAD_UBYTE|GLOBAL_LOAD_USHORT|GLOBAL_LOAD_UBYTE_SADDR|GLOBAL_LOAD_USHORT_SADDR|FLAT_LOAD_UBYTE|FLAT_LOAD_USHORT:
    load: {data: vdst, address: flatAddress(), bytes: partBytes(), extend: zero}
  GLOBAL_LOAD_SBYTE|GLOBAL_LOAD_SSHORT|GLOBAL_LOAD_SBYTE_SADDR|GLOBAL_LOAD_SSHORT_SADDR|FLAT_LOAD_SBYTE|FLAT_LOAD_SSHORT:
    load: {data: vdst, address: flatAddress(), bytes: partBytes(), extend: sign}
  GLOBAL_STORE_DWORD|GLOBAL_STORE_DWORDX?|GLOBAL_STORE_DWORD_SADDR|GLOBAL_STORE_DWORDX?_SADDR|FLAT_STORE_DWORD|FLAT_STORE_DWORDX?:
    store: {data: vdata, address: flatAddress()}
  GLOBAL_STORE_BYTE|GLOBAL_STORE_SHORT|GLOBAL_STORE_BYTE_SADDR|GLOBAL_STORE_SHORT_SADDR|FLAT_STORE_BYTE|FLAT_STORE_SHORT:
    store: {data: vdata, address: flatAddress(), bytes: partBytes()}
  SCRATCH_LOAD_DWORD*:
    load: {data: vdst, space: private, address: scratchAddress()}
  SCRATCH_STORE_DWORD*:
    store: {data: vdata, space: private, address: scratchAddress()}
  BUFFER_LOAD_DWORD_OFFEN|BUFFER_LOAD_DWORD_OFFSET|BUFFER_LOAD_DWORDX?_OFFEN|BUFFER_LOAD_DWORDX?_OFFSET:
    load: {data: vdata, space: private, address: stackAddress()}
  BUFFER_LOAD_UBYTE_OFFEN|BUFFER_LOAD_UBYTE_OFFSET|BUFFER_LOAD_USHORT_OFFEN|BUFFER_LOAD_USHORT_OFFSET:
    load: {data: vdata, space: private, address: stackAddress(), bytes: partBytes(), extend: zero}
  BUFFER_LOAD_SBYTE_OFFEN|BUFFER_LOAD_SBYTE_OFFSET|BUFFER_LOAD_SSHORT_OFFEN|BUFFER_LOAD_SSHORT_OFFSET:
    load: {data: vdata, space: private, address: stackAddress(), bytes: partBytes(), extend: sign}
  BUFFER_STORE_DWORD_OFFEN|BUFFER_STORE_DWORD_OFFSET|BUFFER_STORE_DWORDX?_OFFEN|BUFFER_STORE_DWORDX?_OFFSET:
    store: {data: vdata, space: private, address: stackAddress()}
  BUFFER_STORE_BYTE_OFFEN|BUFFER_STORE_BYTE_OFFSET|BUFFER_STORE_SHORT_OFFEN|BUFFER_STORE_SHORT_OFFSET:
    store: {data: vdata, space: private, address: stackAddress(), bytes: partBytes()}
  SCRATCH_LOAD_UBYTE|SCRATCH_LOAD_UBYTE_S*|SCRATCH_LOAD_USHORT|SCRATCH_LOAD_USHORT_S*:
    load: {data: vdst, space: private, address: scratchAddress(), bytes: partBytes(), extend: zero}
  SCRATCH_LOAD_SBYTE|SCRATCH_LOAD_SBYTE_S*|SCRATCH_LOAD_SSHORT|SCRATCH_LOAD_SSHORT_S*:
    load: {data: vdst, space: private, address: scratchAddress(), bytes: partBytes(), extend: sign}
  SCRATCH_STORE_BYTE|SCRATCH_STORE_BYTE_S*|SCRATCH_STORE_SHORT|SCRATCH_STORE_SHORT_S*:
    store: {data: vdata, space: private, address: scratchAddress(), bytes: partBytes()}
  DS_READ_B{n}:
    load: {data: vdst, space: local, address: localAddress()}
  DS_READ_U{n}:
    load: {data: vdst, space: local, address: localAddress(), bytes: partBytes(), extend: zero}
  DS_READ_I{n}:
    load: {data: vdst, space: local, address: localAddress(), bytes: partBytes(), extend: sign}
  DS_WRITE_B{n}:
    store: {data: data0, space: local, address: localAddress(), bytes: 'div(n, 8)'}
