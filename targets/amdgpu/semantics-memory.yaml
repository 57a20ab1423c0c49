# Plain loads and stores. Flat addresses are taken to be global ones.
functions:
  accessBytes(): >-
    is("*BYTE*") ? 1 : is("*SHORT*") ? 2 : is("*X2*") ? 8 : is("*X3*") ? 12 : is("*X4*") ? 16 : is("*X8*") ? 32 : is("*X16*") ? 64 : 4
  # Most bits of cpol only say which caches to use. Bit 11 multiplies the offset in a register by the size of the access.
  scaledOffset(x): 'bitushr(cpol, 12) != 0 ? unknown : !bit(cpol, 11) ? x : has("gfx1250-insts") ? x * accessBytes() : unknown'
  # Beside a scalar base, the vector address is a 32-bit offset, which gfx1250 takes as signed.
  flatAddress(): >-
    !present(saddr) ? (bitushr(cpol, 11) != 0 ? unknown : vaddr + offset) :
    saddr + scaledOffset(has("gfx1250-insts") ? sext(vaddr, 32) : vaddr) + offset
  scratchAddress(): zext(saddr + scaledOffset(vaddr) + offset, 32)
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
  DS_READ_B{n}:
    load: {data: vdst, space: local, address: localAddress()}
  DS_READ_U{n}:
    load: {data: vdst, space: local, address: localAddress(), bytes: partBytes(), extend: zero}
  DS_READ_I{n}:
    load: {data: vdst, space: local, address: localAddress(), bytes: partBytes(), extend: sign}
  DS_WRITE_B{n}:
    store: {data: data0, space: local, address: localAddress(), bytes: 'div(n, 8)'}
