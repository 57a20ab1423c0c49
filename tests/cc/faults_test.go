package cc

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

// Each process of the compilation holds its standard error, so that ends only when none is left.
// The rule says so much that the engine is still at work, waiting for the test to read, when the kill comes.
func TestAKillLeavesNothingBehind(t *testing.T) {
	tool.Need(t, "clang-22", "llvm-config-22", "pgrep")
	rules := write(t, "talk.rules", "target generic\nrule talk {\n match i: _\n warn \"{i.line} "+strings.Repeat("and on ", 500)+"\"\n}\n")
	plugin := strings.TrimSpace(tool.Run(t, "", tool.Rewrite, "plugin"))
	t.Setenv("REWRITE_FLAGS", "-rules "+rules)
	for name, start := range map[string][]string{
		"launcher": {tool.Rewrite, "cc", "-rules", rules, "--", "clang-22"},
		"alone":    {"clang-22", "-fpass-plugin=" + plugin},
	} {
		for _, victim := range []string{"parent", "child"} {
			t.Run(name+"/"+victim, func(t *testing.T) {
				object := filepath.Join(t.TempDir(), "out.o")
				command := exec.Command(start[0], append(start[1:], "-O1", "-c", unwind, "-o", object)...)
				pipe, err := command.StderrPipe()
				if err != nil || command.Start() != nil {
					t.Fatal("it does not start", err)
				}
				messages := bufio.NewReader(pipe)
				if first, _ := messages.ReadString('\n'); !strings.Contains(first, "warning") {
					t.Fatalf("it starts with %q", first)
				}
				pid := command.Process.Pid
				if victim == "child" {
					pid, _ = strconv.Atoi(strings.TrimSpace(tool.Run(t, "", "pgrep", "-P", strconv.Itoa(pid))))
				}
				if pid <= 0 || syscall.Kill(pid, syscall.SIGKILL) != nil {
					t.Fatal("there is nothing to kill")
				}
				rest, _ := io.ReadAll(messages)
				if command.Wait() == nil {
					t.Error("the compilation succeeded")
				}
				if _, err := os.Stat(object); err == nil {
					t.Error("it left an object file")
				}
				if name == "alone" && victim == "child" && !strings.Contains(string(rest), "the rule engine has ended unexpectedly") {
					t.Error("the compiler does not say that the engine has died")
				}
			})
		}
	}
}
