package rewriter_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

const shortFunction = "---\nname: f\nbody: |\n  bb.0:\n    %0:_(s32) = G_IMPLICIT_DEF\n"

func TestOutputComesWhileTheInputWaits(t *testing.T) {
	src, feed := io.Pipe()
	drain, dst := io.Pipe()
	rules, input := loadText(t, "target generic"), strings.Repeat(shortFunction, 3000)
	go func() {
		_, err := rules.Rewrite(dst, "in.mir", src, rewriter.Options{Threads: 2})
		dst.CloseWithError(err)
	}()
	first := make([]byte, len(shortFunction))
	if _, err := io.WriteString(feed, input); err != nil {
		t.Fatal(err)
	} else if _, err := io.ReadFull(drain, first); err != nil {
		t.Fatal(err)
	}
	feed.Close()
	if rest, err := io.ReadAll(drain); err != nil || string(first)+string(rest) != input {
		t.Errorf("got %d of %d bytes, and %v", len(first)+len(rest), len(input), err)
	}
}

// endless repeats a function for ever.
type endless struct{ at int }

func (e *endless) Read(into []byte) (int, error) {
	n := copy(into, shortFunction[e.at%len(shortFunction):])
	e.at += n
	return n, nil
}

func TestAFailedWriteStopsTheReading(t *testing.T) {
	drain, dst := io.Pipe()
	drain.Close()
	if _, err := loadText(t, "target generic").Rewrite(dst, "in.mir", new(endless), rewriter.Options{Threads: 3}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
