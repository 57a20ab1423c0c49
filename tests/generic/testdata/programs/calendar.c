// Dates and fixed-point numbers: signed divisions and remainders on both sides of zero.
#include <stdio.h>

#define INLINE static inline __attribute__((always_inline))

INLINE long floorDiv(long a, long b) { return a / b - (a % b < 0); }
INLINE int isLeap(long year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }
INLINE long daysBefore(long year) {
  return (year - 1) * 365 + floorDiv(year - 1, 4) - floorDiv(year - 1, 100) + floorDiv(year - 1, 400);
}
INLINE int scale(int value, int by, int over) { return value * by / over; }
INLINE int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

int main(void) {
  for (long year = -801; year < 2500; year += 97)
    printf("%ld %d %ld\n", year, isLeap(year), daysBefore(year) - 7 * floorDiv(daysBefore(year), 7));
  for (int x = -1000; x <= 1000; x += 37)
    printf("%d %d %d %d\n", scale(x, 1, 8), scale(x, 16, 1), scale(x, -1, 256), clamp(scale(x, 4, -1), -128, 127));
}
