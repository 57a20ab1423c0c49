# Plain loads and stores. Flat addresses are taken to be global ones.
functions:
  # Beside a scalar base, the vector address is a 32-bit offset.
  flatAddress(): saddr + vaddr + offset
  scratchAddress(): zext(saddr + vaddr + offset, 32)
  localAddress(): 'gds ? unknown : zext(addr + offset, 32)'
  # Before gfx8 a scalar load's offset counts dwords.
  scalarAddress(): 'sbase + soffset + offset * (has("gfx8-plus") ? 1 : 4)'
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
