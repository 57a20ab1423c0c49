// Reads records from standard input. For each it loads the registers, jumps to a case, which jumps back, and
// writes the record as it is then. It needs no C library, and the linker puts the record at a fixed address.
typedef unsigned long long word;

struct {
  word integers[6], vectors[4], flags, number, memory[16];
} record __attribute__((section(".record"), aligned(16)));

extern void *cases[];
void run(void *code, void *record);
long call(long descriptor, void *bytes, long count, long number);

#if defined(__x86_64__)
enum { READ = 0, WRITE = 1, EXIT = 60 };
__asm__("call: mov %rcx, %rax; syscall; ret\n"
        "run: push %rbx; push %r15; mov %rsi, %r8; mov %rsp, %r9; lea 1f(%rip), %r15\n"
        "push 80(%r8); popf; movups 48(%r8), %xmm0; movups 64(%r8), %xmm1\n"
        "mov (%r8), %rax; mov 8(%r8), %rcx; mov 16(%r8), %rdx; mov 24(%r8), %rbx; mov 32(%r8), %rsp; mov 40(%r8), %rsi\n"
        "jmp *%rdi\n"
        "1: mov %rax, (%r8); mov %rcx, 8(%r8); mov %rdx, 16(%r8); mov %rbx, 24(%r8); mov %rsp, 32(%r8); mov %rsi, 40(%r8)\n"
        "mov %r9, %rsp; pushf; pop 80(%r8); movups %xmm0, 48(%r8); movups %xmm1, 64(%r8)\n"
        "pop %r15; pop %rbx; ret");
#elif defined(__aarch64__)
enum { READ = 63, WRITE = 64, EXIT = 93 };
__asm__("call: mov x8, x3; svc 0; ret\n"
        "run: mov x9, x0; mov x8, x1; adr x15, 1f\n"
        "ldr x0, [x8, 80]; msr nzcv, x0; ldp q0, q1, [x8, 48]; ldp x0, x1, [x8]; ldp x2, x3, [x8, 16]; ldp x4, x5, [x8, 32]\n"
        "br x9\n"
        "1: stp x0, x1, [x8]; stp x2, x3, [x8, 16]; stp x4, x5, [x8, 32]; stp q0, q1, [x8, 48]; mrs x0, nzcv; str x0, [x8, 80]; ret");
#else
enum { READ = 63, WRITE = 64, EXIT = 93 };
#if __riscv_xlen == 64
#define SIZE "d"
#else
#define SIZE "w"
#endif
#define MOVE(op)                                                                                                  \
  op SIZE " a0, (t3);" op SIZE " a1, 8(t3);" op SIZE " a2, 16(t3);" op SIZE " a3, 24(t3);" op SIZE " a4, 32(t3);" \
  op SIZE " a5, 40(t3); f" op "d fa0, 48(t3); f" op "d fa1, 64(t3)\n"
__asm__("call: mv a7, a3; ecall; ret\n"
        "run: mv t4, a0; mv t3, a1; lla t6, 1f\n" MOVE("l") "jr t4\n"
        "1:" MOVE("s") "ret");
#endif

void _start(void) {
  for (;;) {
    for (long done = 0, more; done < sizeof record; done += more)
      if ((more = call(0, (char *)&record + done, sizeof record - done, READ)) <= 0)
        call(0, 0, 0, EXIT);
    run(cases[record.number], &record);
    call(1, &record, sizeof record, WRITE);
  }
}
