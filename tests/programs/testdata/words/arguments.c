// Each function extends a loop's value that starts as an argument or as the result of a call. Where that is a
// long, the extension is needed, although a neighbouring register holds an int.
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
#define WALK(start)                                   \
  int x = (int)(start);                               \
  for (volatile long *p = seen; p != seen + count;) { \
    *p++ = x;                                         \
    x ^= steps[x & 3];                                \
  }

static volatile long seen[3];
long count = 3, big = 0x1234567887654321;
volatile int steps[4] = {5, -6, 7, -9};

struct pair { long a, b; };
struct mixed { float f; int i; };
struct large { long a[4]; };

NOINLINE int small(void) { return big; }
NOINLINE long wide(void) { return big; }
NOINLINE void plain(int a, long b) { WALK(a); }
NOINLINE void after_int(int a, long b, int c) { WALK(b); }
NOINLINE void after_double(double d, long b, int c) { seen[0] = d; WALK(b); }
NOINLINE void int_after_double(double d, int a, long b) { seen[0] = d; WALK(a); }
NOINLINE void after_unused_double(double d, long b, int c) { WALK(b); }
NOINLINE void after_long_double(long double d, long b, int c, int e) { WALK(b); }
NOINLINE void in_pair(struct pair p0, int c) { WALK(p0.b); }
NOINLINE void after_pair(struct pair p0, int c) { WALK(c); }
NOINLINE void after_mixed(struct mixed m, long b, int c) { seen[0] = m.f; WALK(b); }
NOINLINE void in_wide(__int128 w, int c) { WALK(w >> 64); }
NOINLINE struct large with_result(long b, int c) { WALK(b); return (struct large){{c}}; }
NOINLINE void ninth_double(double a, double b, double c, double d, double e, double f, double g, double h, double i, long j, int k) {
  seen[0] = a;
  WALK(j);
}
NOINLINE void small_result(void) { WALK(small()); }
NOINLINE void wide_result(void) { WALK(wide()); }

#define SHOW(call) (call, printf("%lx %lx %lx\n", seen[0], seen[1], seen[2]))

int main(void) {
  SHOW(plain(big, big));
  SHOW(after_int(1, big, 2));
  SHOW(after_double(1, big, 2));
  SHOW(int_after_double(1, big, big));
  SHOW(after_unused_double(1, big, 2));
  SHOW(after_long_double(1, big, 2, 3));
  SHOW(in_pair((struct pair){big, big}, 2));
  SHOW(after_pair((struct pair){big, big}, big));
  SHOW(after_mixed((struct mixed){1, 2}, big, 3));
  SHOW(in_wide((__int128)big << 64, 2));
  SHOW(with_result(big, 2));
  SHOW(ninth_double(1, 2, 3, 4, 5, 6, 7, 8, 9, big, 2));
  SHOW(small_result());
  SHOW(wide_result());
}
