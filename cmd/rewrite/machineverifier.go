package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/rewriter/compile"
)

// machineVerifier is -verify-machineinstrs.
type machineVerifier struct {
	wanted bool
	llc    string
}

func (v *machineVerifier) addFlags(flags *flag.FlagSet) {
	flags.BoolVar(&v.wanted, "verify-machineinstrs", false, "have llc check the result, and exit with 1 if it refuses it")
	flags.StringVar(&v.llc, "llc", "", "the `PATH` of llc 22 for -verify-machineinstrs (default: llc-22, then llc)")
}

// check gives llc the result for a file. Having no llc is only a warning, unless -llc named one.
func (v *machineVerifier) check(name, text string, options rewriter.Options, report *rewriter.Report) error {
	options.Triple = cmp.Or(options.Triple, report.Triple)
	switch err := compile.Verify(context.Background(), text, compile.Options{Options: options, LLC: v.llc}); {
	case errors.Is(err, compile.ErrRefused):
		fmt.Fprintf(os.Stderr, "%s:%s\n", printable(name), indented(err.Error()))
		return errFindings
	case err != nil && v.llc == "":
		fmt.Fprintf(os.Stderr, "rewrite: warning: -verify-machineinstrs did not check %s: %v\n", printable(name), err)
		return nil
	default:
		return err
	}
}
