package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/plugin"
)

// llc is the program with the flags that every run of it gets.
type llc struct {
	path  string
	flags []string
	serve func(*plugin.Channel) // if it loads the plug-in
}

// findLLC returns the path of an llc of the right version. With no name it looks for the usual ones.
func findLLC(ctx context.Context, name string) (string, error) {
	path, err := exec.LookPath(cmp.Or(name, "llc-"+plugin.LLVM))
	if err != nil && name != "" {
		return "", fmt.Errorf("cannot run %s as llc: %w", name, errors.Unwrap(err))
	} else if err != nil {
		if path, err = exec.LookPath("llc"); err != nil {
			return "", fmt.Errorf("neither llc-%s nor llc is on PATH; install LLVM %[1]s, or name its llc with -llc", plugin.LLVM)
		}
	}
	out, err := plugin.Version(ctx, path)
	if err != nil {
		return "", err
	}
	_, rest, found := strings.Cut(out, "LLVM version ")
	version, _, _ := strings.Cut(rest, "\n")
	if !found {
		return "", fmt.Errorf("%s is not llc: its --version names no LLVM version", path)
	} else if !strings.HasPrefix(version, plugin.LLVM+".") {
		return "", fmt.Errorf("%s is of LLVM %s, but rewrite reads the machine IR of LLVM %s; name that version's llc with -llc", path, strings.TrimSpace(version), plugin.LLVM)
	}
	return path, nil
}

// llcError is a run of llc that failed.
type llcError struct {
	command  []string
	cause    error
	messages string
}

func (e *llcError) Error() string {
	// A verifier's complaint follows a dump of the function, and a fatal error comes before one of llc's stack.
	messages, _, _ := strings.Cut(e.messages, "PLEASE submit a bug report")
	if at := strings.Index(messages, badCode); at >= 0 {
		messages = messages[at:]
	}
	return strings.TrimSpace(fmt.Sprintf("%s: %v\n%s", strings.Join(e.command, " "), e.cause, messages))
}

func (e *llcError) Unwrap() error { return e.cause }

const badCode = "*** Bad machine code"

// refusedFunction returns the function that llc's verifier stopped at, or "".
func refusedFunction(err error) string {
	failure, ok := errors.AsType[*llcError](err)
	if !ok {
		return ""
	}
	_, complaint, _ := strings.Cut(failure.messages, badCode)
	_, rest, _ := strings.Cut(complaint, "\n- function:")
	name, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(name)
}

// run returns llc's output and its messages.
func (l llc) run(ctx context.Context, input string, args ...string) (out, messages string, _ error) {
	stdout, err := os.CreateTemp("", "rewrite-") // to a pipe, llc would write a page at a time
	if err != nil {
		return "", "", err
	}
	defer stdout.Close()
	_ = os.Remove(stdout.Name())
	var stderr, text strings.Builder
	command := exec.CommandContext(ctx, l.path, slices.Concat(l.flags, args)...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), stdout, &stderr
	command.Env = append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	start := command.Run
	if l.serve != nil {
		start = func() error { return plugin.Run(command, l.serve) }
	}
	if err := start(); err != nil {
		return "", "", &llcError{command.Args, cmp.Or(ctx.Err(), err), stderr.String()}
	}
	size, err := stdout.Seek(0, io.SeekEnd)
	if err == nil {
		text.Grow(int(size))
		_, err = io.Copy(&text, io.NewSectionReader(stdout, 0, size))
	}
	return text.String(), stderr.String(), err
}

// passes lists the pipeline for a triple, in order.
func (l llc) passes(ctx context.Context, triple string) ([]string, error) {
	_, messages, err := l.run(ctx, fmt.Sprintf("target triple = %q\n", triple), "-debug-pass=Arguments", "-o", "-")
	if err != nil {
		return nil, err
	}
	_, rest, found := strings.Cut(messages, "Pass Arguments:")
	if !found {
		return nil, fmt.Errorf("%s does not list its passes for -debug-pass=Arguments", l.path)
	}
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Fields(strings.ReplaceAll(line, " -", " ")), nil
}

// hasPass reports whether llc has a pass of that name in any pipeline.
func (l llc) hasPass(ctx context.Context, triple, name string) bool {
	_, _, err := llc{path: l.path}.run(ctx, "", "-x", "mir", "-mtriple="+triple, "-run-pass="+name, "-o", "-")
	failure, failed := errors.AsType[*llcError](err)
	return !failed || !strings.Contains(failure.messages, "is not registered")
}

// source is the IR to compile.
type source struct {
	argument string // that names it to llc
	text     string
}

// readSource leaves a regular file for llc to open, so that its messages and the output have the file's name.
func readSource(name string, src io.Reader) (source, error) {
	if file, ok := src.(*os.File); ok && file.Name() == name {
		if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() {
			return source{argument: name}, nil
		}
	}
	text, err := io.ReadAll(src)
	return source{"-", string(text)}, err
}
