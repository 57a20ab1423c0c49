// Shuffles as HIP's headers compute them, with no header. Each kernel adds to a lane's number that of its partner.
#define DEVICE __attribute__((device, always_inline)) static inline

DEVICE int laneNumber() { return __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)); }

// A lane whose partner lies past the end of its group reads itself.
DEVICE int shuffleXor(int value, int mask, int width) {
  int own = laneNumber(), partner = own ^ mask, end = (own + width) & ~(width - 1);
  return __builtin_amdgcn_ds_bpermute((partner >= end ? own : partner) << 2, value);
}

#define KERNEL(mask, width)                                                                                 \
  extern "C" __attribute__((global)) void xor_##mask##_##width() {                                          \
    auto record = (__attribute__((address_space(1))) unsigned long *)0x10000 + 4 * laneNumber();            \
    unsigned value = record[0];                                                                             \
    record[3] = value + shuffleXor(value, mask, width ? width : __builtin_amdgcn_wavefrontsize());          \
  }

// A width of 0 is the wave's.
KERNEL(1, 0) KERNEL(2, 0) KERNEL(3, 0) KERNEL(4, 0) KERNEL(7, 0) KERNEL(8, 0) KERNEL(11, 0) KERNEL(15, 0) KERNEL(16, 0) KERNEL(31, 0)
KERNEL(1, 2) KERNEL(2, 4) KERNEL(4, 8) KERNEL(8, 16) KERNEL(16, 32) KERNEL(1, 32)
KERNEL(4, 4) KERNEL(20, 16)
