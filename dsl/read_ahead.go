package dsl

import (
	"slices"
	"sync"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
)

// Parsing is half the work of checking a shipped rule and needs no lock, so another core can do it ahead.

// parsing returns the tree of one declaration.
type parsing func() (*syntax.Decl, *syntax.Error)

// ReadAhead has another goroutine parse the parts, whose Cases are about to be asked for in this order.
func ReadAhead(parts []*Part) {
	if len(parts) < 2 {
		return
	}
	p := parts[0].program
	p.checking.Lock()
	defer p.checking.Unlock()
	parts = slices.Clone(parts)
	slices.Reverse(parts) // towards the checker, so that neither waits for the other
	p.readAhead(parts)
}

func (p *Program) readAhead(parts []*Part) {
	var reads []parsing
	for _, part := range parts {
		if start := (Pos{part.Pos.File, part.chunk.Start}); !part.checked && p.ahead[start] == nil {
			p.ahead[start] = sync.OnceValues(p.takeParsing(part.Pos.File, part.chunk))
			reads = append(reads, p.ahead[start])
		}
	}
	if len(reads) > 0 {
		go func() {
			for _, read := range reads {
				_, _ = read()
			}
		}()
	}
}

// takeParsing returns that of a chunk, which may have begun.
func (p *Program) takeParsing(file *File, chunk syntax.Chunk) parsing {
	if begun := p.ahead[Pos{file, chunk.Start}]; begun != nil {
		delete(p.ahead, Pos{file, chunk.Start})
		return begun
	}
	return func() (*syntax.Decl, *syntax.Error) { return syntax.Parse(file.Text, chunk) }
}

// helpersAfter returns the actions and functions below s in its file, which s is likely to call.
func (p *Program) helpersAfter(s *Symbol) (parts []*Part) {
	for _, other := range p.Symbols[slices.Index(p.Symbols, s)+1:] {
		if other.Pos.File != s.Pos.File {
			break
		} else if other.Definition != nil && !other.resolving && !other.resolved {
			parts = append(parts, other.Definition.Parts[0])
		}
	}
	return parts
}
