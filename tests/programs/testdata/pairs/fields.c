// Loads from neighbouring addresses. Those of the first three functions are
// paired.
#include <stdio.h>

#define APART __attribute__((noinline))

APART long longs(const long *p) { return p[2] * 3 - p[3]; }
APART int ints(const int *p) { return p[0] / p[1]; }
APART double doubles(const double *p) { return p[1] / p[2]; }

// The product counts on both loads to clear the upper halves.
APART unsigned long widened(const unsigned *p) {
  return (unsigned long)p[0] * p[1];
}

APART long stored_between(const long *p, long *q) {
  long first = p[0];
  *q = 7;
  return first * p[1];
}

APART long volatiles(const volatile long *p) { return p[0] - p[1]; }
APART long far(const long *p) { return p[100] - p[101]; }

int main(int count, char **arguments) {
  static long l[102];
  (void)arguments;
  for (int k = 0; k < 102; k++)
    l[k] = (long)k * k + count;
  int i[2] = {-90 * count, 7};
  unsigned u[2] = {4000000000U * count, 3000000000U};
  double d[3] = {0, count, 8};
  printf("%ld %d %g %lu\n", longs(l), ints(i), doubles(d), widened(u));
  printf("%ld %ld %ld\n", volatiles(l), far(l), stored_between(l, l + count));
}
