package output

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, s *Set, path, text string) {
	t.Helper()
	w, err := s.Open(path)
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFileIsWholeUntilCommitAndKeepsItsModeAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, err := range []error{os.WriteFile("old", []byte("old"), 0o640), os.Symlink("old", "link"), os.Symlink("new", "dangling")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	holds := func(path, want string) {
		t.Helper()
		if have, _ := os.ReadFile(path); string(have) != want {
			t.Errorf("%s holds %q, not %q", path, have, want)
		}
	}
	failed, s := Set{}, Set{Disposable: true}
	write(t, &failed, "link", "lost")
	holds("old", "old") // as a kill would leave it
	failed.Discard()
	holds("old", "old")

	write(t, &s, "link", "one ")
	write(t, &s, "link", "two")
	write(t, &s, "dangling", "three")
	write(t, &s, os.DevNull, "four")
	if err := s.Commit(); err != nil {
		t.Fatal(err)
	}
	s.Discard()
	holds("old", "one two")
	holds("new", "three")
	if info, _ := os.Stat("old"); info.Mode().Perm() != 0o640 {
		t.Errorf("the mode is %v", info.Mode())
	}
	if names, _ := filepath.Glob("*"); len(names) != 4 {
		t.Errorf("the folder has %q", names)
	}
}

func TestALargeFileEndsWhereItsTextDoes(t *testing.T) {
	path, piece := filepath.Join(t.TempDir(), "out"), strings.Repeat("x", spoolBytes/3)
	var s Set
	for range 7 {
		write(t, &s, path, piece)
	}
	if err := s.Commit(); err != nil {
		t.Fatal(err)
	}
	if have, _ := os.ReadFile(path); string(have) != strings.Repeat(piece, 7) {
		t.Errorf("it has %d bytes, not %d", len(have), 7*len(piece))
	}
}
