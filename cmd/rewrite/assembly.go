package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
	"github.com/rewrite/rewrite/internal/assembly"
	"github.com/rewrite/rewrite/internal/codeobject"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/rewriter"
)

// The languages of the main job's input.
const (
	machineIR  = "mir"
	assembler  = "assembler"
	objectCode = "object"
)

// machineCode is the part of the main job that takes assembly and code objects.
type machineCode struct {
	language   string // of -x
	inline     bool
	llvmConfig *string
	checker    assembly.Checker
	tools      mc.Tools
	unchecked  []string // the kinds of wait that the files so far may need
	midLine    bool     // the output so far ends without a newline, so the next file must not join its last line
}

func (m *machineCode) addFlags(flags *flag.FlagSet) {
	m.llvmConfig = llvmConfigFlag(flags)
	flags.BoolVar(&m.inline, "inline-asm", false, "in MIR for AMDGPU, let the rules see the instructions inside inline assembly")
	flags.Func("x", "the input's `language`, mir or assembler (default: as its name or its start shows)", func(language string) error {
		if m.language = language; language != machineIR && language != assembler {
			return errors.New("only mir and assembler are read; rewrite compile takes LLVM IR")
		}
		return nil
	})
	flags.Func("I", "look in `DIR` for the files that assembly includes; may be repeated", func(folder string) error {
		m.checker.Folders = append(m.checker.Folders, folder)
		return nil
	})
	m.checker.Symbols = map[string]int64{}
	flags.Func("defsym", "define a symbol for assembly, as `NAME=NUMBER`; may be repeated", func(text string) (err error) {
		name, value, _ := strings.Cut(text, "=")
		if m.checker.Symbols[name], err = strconv.ParseInt(value, 0, 64); err != nil || name == "" {
			return errors.New("write NAME=NUMBER")
		}
		return nil
	})
}

// languageOf goes by -x, the file's start and its name.
func (m *machineCode) languageOf(name string, src *bufio.Reader) string {
	_, _ = src.Peek(codeobject.HeadSize)
	head, _ := src.Peek(src.Buffered())
	switch extension := strings.ToLower(filepath.Ext(name)); {
	case m.language == machineIR:
		return machineIR
	case codeobject.CanHold(head):
		return objectCode
	case m.language == assembler, slices.Contains([]string{".s", ".asm", ".amdgcn"}, extension):
		return assembler
	case extension != ".mir" && startsAsAssembly(string(head)):
		return assembler
	}
	return machineIR
}

// startsAsAssembly reports whether the first line that is no comment is a directive, a label or a GPU's instruction.
func startsAsAssembly(head string) bool {
	for line := range strings.Lines(strings.TrimPrefix(head, "\ufeff")) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "---") {
			return false
		} else if line != "" && !strings.ContainsAny(line[:1], "#;/*") {
			return regexp.MustCompile(`^(\.[a-zA-Z]|[\w.$]+:\s*($|;|//|[sv]_\w+ .*,)|[sv]_\w+(\s|$))`).MatchString(line)
		}
	}
	return false
}

// machineCodeFile is apply.file for assembly or an object.
func (a *apply) machineCodeFile(outputs *output.Set, path, name, language string, src io.Reader) error {
	if a.options.Verifier != nil || a.llc.wanted || a.options.StripComments {
		return fmt.Errorf("%s: -verify, -verify-machineinstrs and -strip-comments are only for MIR", name)
	} else if language == objectCode && !a.check {
		return fmt.Errorf("%s: this is an object file, which can only be checked; give -check, or repair its assembly", name)
	}
	go a.load()
	contents, err := io.ReadAll(src)
	if err != nil {
		return err
	}
	checker := a.code.checker
	checker.Tools, checker.Rules, checker.Options = &a.code.tools, a.load, a.options
	checker.Options.OnFiring = nil
	if a.trace {
		checker.Options.OnFiring = a.log.Firing
	}
	var result *assembly.Result
	var repaired string
	switch {
	case language == objectCode:
		result, err = checker.CheckObjects(name, contents)
	case a.check:
		result, err = checker.CheckText(name, string(contents))
	default:
		repaired, result, err = checker.RepairText(name, string(contents))
	}
	if rejection, ok := errors.AsType[mc.Rejection](err); ok {
		printLines(rejection.Error())
		return exitStatus(exitError)
	} else if refusal, ok := errors.AsType[assembly.Refusal](err); ok {
		printError(refusal)
		return errFindings
	} else if err != nil {
		return err
	}
	if a.rules, err = a.load(); err != nil {
		return err
	}
	a.record(result)
	if a.check || a.inPlace && repaired == string(contents) {
		return nil
	} else if !a.inPlace {
		path = a.output
	}
	dst, err := outputs.Open(path)
	if err != nil {
		return err
	}
	if !a.inPlace && !a.diff && repaired != "" {
		if a.code.midLine {
			repaired = "\n" + repaired
		}
		a.code.midLine = !strings.HasSuffix(repaired, "\n")
	}
	return a.write(dst, name, string(contents), repaired)
}

// record keeps a file's findings for -check. Otherwise it warns of those that no repair settles.
func (a *apply) record(result *assembly.Result) {
	a.report.Add(result.Report)
	a.code.unchecked = append(a.code.unchecked, result.Unchecked...)
	for _, note := range result.Notes {
		printLines(note)
	}
	for _, f := range result.Findings {
		if a.check {
			a.findings = append(a.findings, f)
		} else if f.IsDoubt {
			printWarning(f.Place.Error(f.Message))
		}
	}
}

// noteUnchecked says once for all files what a clean -check does not show.
func (m *machineCode) noteUnchecked() {
	if kinds := slices.Compact(slices.Sorted(slices.Values(m.unchecked))); len(kinds) > 0 {
		printLines("rewrite: note: not checked: " + strings.Join(kinds, "; "))
	}
}

func printLines(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		fmt.Fprintln(os.Stderr, printable(line))
	}
}

func findingOf(f rewriter.Firing, reason string) assembly.Finding {
	return assembly.Finding{Place: assembly.Place{File: f.File, Line: f.Line, Column: 1}, Rule: f.Rule, Message: reason}
}
