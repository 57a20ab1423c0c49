package syntax

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rules"
)

func TestAFormattedFileSplitsAsAnyOther(t *testing.T) {
	files := 0
	err := fs.WalkDir(rules.Packs, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".rules") {
			return err
		}
		files++
		text, err := fs.ReadFile(rules.Packs, path)
		for _, saved := range []string{string(text), strings.ReplaceAll(string(text), "\n", "\r\n"), strings.TrimSpace(string(text))} {
			if !slices.Equal(SplitFormatted(saved), Split(saved)) {
				t.Errorf("%s splits in another way", path)
			}
		}
		return err
	})
	if err != nil || files == 0 {
		t.Fatalf("%d files: %v", files, err)
	}
}
