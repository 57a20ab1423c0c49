package mir

import "sync/atomic"

const (
	firstBuffer  = 16 << 10
	usualBuffer  = 256 << 10 // also the most that is read at once, so that it is scanned while in the cache
	largeBuffer  = 4 << 20   // the largest that is used again, and the first size for a long IR module
	hugeBuffer   = 64 << 20  // up to here a buffer grows fourfold, and then twofold
	spareBuffers = 8
)

// buffer is memory that the texts of documents point into. No byte of it is
// written twice while it has a user.
type buffer struct {
	bytes []byte
	users atomic.Int32 // the reader, and the documents
	spare chan []byte  // where it goes when the last one leaves
}

func (b *buffer) leave() {
	if b.users.Add(-1) == 0 && cap(b.bytes) >= usualBuffer && cap(b.bytes) <= largeBuffer {
		select {
		case b.spare <- b.bytes:
		default:
		}
	}
}

// changeBuffer moves the unfinished document to a buffer with room for more.
func (r *Reader) changeBuffer() {
	size := firstBuffer
	if r.buffer != nil {
		size = min(4*cap(r.buffer.bytes), usualBuffer)
		defer r.buffer.leave()
	} else if inMemory, ok := r.input.(interface{ Len() int }); ok {
		size = min(size, inMemory.Len()+magicSize) // with room for the read that finds the end
	}
	least := min(max(size, 2*len(r.chunk)), maxDocument)
	if !r.sawContent && least > usualBuffer {
		least = max(least, largeBuffer)
	}
	r.buffer = &buffer{spare: r.spare}
	r.buffer.users.Add(1)
	for cap(r.buffer.bytes) < least {
		select {
		case r.buffer.bytes = <-r.spare:
		default:
			r.buffer.bytes = make([]byte, 0, max(least, min(4*len(r.chunk), hugeBuffer)))
		}
	}
	r.chunk = append(r.buffer.bytes, r.chunk...)
}
