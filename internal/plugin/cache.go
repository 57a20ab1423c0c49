package plugin

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// cached returns the path of an entry of the user's cache. If that is missing, one
// process has create make it under another name, and the others wait.
func cached(name string, create func(path string) error) (string, error) {
	path, err := cachePath(name)
	if err != nil {
		return "", noCache(err)
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", noCache(err)
	}
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	if err != nil {
		return "", noCache(err)
	}
	defer unlock()
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	partial := path + ".partial"
	_ = os.RemoveAll(partial) // what a killed process left
	defer os.RemoveAll(partial)
	if err := create(partial); err != nil {
		return "", err
	}
	return path, os.Rename(partial, path)
}

func cachePath(name string) (string, error) {
	root, err := os.UserCacheDir()
	return filepath.Join(root, "rewrite", name), err
}

func noCache(err error) error {
	return &UnbuildableError{Why: "the cache cannot be written: " + err.Error(), Remedy: "name a writable directory with XDG_CACHE_HOME"}
}

func digest(texts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(texts, "\x00"))))
}

// identity changes when a program is replaced.
func identity(path string) string {
	real, _ := filepath.EvalSymlinks(path)
	real, _ = filepath.Abs(real)
	if info, err := os.Stat(real); err == nil {
		return fmt.Sprint(filepath.Base(path), real, info.Size(), info.ModTime().UnixNano())
	}
	return path
}

// Version returns what a program prints for --version. Starting one of LLVM's
// takes as long as a small compilation, so an answer that names the right LLVM is kept.
func Version(ctx context.Context, program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	name := "version-" + digest(identity(path))
	if entry, err := cachePath(name); err == nil {
		if text, err := os.ReadFile(entry); err == nil {
			return string(text), nil
		}
	}
	text, err := exec.CommandContext(ctx, path, "--version").Output()
	if err != nil {
		return "", fmt.Errorf("%s --version: %w", path, err)
	}
	if strings.Contains(string(text), " "+LLVM+".") {
		_, _ = cached(name, func(entry string) error { return os.WriteFile(entry, text, 0o666) })
	}
	return string(text), nil
}
