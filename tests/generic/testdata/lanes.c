// Floats, vector constants and shuffles that the generic combines rewrite. It
// prints the bits of each result.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint32_t words __attribute__((vector_size(16)));
typedef int32_t signed_words __attribute__((vector_size(16)));
typedef uint8_t bytes __attribute__((vector_size(8)));
typedef float floats __attribute__((vector_size(16)));

#define APART __attribute__((noinline))
#define SHUFFLE __builtin_shufflevector

APART static void show(const char *what, const void *value, size_t size) {
  uint64_t bits[2] = {0, 0};
  memcpy(bits, value, size);
  printf("%s: %llx %llx\n", what, (unsigned long long)bits[1],
         (unsigned long long)bits[0]);
}

#define SHOW(expression)                                                       \
  do {                                                                         \
    __typeof__(expression) value = (expression);                               \
    show(#expression, &value, sizeof value);                                   \
  } while (0)

APART static float sum_of_any_sign(float x) {
#pragma float_control(precise, off)
  float zero = 0.0F;
  return x + zero;
}

APART static void with_floats(float x, float y) {
  float one = 1.0F, three = 3.0F, tiny = 1e-40F, minus_zero = -0.0F;
  double tenth = 0.1, d = x;
  floats v = {x, y, -x, x + y}, thirds = {3, 3, 3, 3};
  SHOW(one / three + tiny * three - three);
  SHOW(tiny / three);
  SHOW(thirds * thirds);
  SHOW(-(float)tenth);
  SHOW((double)tiny);
  SHOW((x + minus_zero) * one);
  SHOW(x + 0.0F);
  SHOW(x - minus_zero);
  SHOW(sum_of_any_sign(x) == x);
  SHOW(v * 2.0F);
  SHOW(v / 65536.0F);
  SHOW(d / 8.0);
  SHOW(-y + x);
  SHOW(x - -y);
  SHOW(-x * -y);
  SHOW(__builtin_fabsf(-x));
  SHOW((float)d);
}

APART static void with_vectors(words x, words y) {
  words seven = {7, 7, 7, 7}, steps = {1, 0x80000000, 3, 0xffffffff};
  bytes b = (bytes)SHUFFLE(x, y, 0, 5), many = {99, 99, 99, 99, 99, 99, 99, 99};
  // LLVM folds constants itself, unless something hides them.
  SHOW(SHUFFLE(seven, x, 0, 1, 2, 3) * seven);
  SHOW(SHUFFLE(steps, x, 0, 1, 2, 3) * steps - seven);
  SHOW((b + many) + many);
  SHOW((x ^ 5) ^ 9);
  SHOW(x << 3 << 28);
  SHOW((signed_words)x >> 20 >> 11);
  SHOW(x / 0x80000000);
  SHOW(x % 16);
  SHOW(SHUFFLE(x, y, 0, 1, 2, 3));
  SHOW(SHUFFLE(x, y, 4, 5, 6, 7));
  SHOW(SHUFFLE(SHUFFLE(x, y, 0, 4, 1, 7), x, 3, 3, 1, 2));
  SHOW(SHUFFLE(SHUFFLE(x, y, 6, 1), SHUFFLE(y, y, 0, 1), 1, 0, 0, 1));
  SHOW(SHUFFLE(x, y, 2, 7, 0, 4)[1]);
  SHOW(SHUFFLE(x, y, 2, 7, 0, 4)[0]);
}

int main(void) {
  static const float edges[] = {0.0F, -0.0F, 1.5F, -1e-44F, 3e38F, -7e-38F};
  for (uint32_t a = 0; a < 6; a++) {
    for (uint32_t b = 0; b < 6; b++) {
      uint32_t k = (a * 6 + b) * 0x9e3779b9;
      with_floats(edges[a], edges[b]);
      with_vectors((words){k, ~k, k >> 7, a}, (words){k * 3, b, -k, k << 9});
    }
  }
}
