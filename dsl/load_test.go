package dsl_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

func load(text string) dsl.Errors {
	var l rewriter.Loader
	l.AddText("x.rules", text)
	_, err := l.Load()
	errs, _ := errors.AsType[dsl.Errors](err)
	return errs
}

// An expected error stands on the line that causes it: // error at `TEXT`: MESSAGE
var expectation = regexp.MustCompile("// error at `(.*?)`: (.*)")

func TestEveryErrorOfAFileIsReportedAtItsPlace(t *testing.T) {
	text, err := os.ReadFile("testdata/errors.rules.txt")
	if err != nil {
		t.Fatal(err)
	}
	var want, got []string
	for n, line := range strings.Split(string(text), "\n") {
		if m := expectation.FindStringSubmatch(line); m != nil {
			want = append(want, fmt.Sprintf("x.rules:%d:%d: error: %s", n+1, strings.Index(line, m[1])+1, m[2]))
		}
	}
	for _, saved := range []string{string(text), "\uFEFF" + strings.ReplaceAll(string(text), "\n", "\r\n")} {
		got = nil
		for _, e := range load(saved) {
			got = append(got, e.Error())
		}
		for _, line := range want {
			if !slices.Contains(got, line) {
				t.Errorf("missing  %s", line)
			}
		}
		for _, line := range got {
			if !slices.Contains(want, line) {
				t.Errorf("unwanted %s", line)
			}
		}
	}
}

func TestErrorsOfAWholeFile(t *testing.T) {
	for text, want := range map[string]string{
		"rule r { match %d = COPY %x }":                            `x.rules:1:1: error: a rule file starts with "target NAME"`,
		"// old\rtarget generic\r":                                 "x.rules:1:7: error: this line ends in a carriage return alone",
		"\xff\xfet\x00a\x00":                                       "x.rules:1:1: error: this is binary or UTF-16",
		"target amdgp":                                             `x.rules:1:8: error: unknown target "amdgp"; did you mean "amdgpu"?`,
		"target generic\nrule r { match S_NOP 0 }":                 `x.rules:2:16: error: unknown opcode "S_NOP"; it needs "target amdgpu"`,
		"target generic\nconst c = " + strings.Repeat("(", 10000):  "x.rules:2:111: error: brackets nest more than 100 deep",
		"target generic\nphase a { after b }\nphase b { after a }": "x.rules:2:7: error: phase a cannot be placed",
		"target generic\nconst c = \"é\" + nope":                   `x.rules:2:18: error: unknown name "nope"`,
	} {
		if errs := load(text); len(errs) != 1 || !strings.HasPrefix(errs[0].Error(), want) {
			t.Errorf("%.60q gave %v, want %s", text, errs, want)
		}
	}
}

func TestAPartListsWhatItCalls(t *testing.T) {
	var l rewriter.Loader
	l.AddText("x.rules", `target generic
func deep(i) { yield 1 }
func short(i) = deep(i) + deep(i)
func weight(i) = 2
action drop(i) { erase i }
rule r {
  match i: G_ADD
  find j: G_SUB before i within 3 by weight
  where any([j], short(#) > 0)
  each k in [j] do drop(k)
}`)
	rules, err := l.Load()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, part := range rules.Program().Parts {
		for _, def := range part.Calls() {
			got = append(got, part.Definition.Keyword+" calls "+def.Name)
		}
	}
	if want := []string{"func calls deep", "rule calls weight", "rule calls short", "rule calls drop"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
