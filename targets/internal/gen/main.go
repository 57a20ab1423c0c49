// Command gen writes each target's tables.tsv from LLVM 22's libraries and the
// target.yaml beside it. Run it in the folder targets, as go generate does. Its
// arguments, if any, name the targets to write. It needs g++ and Debian's llvm-22-dev.
package main

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed dumper
var dumperSources embed.FS

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if a table is stale")
	dumper := flag.String("dumper", "", "use this build of the folder dumper")
	flag.Parse()
	if err := run(*dumper, *check); err != nil {
		log.Fatal(err)
	}
}

func run(dumper string, check bool) error {
	sources, err := filepath.Glob("*/target.yaml")
	if err != nil || len(sources) == 0 {
		return fmt.Errorf("no */target.yaml here; run gen in the folder targets")
	}
	if dumper == "" {
		scratch, err := os.MkdirTemp("", "rewrite-tables")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		if dumper, err = buildDumper(scratch); err != nil {
			return err
		}
	}
	for _, source := range sources {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), filepath.Dir(source)) {
			continue
		}
		texts, err := generate(dumper, source)
		if err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
		for name, text := range texts {
			file := filepath.Join(filepath.Dir(source), name)
			if !check {
				err = os.WriteFile(file, text, 0o644)
			} else if old, _ := os.ReadFile(file); !bytes.Equal(old, text) {
				err = fmt.Errorf("%s is stale; run go generate ./targets", file)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func output(program string, arguments ...string) ([]byte, error) {
	command := exec.Command(program, arguments...)
	command.Stderr = os.Stderr
	text, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	return text, nil
}

// ask runs the dumper and decodes its answer.
func ask[T any](dumper string, answer *T, arguments ...string) error {
	text, err := output(dumper, arguments...)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, answer)
}

// buildDumper links statically, because libLLVM.so hides the targets' functions.
func buildDumper(folder string) (string, error) {
	if err := os.CopyFS(folder, dumperSources); err != nil {
		return "", err
	}
	sources, err := filepath.Glob(filepath.Join(folder, "dumper", "*.cpp"))
	if err != nil {
		return "", err
	}
	dumper := filepath.Join(folder, "dump")
	flags, err := output("llvm-config-22", "--cxxflags", "--ldflags", "--link-static", "--libs",
		"amdgpucodegen", "amdgpuasmparser", "spirvcodegen", "aarch64codegen", "x86codegen", "riscvcodegen",
		"aarch64asmparser", "x86asmparser", "riscvasmparser", "aarch64disassembler")
	if err != nil {
		return "", err
	}
	arguments := slices.Concat(sources, []string{"-o", dumper}, strings.Fields(string(flags)))
	_, err = output("g++", append(arguments, "-lz", "-l:libzstd.so.1")...)
	return dumper, err
}

// generate returns a target's tables, by the names of their files.
func generate(dumper, source string) (map[string][]byte, error) {
	g := &generator{}
	if err := g.facts.read(source); err != nil {
		return nil, err
	}
	err := ask(dumper, &g.llvm, g.facts.Dump)
	if err != nil {
		return nil, err
	}
	if g.facts.Assembler.Source != "" {
		if g.assembler, err = readAssemblerTables(dumper, g.facts.Assembler, len(g.llvm.Opcodes)); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(g.linkPseudos(), g.learnPredicates(dumper), g.probeImmediates(dumper)); err != nil {
		return nil, err
	}
	shared := filepath.Dir(source) == "generic"
	if !shared {
		g.addRegisters()
		g.addCPUs()
		if err := g.addConventions(dumper); err != nil {
			return nil, err
		}
	}
	if err := g.addOpcodes(shared); err != nil {
		return nil, err
	}
	texts := map[string][]byte{"tables.tsv": []byte(g.out.Table())}
	if g.facts.Families != nil {
		texts["encodings.tsv"], err = g.encodings()
	}
	return texts, err
}
