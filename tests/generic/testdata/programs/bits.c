// Bit fields, checksums and 128-bit products: shifts, masks, extensions and truncations.
#include <stdint.h>
#include <stdio.h>

#define INLINE static inline __attribute__((always_inline))

struct Packet { int delta : 5; unsigned kind : 3; int offset : 13; unsigned length : 11; };

INLINE uint32_t field(uint32_t word, int low, int width) { return word << (32 - low - width) >> (32 - width); }
INLINE int32_t signedField(uint32_t word, int low, int width) { return (int32_t)(word << (32 - low - width)) >> (32 - width); }
INLINE uint32_t roundDown(uint32_t value, int bits) { return value >> bits << bits; }
INLINE uint64_t highProduct(uint64_t a, uint64_t b) { return (unsigned __int128)a * b >> 64; }
INLINE uint16_t crcStep(uint16_t crc, uint8_t byte) {
  crc ^= byte * 256u;
  for (int n = 0; n < 8; n++) crc = crc / 32768u ? crc * 2u ^ 0x1021 : crc * 2u;
  return crc;
}

int main(void) {
  uint64_t state = 1;
  uint16_t crc = 0xffff;
  for (int n = 0; n < 100; n++) {
    state = state * 6364136223846793005u + highProduct(state, -3) + 1;
    uint32_t word = state >> 16 >> 16;
    struct Packet p = {word, word / 32 % 8, word >> 8, ~word + 1};
    crc = crcStep(crc, word);
    printf("%d %u %d %u ", p.delta, p.kind, p.offset, p.length);
    printf("%u %u %d %u ", field(word, 0, 12), field(word, 8, 24), signedField(word, 0, 8), roundDown(word, 4));
    printf("%d %d %u\n", (int)(int8_t)word, (uint8_t)word < (uint8_t)state, crc);
  }
}
