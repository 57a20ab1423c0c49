// Package plugin builds the LLVM plug-in, and speaks to it.
//
// The plug-in's C++ is in src, and the binary carries it. Build compiles it
// into the user's cache. A Door lets the plug-ins of a compiler's processes
// connect, a Channel carries the messages of one module, and Edits says how a
// function that rules have changed differs from the one that LLVM sent.
// Nothing here decides what is rewritten, or where.
package plugin

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// LLVM is the major version whose MIR and opcodes the targets describe.
const LLVM = "22"

//go:embed src
var sources embed.FS

// Source identifies the plug-in's C++, and with that the messages that it understands.
var Source = sync.OnceValue(func() string {
	var texts []string
	names, _ := fs.Glob(sources, "src/*")
	for _, name := range names {
		text, _ := sources.ReadFile(name)
		texts = append(texts, string(text))
	}
	return digest(texts...)
})

// UnbuildableError says that the plug-in cannot be built here, and what to do about it.
type UnbuildableError struct{ Why, Remedy string }

func (e *UnbuildableError) Error() string {
	return fmt.Sprintf("cannot build the LLVM plug-in: %s; %s", e.Why, e.Remedy)
}

func lacksLLVM(format string, values ...any) error {
	return &UnbuildableError{fmt.Sprintf(format, values...),
		"install LLVM " + LLVM + "'s development package (llvm-" + LLVM + "-dev on Debian and Ubuntu), or name its llvm-config with -llvm-config"}
}

// Build returns the path of the plug-in, which it builds unless the cache has
// it. With no llvmConfig it looks for the usual names. $CXX names the compiler.
// Any number of processes may call it at once.
func Build(ctx context.Context, llvmConfig string) (string, error) {
	return build(ctx, llvmConfig, "plugin", ".so")
}

// BuildAssembler is Build for the program that runs LLVM's assembler and disassembler.
func BuildAssembler(ctx context.Context, llvmConfig string) (string, error) {
	return build(ctx, llvmConfig, "assembler", "")
}

// build compiles src/NAME.cpp into a library or, with no extension, into a program.
func build(ctx context.Context, llvmConfig, name, extension string) (string, error) {
	config, err := exec.LookPath(cmp.Or(llvmConfig, "llvm-config-"+LLVM))
	if err != nil && llvmConfig != "" {
		return "", fmt.Errorf("cannot run %s as llvm-config: %w", llvmConfig, err)
	} else if err != nil {
		if config, err = exec.LookPath("llvm-config"); err != nil {
			return "", lacksLLVM("neither llvm-config-%s nor llvm-config is on PATH", LLVM)
		}
	}
	return cached(name+"-"+digest(Source(), identity(config))+extension, func(path string) error {
		return compile(ctx, config, name+".cpp", path, extension != "")
	})
}

func compile(ctx context.Context, config, source, path string, isLibrary bool) error {
	ask := func(flags ...string) []string {
		out, _ := exec.CommandContext(ctx, config, flags...).Output()
		return strings.Fields(string(out))
	}
	if version := strings.Join(ask("--version"), " "); !strings.HasPrefix(version, LLVM+".") {
		return lacksLLVM("%s reports the version %q, not %s", config, version, LLVM)
	}
	headers := strings.Join(ask("--includedir"), " ")
	if _, err := os.Stat(filepath.Join(headers, "llvm/Plugins/PassPlugin.h")); err != nil {
		return lacksLLVM("LLVM's headers are not in %s", headers)
	}
	compiler, err := findCompiler()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "rewrite-plugin-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, sources); err != nil {
		return err
	}
	args := append(ask("--cxxflags"), "-w", "-O2", "-fPIC", "-fvisibility=hidden", `-DREWRITE_SOURCE="`+Source()+`"`,
		filepath.Join(dir, "src", source), "-o", path)
	if isLibrary {
		args = append(args, "-shared")
	}
	if shared := slices.Contains(ask("--shared-mode"), "shared"); !isLibrary && shared {
		args = append(append(args, ask("--ldflags", "--libs")...), "-Wl,-rpath,"+strings.Join(ask("--libdir"), " "))
	} else if !isLibrary {
		args = append(args, ask("--ldflags", "--libs", "--system-libs")...)
	} else if shared { // otherwise the compiler that loads it has LLVM's symbols
		args = append(args, ask("--ldflags", "--libs")...)
	} else if runtime.GOOS == "darwin" {
		args = append(args, "-undefined", "dynamic_lookup")
	}
	command := exec.CommandContext(ctx, compiler[0], append(compiler[1:], args...)...)
	command.Env = append(os.Environ(), buildingVariable+"=1")
	if out, err := command.CombinedOutput(); err != nil {
		return &UnbuildableError{fmt.Sprintf("%s: %v\n%.2000s\n", compiler[0], err, out), "install g++, or name another C++17 compiler with CXX"}
	}
	return nil
}

const buildingVariable = "REWRITE_BUILDS_PLUGIN"

// Building reports whether this process is part of the plug-in's own build,
// as it is where CXX is "rewrite cc -- clang++". It must then apply no rules.
func Building() bool { return os.Getenv(buildingVariable) != "" }

// findCompiler prefers the system's compiler to $CXX where that is set for another machine's code.
func findCompiler() ([]string, error) {
	for _, name := range []string{os.Getenv("CXX"), "c++", "g++", "clang++-" + LLVM, "clang++"} {
		words := strings.Fields(name)
		if len(words) == 0 || strings.Contains(name, "-target") {
			continue
		}
		if _, err := exec.LookPath(words[0]); err == nil {
			return words, nil
		}
	}
	return nil, &UnbuildableError{"there is no C++ compiler", "install g++, or name a C++17 compiler with CXX"}
}

// Beside returns a path of the plug-in at which it finds the program engine, and
// runs that as `engine engine FLAGS...` when no launcher has given it a Door.
func Beside(plugin, engine string) (string, error) {
	dir, err := cached("for-"+digest(plugin, engine), func(dir string) error {
		if err := os.Mkdir(dir, 0o777); err != nil {
			return err
		}
		if err := os.Symlink(engine, filepath.Join(dir, "rewrite")); err != nil {
			return err
		}
		return os.Symlink(plugin, filepath.Join(dir, "rewrite.so"))
	})
	return filepath.Join(dir, "rewrite.so"), err
}
