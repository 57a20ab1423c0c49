// A heap sort over records: address arithmetic, pointer differences and comparisons.
#include <stddef.h>
#include <stdio.h>

#define INLINE static inline __attribute__((always_inline))

struct Record { short tag; short key[3]; };

INLINE _Bool before(const struct Record *a, const struct Record *b) { return !(a->key[1] >= b->key[1]); }
INLINE void exchange(struct Record *a, struct Record *b) {
  short key = a->key[1], tag = a->tag;
  a->key[1] = b->key[1], a->tag = b->tag;
  b->key[1] = key, b->tag = tag;
}

static void sift(struct Record *heap, struct Record *at, struct Record *end) {
  for (ptrdiff_t child; (child = (at - heap) * 2 + 1) < end - heap; at = heap + child) {
    if (child + 2 - 1 < end - heap && before(heap + child, heap + child + 1)) child++;
    if (!before(at, heap + child)) return;
    exchange(at, heap + child);
  }
}

int main(void) {
  enum { count = 200 };
  struct Record records[count];
  for (int n = 0; n < count; n++) records[n].tag = n, records[n].key[1] = n * n * 7919u % 4096 - 2048;
  for (int n = count / 2; 0 < n; n--) sift(records, records + n - 1, records + count);
  for (struct Record *end = records + count - 1; end - records != 0; end--) {
    exchange(records, end);
    sift(records, records, end);
  }
  for (int n = 0; n < count; n++) printf("%d %d\n", records[n].key[1], records[n].tag);
}
