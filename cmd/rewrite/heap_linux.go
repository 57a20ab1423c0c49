package main

import "syscall"

// preferHugePages is advice, so it may fail.
func preferHugePages(block []byte) { _ = syscall.Madvise(block, syscall.MADV_HUGEPAGE) }
