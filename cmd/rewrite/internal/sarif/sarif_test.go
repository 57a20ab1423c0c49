package sarif

import (
	"bytes"
	"testing"

	reference "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/lint"
)

func TestAnotherReaderAcceptsIt(t *testing.T) {
	file := &dsl.File{Path: "my rules/a.rules", Text: "// one\né x"}
	pos := dsl.Pos{File: file, Offset: len(file.Text) - 1}
	var out bytes.Buffer
	if err := Write(&out, dsl.Errors{pos.Error("see [this](1) {0}")}, []lint.Finding{{Kind: lint.Unused, Pos: pos, Message: "x"}}); err != nil {
		t.Fatal(err)
	}
	report, err := reference.FromBytes(out.Bytes())
	if err == nil {
		// The reader would write empty values for these, which the schema refuses.
		run := report.Runs[0]
		run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en", "en", []string{"\n"}
		err = report.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	results := report.Runs[0].Results
	place := results[0].Locations[0].PhysicalLocation
	if *place.ArtifactLocation.URI != "my%20rules/a.rules" || *place.Region.StartLine != 2 || *place.Region.StartColumn != 3 ||
		*results[0].Message.Text != `see \[this\](1) {{0}}` || *results[1].RuleID != "unused" || results[1].Level != "warning" {
		t.Errorf("wrong results in\n%s", &out)
	}
}
