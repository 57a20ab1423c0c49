; Only the IR says what the two slots hold.
target triple = "spirv64-unknown-unknown"

define spir_func i16 @either(i1 %first) {
  %left = alloca i16
  %right = alloca i16
  %slot = select i1 %first, ptr %left, ptr %right
  %value = load i16, ptr %slot
  ret i16 %value
}
