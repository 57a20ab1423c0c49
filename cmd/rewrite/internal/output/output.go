// Package output writes files so that nothing appears, and nothing is lost,
// until all of them are whole.
//
// A regular file is replaced through a rename, keeping its mode and following a
// symbolic link. What goes to standard output, a device or a pipe waits in
// memory, or in a temporary file once it is large.
package output

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// Set is the outputs of one command. The zero Set is empty.
type Set struct {
	// Disposable outputs can be made again, so Commit does not wait for the disk.
	Disposable bool

	outputs []*pending
}

type pending struct {
	path   string
	target string                // path, with links followed
	file   *renameio.PendingFile // nil if it is spooled
	spool
}

// Open returns the writer for a path, which is "-" for standard output. A second call continues the first.
func (s *Set) Open(path string) (io.Writer, error) {
	if path == os.DevNull {
		return io.Discard, nil
	}
	at := slices.IndexFunc(s.outputs, func(p *pending) bool { return p.path == path })
	if at < 0 {
		p, err := open(path)
		if err != nil {
			return nil, err
		}
		at, s.outputs = len(s.outputs), append(s.outputs, p)
	}
	return s.outputs[at], nil
}

func open(path string) (*pending, error) {
	p := &pending{path: path}
	info, err := os.Stat(path)
	if path == "-" || err == nil && !info.Mode().IsRegular() {
		return p, nil
	}
	if path, err = linkTarget(path); err != nil {
		return nil, err
	}
	p.target = path
	p.file, err = renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	return p, p.blame(err)
}

// linkTarget follows symbolic links, also to a file that does not exist yet.
func linkTarget(path string) (string, error) {
	real, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return real, err
	}
	target, err := os.Readlink(path)
	if err != nil {
		return path, nil
	} else if !filepath.IsAbs(target) {
		target = filepath.Dir(path) + string(filepath.Separator) + target
	}
	return linkTarget(target)
}

// blame names the output in an error, and not its temporary file.
func (p *pending) blame(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "write", Path: p.path, Err: cause.Err}
	}
	return err
}

func (p *pending) Write(text []byte) (int, error) {
	if p.file == nil {
		return p.spool.Write(text)
	}
	n, err := p.file.Write(text)
	return n, p.blame(err)
}

// Drop leaves one path as it is.
func (s *Set) Drop(path string) {
	s.outputs = slices.DeleteFunc(s.outputs, func(p *pending) bool {
		if p.path == path {
			p.discard()
		}
		return p.path == path
	})
}

// Commit puts every output in its place.
func (s *Set) Commit() error {
	for _, p := range s.outputs {
		if err := p.commit(s.Disposable); err != nil {
			return err
		}
	}
	return nil
}

// Discard frees what Commit has not put in place.
func (s *Set) Discard() {
	for _, p := range s.outputs {
		p.discard()
	}
}

func (p *pending) commit(disposable bool) error {
	if p.file != nil && disposable {
		if err := p.file.Close(); err != nil {
			return p.blame(err)
		}
		return os.Rename(p.file.Name(), p.target)
	} else if p.file != nil {
		return p.file.CloseAtomicallyReplace()
	} else if p.path == "-" {
		return p.copyTo(os.Stdout)
	}
	device, err := os.OpenFile(p.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(p.copyTo(device), device.Close())
}

func (p *pending) discard() {
	if p.file != nil {
		_ = p.file.Cleanup()
	} else if p.overflow != nil {
		p.overflow.Close()
	}
}

// spoolBytes is the most that a spool holds in memory.
const spoolBytes = 1 << 20

// spool holds text until it is known to be whole.
type spool struct {
	text     []byte
	overflow *os.File // has no name, so it goes with the process
}

func (s *spool) Write(text []byte) (n int, err error) {
	if s.overflow == nil && len(s.text)+len(text) <= spoolBytes {
		s.text = append(s.text, text...)
		return len(text), nil
	}
	if s.overflow == nil {
		if s.overflow, err = os.CreateTemp("", "rewrite-"); err != nil {
			return 0, err
		}
		_ = os.Remove(s.overflow.Name())
	}
	return s.overflow.Write(text)
}

func (s *spool) copyTo(dst *os.File) error {
	if _, err := dst.Write(s.text); err != nil || s.overflow == nil {
		return err
	}
	if _, err := s.overflow.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(dst, s.overflow)
	return err
}
