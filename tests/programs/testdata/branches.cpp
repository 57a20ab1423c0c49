// Code that never runs, in every shape that LLVM has tables for. Rules cut it off, a part after each pass.
#include <cstdio>
#include <cstdlib>

volatile int zero;
#define DEFINE(N) extern "C" __attribute__((noinline, weak)) void never##N() { puts("never" #N); }
#define TEN(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9)
TEN(DEFINE)

__attribute__((noinline)) long mix(long a, long b) {
  if (a % 23 == 7)
    throw a;
  return (a * 31 + b) % 1000003;
}

struct Guard {
  long &sum;
  ~Guard() { sum += 3; }
};

#define SHAPES(N)                                                                  \
  __attribute__((noinline)) long shapes##N(long x, long y) {                       \
    static void *const places[] = {&&near, &&far};                                 \
    long a = x + 1, b = y * 3, c = x ^ y, sum = 0;                                 \
    if (zero) { /* a loop */                                                       \
      never##N();                                                                  \
      for (long k = 0; k < x; ++k)                                                 \
        a = mix(a, k), b += a;                                                     \
    }                                                                              \
    for (long k = 0; k < 5; ++k) {                                                 \
      try {                                                                        \
        Guard guard{sum};                                                          \
        if (zero) { /* a call whose landing pad others share */                    \
          never##N();                                                              \
          c = mix(b, c);                                                           \
          continue;                                                                \
        }                                                                          \
        a = mix(a + k, b);                                                         \
      } catch (long thrown) {                                                      \
        b += thrown;                                                               \
      }                                                                            \
      if (zero) { /* an exit of the loop */                                        \
        never##N();                                                                \
        break;                                                                     \
      }                                                                            \
    }                                                                              \
    if (zero) { /* a landing pad of its own */                                     \
      never##N();                                                                  \
      try {                                                                        \
        b = mix(c, a);                                                             \
      } catch (...) {                                                              \
        return -1;                                                                 \
      }                                                                            \
    }                                                                              \
    if (zero) { /* a jump table */                                                 \
      never##N();                                                                  \
      switch (a & 7) {                                                             \
      case 0: b = mix(a, 1); break;                                                \
      case 1: c += b; break;                                                       \
      case 2: a = mix(c, 2); break;                                                \
      case 3: return c;                                                            \
      case 4: b *= a; break;                                                       \
      case 5: c = mix(b, b); break;                                                \
      }                                                                            \
    }                                                                              \
    if (zero) { /* a second way to a block whose address is taken */               \
      never##N();                                                                  \
      goto far;                                                                    \
    }                                                                              \
    goto *places[(a + zero) & 1];                                                  \
  near:                                                                            \
    sum += b;                                                                      \
  far:                                                                             \
    return a + b + c + sum;                                                        \
  }
TEN(SHAPES)

int main() {
#define RUN(N)                                                                     \
  for (long x = 0; x < 30; ++x)                                                    \
    printf("%ld\n", shapes##N(x, x + N));
  TEN(RUN)
}
