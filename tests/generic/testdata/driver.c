// Prints, for each generated function, a digest of its results on edge cases and random inputs.
#include <stdint.h>
#include <stdio.h>

extern uint64_t (*const functions[])(uint64_t, uint64_t, uint64_t);

static uint64_t state = 1;

static uint64_t next(void) {
  state ^= state << 13;
  state ^= state >> 7;
  state ^= state << 17;
  return state;
}

// Half of the inputs lie beside zero or a power of two, of either sign.
static uint64_t input(void) {
  if (next() % 2) return next();
  uint64_t edge = next() % 4 ? (uint64_t)1 << next() % 64 : 0;
  edge += next() % 3 - 1;
  return next() % 2 ? edge : -edge;
}

int main(void) {
  for (int f = 0; functions[f]; f++) {
    uint64_t digest = 0;
    for (int n = 0; n < 1000; n++) {
      uint64_t a = input(), b = n % 8 ? input() : a, c = input();
      digest = (digest ^ digest >> 29) * 31 + functions[f](a, b, c);
    }
    printf("f%d %016llx\n", f, (unsigned long long)digest);
  }
}
