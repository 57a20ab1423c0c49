package hazards

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheckNamesEachHazardAndIsSilentOnceRepaired(t *testing.T) {
	const (
		writeM0 = "$m0 = S_MOV_B32 0"
		readAll = "BUFFER_LOAD_DWORD_LDS_OFFSET $sgpr4_sgpr5_sgpr6_sgpr7, $sgpr0, 0, 0, 0, implicit $exec, implicit $m0"
	)
	input := mirFile([][]string{{"bb.0:", writeSGPR, writeM0, readAll}})
	for name, c := range map[string]struct {
		text, want string
		status     int
	}{
		"unrepaired": {input, "f.mir:7: pad: valu-sgpr-then-vmem: 1 of 5 wait states after line 5\n" +
			"f.mir:7: pad: m0-then-index: 0 of 1 wait states after line 6\n", 1},
		"repaired": {group{cpu: "gfx900"}.run(t, rewrite, pass, input), "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			command := exec.Command(rewrite, "-mtriple=amdgcn", "-mcpu=gfx900", "-check", "f.mir")
			command.Dir = t.TempDir()
			if err := os.WriteFile(filepath.Join(command.Dir, "f.mir"), []byte(c.text), 0o600); err != nil {
				t.Fatal(err)
			}
			output, err := command.CombinedOutput()
			if string(output) != c.want || command.ProcessState.ExitCode() != c.status {
				t.Errorf("got %q (%v), want %q and status %d", output, err, c.want, c.status)
			}
		})
	}
}

func TestTheManualsHazardExtendsTheBuiltInOnes(t *testing.T) {
	page, err := os.ReadFile("../../docs/passes/wait-states.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(page), "```rules")
	example, _, _ := strings.Cut(rest, "```")
	path := filepath.Join(t.TempDir(), "mine.rules")
	if err := os.WriteFile(path, []byte(example), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command(rewrite, "test", "-run", `mine\.rules`, "builtin", path).CombinedOutput()
	if err != nil || !strings.HasPrefix(string(output), "1 passed") {
		t.Errorf("%v\n%s", err, output)
	}
}
