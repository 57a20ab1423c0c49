package rewriter

import (
	"cmp"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/rewrite/rewrite/targets/mir"
)

const (
	batchBytes       = 64 << 10 // the size from which a batch is full
	batchesPerThread = 12       // that may be read and not yet written
)

// batch is a run of documents that one worker takes. Small ones travel together.
type batch struct {
	documents []*mir.Document
	size      int // of their texts
	done      chan struct{}

	text               []byte
	borrowed           bool // text is the input's own memory, as for the IR module
	events             []func()
	functions, changed int
	err                error
}

// conveyor hands out the batches of a file. A worker reads its own, so the text is in its core's cache.
type conveyor struct {
	room    chan struct{} // has an element for each further batch that may be read
	ordered chan *batch   // those that have been read; closed after the last

	reading sync.Mutex
	src     *Source // nil once it has ended

	recycling sync.Mutex
	buffers   [][]byte
}

// stream reads, rewrites and writes at once, holding only a few batches. The caller's goroutine writes and calls back.
func (r *run) stream(dst io.Writer, src *Source) (*Report, error) {
	threads := cmp.Or(max(0, r.options.Threads), runtime.GOMAXPROCS(0))
	if r.config.Budget != nil {
		threads = 1
	}
	<-src.ready
	src.reader.ReuseText = !r.hasRegistered && r.inspect == nil
	c := &conveyor{src: src, room: make(chan struct{}, batchesPerThread*threads), ordered: make(chan *batch, batchesPerThread*threads)}
	for range cap(c.room) {
		c.room <- struct{}{}
	}
	var group sync.WaitGroup
	workers := make([]*worker, threads)
	for k := range workers {
		workers[k] = newWorker(r)
		group.Go(func() {
			for range c.room {
				c.take(workers[k])
			}
		})
	}
	report := new(Report)
	err := c.write(dst, report)
	c.stop()
	group.Wait()
	if err == nil && r.refuted {
		err = ErrRefuted
	}
	for _, w := range workers {
		w.addTo(report)
	}
	return report, err
}

// take has w read and rewrite the next batch, if there is one.
func (c *conveyor) take(w *worker) {
	b := c.read()
	if b == nil {
		return
	}
	if len(b.documents) == 1 && !b.documents[0].IsFunction() && !w.options.StripComments {
		b.text, b.borrowed = unsafe.Slice(unsafe.StringData(b.documents[0].Text), b.size), true
	} else {
		b.text = c.buffer(b.size + b.size/8)
		w.process(b)
	}
	close(b.done)
	runtime.Gosched() // for the writer, which would otherwise wait until the room is used up
}

func (c *conveyor) read() *batch {
	c.reading.Lock()
	defer c.reading.Unlock()
	if c.src == nil {
		return nil
	}
	b := &batch{done: make(chan struct{})}
	c.ordered <- b
	for b.size < batchBytes {
		document, err := c.src.next()
		if err != nil {
			if c.src = nil; !errors.Is(err, io.EOF) {
				b.err = err
			}
			close(c.ordered)
			break
		}
		b.documents, b.size = append(b.documents, document), b.size+len(document.Text)
	}
	return b
}

func (c *conveyor) stop() {
	c.reading.Lock()
	defer c.reading.Unlock()
	c.src = nil
	close(c.room)
}

// write writes the batches in order.
func (c *conveyor) write(dst io.Writer, report *Report) error {
	for b := range c.ordered {
		<-b.done
		for _, event := range b.events {
			event()
		}
		if b.err != nil {
			return b.err
		}
		if _, err := dst.Write(b.text); err != nil {
			return err
		}
		report.Functions, report.Changed = report.Functions+b.functions, report.Changed+b.changed
		if !b.borrowed {
			c.recycle(b.text)
		}
		c.room <- struct{}{}
	}
	return nil
}

// buffer returns one with room for size bytes: if possible, the one that was written last.
func (c *conveyor) buffer(size int) []byte {
	c.recycling.Lock()
	defer c.recycling.Unlock()
	for k, text := range slices.Backward(c.buffers) {
		if cap(text) >= size {
			c.buffers = slices.Delete(c.buffers, k, k+1)
			return text
		}
	}
	if len(c.buffers) >= cap(c.room) {
		c.buffers = slices.Delete(c.buffers, 0, 1)
	}
	return make([]byte, 0, size+min(size/2, batchBytes))
}

func (c *conveyor) recycle(text []byte) {
	c.recycling.Lock()
	defer c.recycling.Unlock()
	c.buffers = append(c.buffers, text[:0])
}
