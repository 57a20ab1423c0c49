// Values that live across calls which throw, destructors on the way out, and
// frames of every kind.
#include <alloca.h>
#include <csetjmp>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstring>

#define APART __attribute__((noinline))

static uint64_t digest = 1;
static void mix(uint64_t value) { digest = (digest ^ value) * 0x100000001b3; }

struct Guard {
  long value;
  ~Guard() { mix(value); }
};

APART static long risky(long k) {
  if (k % 5 == 3)
    throw k * 7;
  return k * k + 1;
}

APART static long nested(long a, long b, double scale) {
  Guard outer{a ^ b};
  long sum = a * 3;
  for (long k = 0; k < b; k++) {
    long before = sum + k;
    try {
      Guard inner{before};
      sum += risky(a + k) + static_cast<long>(scale * k);
    } catch (long thrown) {
      if (thrown > 200)
        throw;
      sum = before - thrown;
    }
  }
  return sum;
}

APART static void fill(unsigned char *bytes, int size, int seed) {
  for (int k = 0; k < size; k++)
    bytes[k] = seed * 31 + k * 7;
}

// The two arrays share a slot, and the third moves the stack pointer.
APART static int scoped(int seed) {
  int first, second;
  {
    unsigned char early[64];
    fill(early, sizeof early, seed);
    first = early[seed & 63];
  }
  {
    unsigned char late[64];
    fill(late, sizeof late, seed + 1);
    second = static_cast<signed char>(late[5]);
  }
  auto *dynamic = static_cast<unsigned char *>(alloca(seed % 16 + 9));
  fill(dynamic, 9, first);
  return first * 256 + second + dynamic[8];
}

APART static long many(int count, ...) {
  va_list values;
  va_start(values, count);
  long sum = 0;
  while (count--)
    sum = sum * 3 + va_arg(values, long) +
          static_cast<long>(va_arg(values, double));
  va_end(values);
  return sum;
}

static jmp_buf landing;
APART static void leave(int k) {
  if (k & 1)
    longjmp(landing, k);
}

APART static int twice(int k) {
  int kept = k * 11;
  if (setjmp(landing))
    return kept + 1;
  leave(k);
  return kept;
}

APART static unsigned choose(unsigned k, unsigned x) {
  asm volatile("" : "+r"(x) : : "memory");
  switch (k % 7) {
  case 0:
    return x * 8;
  case 1:
    return x / 16 + k;
  case 2:
    return risky(5 * x);
  case 3:
    return __builtin_bswap32(x) >> 3;
  case 4:
    return static_cast<unsigned __int128>(digest) * x >> 64;
  case 5:
    return __atomic_add_fetch(&digest, x, __ATOMIC_SEQ_CST);
  }
  return static_cast<long double>(x) / 3 + 0.5L * k;
}

int main() {
  for (long k = 0; k < 40; k++) {
    try {
      mix(nested(k, k % 6, 1.5 + k));
    } catch (long thrown) {
      mix(thrown + k);
    }
    mix(scoped(k) + twice(k) + choose(k, k * 977));
    mix(many(5, k, 1.0, k + 1, 2.5, k * 2, 3.0, 7L, 4.5, -k, 9.0));
  }
  std::printf("%016llx\n", static_cast<unsigned long long>(digest));
}
