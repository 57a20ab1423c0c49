#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

__device__ __attribute__((noinline)) int mixed(int a, int b) {
  volatile int scratch[40];
  scratch[a & 31] = b;
  return scratch[b & 31] ^ a;
}

extern "C" __global__ void kernel(int *out, int a, int b) {
  int kept = out[a];
  out[b] = mixed(a, b) + kept;
}

int onHost(int a, int b) { return a - b; }
