package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/rewrite/rewrite/rewriter"
)

// printError prints an error, or each of several, with its line and a caret where it has a position.
func printError(err error) {
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		for _, one := range several.Unwrap() {
			printError(one)
		}
	} else if positioned, ok := errors.AsType[*rewriter.Error](err); ok {
		printAt("error", positioned)
	} else {
		fmt.Fprintln(os.Stderr, "rewrite: error:", err)
	}
}

func printWarning(warning *rewriter.Error) { printAt("warning", warning) }

// shownBytes bounds what is shown of a line on each side of the caret.
const shownBytes = 200

func printAt(severity string, e *rewriter.Error) {
	fmt.Fprintf(os.Stderr, "%s:%d:%d: %s: %s\n", e.File, e.Line, e.Column, severity, e.Message)
	if e.Source == "" {
		return
	}
	at := min(max(0, e.Column-1), len(e.Source))
	before, after := printable(e.Source[max(0, at-shownBytes):at]), printable(e.Source[at:min(len(e.Source), at+shownBytes)])
	indent := strings.Map(func(c rune) rune {
		if c == '\t' {
			return c
		}
		return ' '
	}, before)
	fmt.Fprintf(os.Stderr, "%s%s\n%s^\n", before, after, indent)
}

// printable keeps a file's control characters from acting on the terminal.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if c < ' ' && c != '\t' || c == 0x7f {
			return '\uFFFD'
		}
		return c
	}, text)
}
