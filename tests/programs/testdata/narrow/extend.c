// Loads, copies and extensions of bytes and words, some into values that live
// on.
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))

APART uint16_t word(const uint16_t *p) { return *p; }
APART uint8_t second(uint8_t a, uint8_t b) { return a ? b : a + 3; }
APART int8_t quotient(const int8_t *a, const int8_t *b) { return *a / *b; }
APART uint8_t modulo(uint8_t a, uint8_t b) { return a % b; }

APART uint32_t with_byte(uint32_t x, const uint8_t *p) {
  return (x & ~0xffU) | *p;
}

APART uint64_t with_word(uint64_t x, const uint16_t *p) {
  return (x & ~0xffffULL) | *p;
}

int main(void) {
  static volatile uint32_t seed = 0x9e3779b9;
  uint64_t sum = 0;
  for (uint32_t k = 1; k < 100; k++) {
    uint32_t x = seed * k;
    uint16_t w = x >> 7;
    uint8_t u = x >> 3 | 1;
    int8_t a = (int8_t)(x >> 11), b = (int8_t)(k + 1);
    sum = sum * 31 + word(&w) + second(x, u) + quotient(&a, &b) + modulo(x, u);
    sum += with_byte(x, &u) + with_word(sum, &w);
  }
  printf("%llx\n", (unsigned long long)sum);
}
