package semantics

import (
	"os"
	"sync"

	"github.com/rewrite/rewrite/targets"
)

// Library holds the semantics of each target, which it loads on first use. It is safe for concurrent use.
// The nil Library has the shipped semantics alone.
type Library struct {
	files []File
	lock  sync.Mutex
	sets  map[*targets.Target]func() (*Set, error)
}

var shipped Library

// ReadLibrary returns the shipped semantics with those of the named files on top.
func ReadLibrary(names ...string) (*Library, error) {
	if len(names) == 0 {
		return nil, nil
	}
	l := new(Library)
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		l.files = append(l.files, File{name, text})
	}
	return l, nil
}

// Of returns a target's semantics, as Load does.
func (l *Library) Of(target *targets.Target) (*Set, error) {
	if l == nil {
		l = &shipped
	}
	l.lock.Lock()
	if l.sets == nil {
		l.sets = map[*targets.Target]func() (*Set, error){}
	}
	load := l.sets[target]
	if load == nil {
		load = sync.OnceValues(func() (*Set, error) { return Load(target, l.files...) })
		l.sets[target] = load
	}
	l.lock.Unlock()
	return load()
}
