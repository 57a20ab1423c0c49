package targets

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/view"
	"github.com/rewrite/rewrite/targets/mir"
)

// Restart says how llc is to go on with MIR that it printed in the middle of its pipeline.
type Restart struct {
	GlobalISel bool // the pipeline selects instructions with it
	// Selecting says that a pass of GlobalISel is yet to run. The verifier cannot be kept off a function then.
	Selecting bool
	// Unverified names functions to keep the verifier off, beside those that the target knows it to refuse wrongly.
	Unverified []string
}

// HiddenState says what llc keeps outside this target's machine IR, so that
// rules cannot run in the middle of its pipeline. For most targets it is "".
func (t *Target) HiddenState() string { return t.code.NoRestart }

// PrepareRestart repairs a file in llc's layout: what llc 22 prints but cannot
// read, and what it would forget. name is the file's, for errors. It fails for a
// target whose state llc does not print.
func (t *Target) PrepareRestart(name, text string, r Restart) (string, error) {
	if t.code.NoRestart != "" {
		return "", errors.New(t.code.NoRestart)
	}
	file := view.Printed{GlobalISel: r.GlobalISel}
	for reader := mir.NewReader(name, strings.NewReader(text)); ; {
		document, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", err
		}
		if file.Module = document.Module; document.IsFunction() {
			fn, err := document.Function()
			if err != nil {
				return "", err
			}
			file.Functions = append(file.Functions, view.PrintedFunction{Function: fn, Text: document.Text})
		} else if len(file.Functions) == 0 {
			file.IR += document.Text
		} else {
			file.Functions[len(file.Functions)-1].Text += document.Text
		}
	}
	if t.code.Restart != nil && file.Module != nil {
		t.code.Restart(&file)
	}
	parts := []string{file.IR}
	for _, f := range file.Functions {
		// The reader always verifies, unless selection has failed; and only GlobalISel's passes heed that otherwise.
		if !r.Selecting && (f.Unverifiable || slices.Contains(r.Unverified, f.Function.Name)) {
			f.Text = strings.Replace(f.Text, "\nfailedISel:      false\n", "\nfailedISel:      true\n", 1)
		}
		parts = append(parts, f.Text)
	}
	return strings.Join(parts, ""), nil
}
