// Code that makes llc select many kinds of instruction. It needs no header.

#define EACH for (int i = 0; i < n; i++)

#define NUMBERS(T, N)                                                          \
  void scale##N(T *restrict a, T *b, T *c, int n) {                            \
    EACH a[i] = b[i] * c[i] + (T)3;                                            \
  }                                                                            \
  T sum##N(T *a, int n) {                                                      \
    T s = 0;                                                                   \
    EACH s += a[i];                                                            \
    return s;                                                                  \
  }                                                                            \
  void gather##N(T *restrict a, T *b, int *at, int n) {                        \
    EACH if (b[i] > 5) a[i] = b[at[i]] - 100;                                  \
  }                                                                            \
  void convert##N(float *restrict a, T *b, int n) { EACH a[i] = b[n - i]; }    \
  T choose##N(T a, T b) { return a < b ? a / b : (T)1; }

#define INTEGERS(T, N)                                                         \
  NUMBERS(T, N)                                                                \
  void shift##N(T *restrict a, T *b, int n) {                                  \
    EACH a[i] = ((b[i] >> 3) ^ 0x55) | ((b[i] << 2) & 0xf0) | -(b[i] > 9);     \
  }                                                                            \
  T atomic##N(_Atomic T *p, T v) {                                             \
    *p += v;                                                                   \
    *p |= 4;                                                                   \
    return __c11_atomic_exchange(p, v, __ATOMIC_ACQUIRE);                      \
  }                                                                            \
  int count##N(T a, T b, unsigned char *high) {                                \
    *high = a >> 8;                                                            \
    return __builtin_popcountll(a) + __builtin_clzll(a) + __builtin_ctz(a) +   \
           __builtin_bswap32(a) + (T)(a % b);                                  \
  }

INTEGERS(unsigned char, 8)
INTEGERS(short, 16)
INTEGERS(unsigned, 32)
INTEGERS(long long, 64)
NUMBERS(float, F)
NUMBERS(double, D)

extern __thread int counter;
void use(void *);

int frame(int n) {
  char large[70000], variable[n];
  use(large);
  use(variable);
  __builtin_prefetch(large + 64);
  return counter + large[69000];
}

double rounding(double x, float y) {
  return __builtin_floor(x) + __builtin_fma(x, x, 2.5) + (long)x + (unsigned)y;
}
