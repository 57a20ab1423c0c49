package mir

import (
	"syscall"
	"unsafe"
)

const hugePage = 2 << 20

// preferHugePages spares a large, new slice most of its page faults. It is advice, so it may fail.
func preferHugePages[T any](s []T) {
	var element T
	if size := cap(s) * int(unsafe.Sizeof(element)); size >= hugePage {
		_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size), syscall.MADV_HUGEPAGE)
	}
}
