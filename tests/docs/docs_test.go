// Package docs_test holds the README and the pages under docs to the product.
//
// A fenced block with "file=NAME" or "append=NAME" after its language is saved,
// and any other "rules" block must pass rewrite test. In the README, the
// tutorial and builds.md the commands of "sh" and "console" blocks run, in order. A console
// block also gives their output, in which "..." stands for any lines.
package docs_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

const root = "../.."

func TestMain(m *testing.M) { tool.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func pages(t *testing.T) []string {
	names := []string{"README.md"}
	check(t, fs.WalkDir(os.DirFS(root), "docs", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".md") {
			names = append(names, name)
		}
		return err
	}))
	return names
}

var (
	fence      = regexp.MustCompile("(?ms)^```(\\w*)(?: (file|append)=(\\S+))?\n(.*?)^```$")
	targetName = regexp.MustCompile(`^name: (\w+)\ntriples:`)
	workflow   = regexp.MustCompile(`(?m)^ *- run: (.*)$`)
	runLine    = regexp.MustCompile(`(?m)^# RUN: (.*)$`)
	installs   = regexp.MustCompile(`^(go test|go install|git clone|cd rewrite)\b`)
)

func TestExamples(t *testing.T) {
	for _, page := range pages(t) {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			dir, runs := t.TempDir(), page == "README.md" || page == "docs/tutorial.md" || page == "docs/builds.md"
			if page == "docs/builds.md" {
				tool.Need(t, "clang-22", "llvm-config-22", "ld.lld-22", "clang-offload-bundler-22", "cmake", "make")
			} else if page == "README.md" {
				for _, folder := range []string{"rules", "examples"} {
					check(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(root, folder))))
				}
			}
			for k, block := range fence.FindAllStringSubmatch(read(t, filepath.Join(root, page)), -1) {
				language, mode, name, text := block[1], block[2], block[3], block[4]
				switch described := targetName.FindStringSubmatch(text); {
				case mode != "":
					save(t, dir, mode, name, text)
				case described != nil:
					save(t, dir, "file", described[1]+".yaml", text)
				case language == "rules":
					name = fmt.Sprintf("block%d.rules", k+1)
					save(t, dir, "file", name, text)
					testRules(t, filepath.Join(dir, name), text)
				case runs && language == "sh":
					for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
						run(t, dir, line, "...\n")
					}
				case runs && language == "console":
					for _, step := range strings.Split("\n"+strings.TrimSuffix(text, "\n"), "\n$ ")[1:] {
						command, output, _ := strings.Cut(step+"\n", "\n")
						run(t, dir, command, output)
					}
				}
			}
		})
	}
}

// testRules loads the shipped rules beside a block only if it speaks of them or extends a phase.
func testRules(t *testing.T, path, text string) {
	_, _, err := tool.Try("", tool.Rewrite, "check", path)
	args := []string{"test", path}
	if err != nil && (strings.Contains(text, "builtin") || strings.Contains(text, "\nphase ")) {
		args = append(args, "builtin")
	}
	if stdout, _, err := tool.Try("", tool.Rewrite, args...); err != nil {
		t.Errorf("%v%s", err, stdout)
	}
}

// save writes a block, and runs the commands that it holds as a workflow or a lit test.
func save(t *testing.T, dir, mode, name, text string) {
	path := filepath.Join(dir, name)
	if mode == "append" {
		text = read(t, path) + text
	}
	check(t, os.WriteFile(path, []byte(text), 0o666))
	for _, step := range workflow.FindAllStringSubmatch(text, -1) {
		run(t, dir, step[1], "...\n")
	}
	for _, line := range runLine.FindAllStringSubmatch(text, -1) {
		run(t, dir, strings.NewReplacer("%s", name, "%S", ".").Replace(line[1]), "")
	}
}

// run runs a command, which must succeed unless it ends in "# exits with 1".
func run(t *testing.T, dir, command, output string) {
	if command = strings.TrimSpace(command); command == "" || installs.MatchString(command) {
		return
	}
	t.Run(command[:min(len(command), 40)], func(t *testing.T) {
		tool.Need(t, "sh")
		for word, program := range map[string]string{"FileCheck-22": "FileCheck-22", "llc": "llc-22", " compile ": "llc-22"} {
			if strings.Contains(command, word) {
				tool.Need(t, program)
			}
		}
		shell := exec.Command("sh", "-c", strings.ReplaceAll(command, "go run ./cmd/rewrite", "rewrite"))
		shell.Dir, shell.Env = dir, append(os.Environ(), "PATH="+filepath.Dir(tool.Rewrite)+":"+os.Getenv("PATH"), "GITHUB_STEP_SUMMARY=summary.md")
		got, err := shell.CombinedOutput()
		exit, failed := errors.AsType[*exec.ExitError](err)
		if finds := strings.HasSuffix(command, "# exits with 1"); finds != (err != nil) || finds && (!failed || exit.ExitCode() != 1) {
			t.Fatalf("%s: %v\n%s", command, err, got)
		}
		pattern := strings.ReplaceAll(regexp.QuoteMeta(output), `\.\.\.`+"\n", `(?s:.*)`)
		if !regexp.MustCompile(`^` + pattern + `$`).Match(got) {
			t.Errorf("%s prints\n%s\nbut the page says\n%s", command, got, output)
		}
	})
}

// The commands that have no page of their own have each flag in the reference.
func TestEveryFlagIsDocumented(t *testing.T) {
	reference := read(t, filepath.Join(root, "docs/commands.md"))
	for _, command := range []string{"", "check", "cover", "explain", "opcode", "rules", "test"} {
		help := tool.Run(t, "", tool.Rewrite, strings.Fields(command+" -help")...)
		for _, flag := range regexp.MustCompile(`(?m)^  (-[\w-]+)`).FindAllStringSubmatch(help, -1) {
			if !regexp.MustCompile("[` ]" + flag[1] + "[` =]").MatchString(reference) {
				t.Errorf("docs/commands.md lacks %s of rewrite %s", flag[1], command)
			}
		}
	}
}

func TestArchitectureListsEveryPackage(t *testing.T) {
	const module = "github.com/rewrite/rewrite/"
	page := read(t, filepath.Join(root, "docs/architecture.md"))
	for path := range strings.FieldsSeq(tool.Run(t, "", "go", "list", module+"...")) {
		if name := strings.TrimPrefix(path, module); !strings.HasPrefix(name, "tests/") && !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/architecture.md lacks %s", name)
		}
	}
}
