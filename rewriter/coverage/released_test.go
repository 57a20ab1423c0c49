package coverage

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// released.txt only ever grows: it has the digest of each version of each shipped rule file.
func TestCoverageOfEveryReleasedPackOpens(t *testing.T) {
	released, err := os.ReadFile("testdata/released.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(released)) {
		sum, path, _ := strings.Cut(strings.TrimSpace(line), " ")
		p, err := Read(strings.NewReader(fmt.Sprintf(`{"version": 1, "files": [{"path": %q, "sha256": %q, "builtin": true, "cases": []}]}`, path, sum)))
		if err != nil {
			t.Errorf("%v; add its record to retired.json", err)
		} else if got := p.Totals(); got.Fired != 0 || got.BothWays != 0 || digest(p.files[0].Text) != sum {
			t.Errorf("%s opens as %+v", path, got)
		}
	}
	all, err := packs()
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range all.files {
		if line := f.SHA256 + " " + f.Path; !strings.Contains(string(released), line) {
			t.Errorf("add this line to testdata/released.txt: %s", line)
		}
	}
}
