package dsl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// File is a rule file.
type File struct {
	Path string
	Text string
	// Embedded marks a shipped file. It is checked only as far as a run needs,
	// and sees no names but those of other shipped files.
	Embedded bool
	Target   *targets.Target // set by Load
}

// Pos is a byte offset in a file.
type Pos struct {
	File   *File
	Offset int
}

// Line returns p's line, from 1.
func (p Pos) Line() int { return 1 + strings.Count(p.File.Text[:p.Offset], "\n") }

func (p Pos) lineStart() int { return strings.LastIndexByte(p.File.Text[:p.Offset], '\n') + 1 }

func (p Pos) String() string { return fmt.Sprintf("%s:%d", p.File.Path, p.Line()) }

// Error returns a diagnostic at p.
func (p Pos) Error(message string) *mir.Error {
	start := p.lineStart()
	line, _, _ := strings.Cut(p.File.Text[start:], "\n")
	return &mir.Error{File: p.File.Path, Line: p.Line(), Column: p.Offset - start + 1, Message: message, Source: strings.TrimSuffix(line, "\r")}
}

// Doc returns the comment directly above p's line, without its slashes.
func (p Pos) Doc() string {
	var lines []string
	for at := p.lineStart(); at > 0; {
		start := Pos{p.File, at - 1}.lineStart()
		text, ok := strings.CutPrefix(strings.TrimSpace(p.File.Text[start:at]), "//")
		if !ok {
			break
		}
		lines, at = append(lines, strings.TrimPrefix(text, " ")), start
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

// Errors are the faults of a set of files, in the order of the text.
type Errors []*mir.Error

func (e Errors) Error() string {
	lines := make([]string, len(e))
	for k, err := range e {
		lines[k] = err.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the single errors.
func (e Errors) Unwrap() []error {
	errs := make([]error, len(e))
	for k, err := range e {
		errs[k] = err
	}
	return errs
}
