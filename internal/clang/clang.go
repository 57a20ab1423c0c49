// Package clang gives a clang command line the flags that load the plug-in wherever
// code is generated: in the compiler, in a GPU's linker, and in the linker under LTO.
//
// It refuses a command that would generate code without the plug-in.
package clang

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/plugin"
)

// Command is a compiler and its arguments.
type Command struct {
	line  []string
	words []string // the arguments for the driver itself, and those of its response files
}

// Parse returns the command of a line, which must not be empty.
func Parse(line []string) *Command {
	c := &Command{line: line}
	c.read(line[1:], 0)
	return c
}

const maxResponseDepth = 8

// read only looks for flags, which need no quotes. What it cannot read, the compiler reports.
func (c *Command) read(args []string, depth int) {
	for k, arg := range args {
		if k > 0 && passesOn.MatchString(args[k-1]) {
			continue
		} else if name, ok := strings.CutPrefix(arg, "@"); ok && depth < maxResponseDepth && isRegular(name) {
			text, _ := os.ReadFile(name)
			c.read(strings.Fields(string(text)), depth+1)
		} else {
			c.words = append(c.words, strings.Trim(arg, `"'`))
		}
	}
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// passesOn matches the flags whose next word is for another tool, as is the -E of "-Xlinker -E".
var passesOn = regexp.MustCompile(`^(-X[a-z][\w-]*|-mllvm|-o|-M[FTQ])$`)

func (c *Command) has(flags ...string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool { return slices.Contains(flags, word) })
}

// MakesNoCode reports whether the command surely only preprocesses, checks or prints something.
func (c *Command) MakesNoCode() bool {
	prints := func(word string) bool {
		return strings.HasPrefix(strings.TrimLeft(word, "-"), "print-") && word[0] == '-'
	}
	return c.has("-E", "-M", "-MM", "-fsyntax-only", "--version", "--help", "-help", "-dumpversion", "-dumpmachine", "--analyze") ||
		slices.ContainsFunc(c.words, prints) || len(c.words) == 0 || slices.Equal(c.words, []string{"-v"})
}

var clangVersion = regexp.MustCompile(`clang version (\S+)`)

// Check refuses a compiler that is not the plug-in's clang.
func (c *Command) Check(ctx context.Context) error {
	text, err := plugin.Version(ctx, c.line[0])
	if err != nil {
		return fmt.Errorf("cannot run the compiler: %w", err)
	}
	switch version := clangVersion.FindStringSubmatch(text); {
	case version == nil:
		return fmt.Errorf("%s is not clang, and rules run only inside LLVM; install clang-%s and name it after --", c.line[0], plugin.LLVM)
	case !strings.HasPrefix(version[1], plugin.LLVM+"."):
		return fmt.Errorf("%s is clang %s, but the plug-in is for LLVM %s; install clang-%[3]s and name it after --", c.line[0], version[1], plugin.LLVM)
	}
	return nil
}

// Loading returns the command line that loads the plug-in at a path, and adds inputs to any dependency file.
func (c *Command) Loading(ctx context.Context, path string, inputs []string) ([]string, error) {
	added := []string{"-fpass-plugin=" + path, "-Xoffload-linker-amdgcn-amd-amdhsa", "--load-pass-plugin=" + path}
	for _, input := range inputs {
		added = append(added, "-Xclang", "-fdepfile-entry="+input)
	}
	if !c.has("-c", "-S") {
		flags, err := c.linkerFlags(ctx, path)
		if err != nil {
			return nil, err
		}
		for _, flag := range flags {
			added = append(added, "-Xlinker", flag)
		}
	}
	end := slices.Index(c.line, "--")
	if end < 0 {
		end = len(c.line)
	}
	return slices.Concat(c.line[:end], []string{"--start-no-unused-arguments"}, added, []string{"--end-no-unused-arguments"}, c.line[end:]), nil
}

var (
	jobLine       = regexp.MustCompile(`(?m)^ "((?:[^"\\]|\\.)*)" (.*)$`)
	wrappedLinker = regexp.MustCompile(`"--linker-path=((?:[^"\\]|\\.)*)"`)
	escape        = regexp.MustCompile(`\\(.)`)
)

// linkerFlags asks the driver which linker it would run, and returns what loads the plug-in there.
// A cache of ThinLTO's would not know that the rules have changed, so it is switched off.
func (c *Command) linkerFlags(ctx context.Context, path string) ([]string, error) {
	listing, _ := exec.CommandContext(ctx, c.line[0], append([]string{"-###"}, c.line[1:]...)...).CombinedOutput()
	jobs := jobLine.FindAllStringSubmatch(string(listing), -1)
	if len(jobs) == 0 || strings.HasPrefix(jobs[len(jobs)-1][2], `"-cc1`) {
		return nil, nil
	}
	linker, arguments := jobs[len(jobs)-1][1], jobs[len(jobs)-1][2]
	if wrapped := wrappedLinker.FindStringSubmatch(arguments); wrapped != nil {
		linker = wrapped[1]
	}
	version, _ := plugin.Version(ctx, escape.ReplaceAllString(linker, "$1"))
	isLTO := slices.ContainsFunc(c.words, func(word string) bool { return word == "-flto" || strings.HasPrefix(word, "-flto=") })
	switch {
	case strings.Contains(version, "LLD "+plugin.LLVM+"."):
		if strings.Contains(arguments, `"-platform_version"`) { // Mach-O
			return []string{"--load-pass-plugin=" + path}, nil
		} else if !strings.Contains(arguments, `"-out:`) && !strings.Contains(arguments, `"i386pe`) { // not Windows
			return []string{"--load-pass-plugin=" + path, "--thinlto-cache-dir="}, nil
		}
	case strings.Contains(arguments, "LLVMgold") && !strings.Contains(version, "LLD"):
		return []string{"-plugin-opt=cache-dir=", "-plugin", path}, nil
	}
	if isLTO && strings.Contains(arguments, "-o") && !strings.Contains(linker, "clang-offload-bundler") {
		return nil, fmt.Errorf("under LTO %s would generate the code, and it cannot load the plug-in; install lld-%s and link with -fuse-ld=lld-%[2]s", linker, plugin.LLVM)
	}
	return nil, nil
}
