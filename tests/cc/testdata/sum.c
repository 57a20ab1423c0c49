int printf(const char *, ...);

__attribute__((noinline)) int difference(int a, int b) {
  return a - b; // the rule fires here
}

int main(void) {
  volatile int a = 50, b = 8;
  printf("%d\n", difference(a, b));
}
