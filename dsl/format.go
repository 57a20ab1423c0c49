package dsl

import (
	"strings"

	"github.com/rewrite/rewrite/dsl/internal/layout"
)

// Format returns rule text in its canonical layout. It changes only white space,
// and never the meaning. If the text does not parse it returns Errors, which call the file path.
func Format(path, text string) (string, error) {
	file := &File{Path: path, Text: strings.TrimPrefix(text, "\uFEFF")}
	formatted, faults := layout.Format(file.Text)
	if len(faults) == 0 {
		return formatted, nil
	}
	var errs Errors
	for _, f := range faults[:min(len(faults), maxErrors)] {
		errs = append(errs, Pos{file, f.Offset}.Error(f.Message))
	}
	return "", errs
}
