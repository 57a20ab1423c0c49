package output

import (
	"os"
	"syscall"
)

// keepSize is FALLOC_FL_KEEP_SIZE.
const keepSize = 1

// reserve asks for the blocks of a range of file. It is advice, so it may fail.
func reserve(file *os.File, offset, length int64) {
	_ = syscall.Fallocate(int(file.Fd()), keepSize, offset, length)
}
