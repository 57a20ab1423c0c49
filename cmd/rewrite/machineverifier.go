package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/rewrite/rewrite/rewriter"
)

// verifyWithLLC has llc's verifier check the MIR that came from a file.
func verifyWithLLC(name, text string, options rewriter.Options, report *rewriter.Report) error {
	llc, err := exec.LookPath("llc-22")
	if err != nil {
		if llc, err = exec.LookPath("llc"); err != nil {
			fmt.Fprintf(os.Stderr, "rewrite: warning: -verify-machineinstrs did not check %s: neither llc-22 nor llc is on PATH\n", printable(name))
			return nil
		}
	}
	command := exec.Command(llc, "-x", "mir", "-run-pass=none", "-verify-machineinstrs", "-o", os.DevNull,
		"-mtriple="+cmp.Or(options.Triple, report.Triple), "-mcpu="+options.CPU, "-mattr="+options.Features)
	command.Stdin, command.Env = strings.NewReader(text), append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	messages, err := command.CombinedOutput()
	if _, refused := errors.AsType[*exec.ExitError](err); !refused {
		return err
	}
	complaint, _, _ := strings.Cut(string(messages), "PLEASE submit")
	complaint = complaint[max(0, strings.Index(complaint, "*** Bad machine code")):]
	fmt.Fprintf(os.Stderr, "%s: llc refuses the result:%s\n", printable(name), indented(strings.TrimSpace(complaint)))
	return errFindings
}
