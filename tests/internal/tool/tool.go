// Package tool runs programs for the end-to-end tests: the rewrite command, built from this
// checkout, and LLVM's tools where they are installed.
package tool

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Rewrite is the path of the command while Main runs.
var Rewrite string

// Main builds the command, runs a package's tests and removes the command. Call it from TestMain.
func Main(m *testing.M) {
	folder, err := os.MkdirTemp("", "rewrite")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	Rewrite = filepath.Join(folder, "rewrite")
	if _, _, err := Try("", "go", "build", "-o", Rewrite, "github.com/rewrite/rewrite/cmd/rewrite"); err != nil {
		panic(err)
	}
	m.Run()
}

// Need skips the test unless all the programs are installed. In CI it fails the test instead.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
			t.Fatalf("%s is not installed", program)
		} else if err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
}

// Try gives input to a program and returns its standard output and standard error. The error of a
// program that fails holds its command line and the start of its standard error.
func Try(input, program string, args ...string) (stdout, stderr string, err error) {
	var out, diagnostics bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &diagnostics
	cmd.Env = append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	if err = cmd.Run(); err != nil {
		err = fmt.Errorf("%s: %w\n%.2000s", cmd, err, &diagnostics)
	}
	return out.String(), diagnostics.String(), err
}

// Run returns the standard output of a program that must succeed.
func Run(t testing.TB, input, program string, args ...string) string {
	t.Helper()
	stdout, _, err := Try(input, program, args...)
	if err != nil {
		t.Fatal(err)
	}
	return stdout
}
