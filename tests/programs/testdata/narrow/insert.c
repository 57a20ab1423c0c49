// A byte and a word are loaded into the low part of their own address.
#include <stdint.h>
#include <stdio.h>

__attribute__((noinline)) uintptr_t with_byte(const uintptr_t *p) {
  return (*p & ~(uintptr_t)0xff) | *(const uint8_t *)*p;
}

__attribute__((noinline)) uintptr_t with_word(const uintptr_t *p) {
  return (*p & ~(uintptr_t)0xffff) | *(const uint16_t *)*p;
}

int main(void) {
  static volatile uint16_t data = 0x0707;
  uintptr_t address = (uintptr_t)&data;
  printf("%d %d\n", with_byte(&address) >> 8 == address >> 8,
         with_word(&address) >> 16 == address >> 16);
}
