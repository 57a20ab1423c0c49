package rewriter

import (
	"io"

	"github.com/rewrite/rewrite/targets/mir"
)

// Source is a MIR file that is being read. It serves one call of RewriteSource.
type Source struct {
	reader *mir.Reader
	ready  chan struct{} // closed when first and err are set
	first  *mir.Document
	err    error
}

// Open starts to read and index a file's IR, which can take as long as loading
// rules and so is best done meanwhile. name is the file's, for messages.
func Open(name string, src io.Reader) *Source {
	s := &Source{reader: mir.NewReader(name, src), ready: make(chan struct{})}
	go func() {
		defer close(s.ready)
		if s.first, s.err = s.reader.Next(); s.err == nil {
			s.first.Module.Attributes("")
		}
	}()
	return s
}

func (s *Source) isReady() bool {
	select {
	case <-s.ready:
		return true
	default:
		return false
	}
}

func (s *Source) next() (*mir.Document, error) {
	if first, err := s.first, s.err; first != nil || err != nil {
		s.first = nil
		return first, err
	}
	return s.reader.Next()
}
