package assembly

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/codeobject"
	"github.com/rewrite/rewrite/internal/lift"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/rewriter"
)

const byteOrderMark = "\ufeff"

// text is a file that has been assembled.
type text struct {
	mc.Source // without a byte order mark
	*mc.Assembly
	*lift.Program
	target   mc.Target
	asWave64 *text // its other reading, if only the default makes it wave32
}

// CheckText checks a file of assembly. If the assembler refuses it, the error is an mc.Rejection.
func (c *Checker) CheckText(name, contents string) (*Result, error) {
	t, err := c.open(name, contents)
	if err != nil {
		return nil, err
	}
	result := t.newResult()
	_, _, err = c.check(t, result)
	return result, err
}

func (t *text) newResult() *Result {
	result := &Result{Report: new(rewriter.Report)}
	if t.Warnings != "" {
		result.Notes = append(result.Notes, strings.TrimRight(t.Warnings, "\n"))
	}
	if len(t.Instrs) == 0 {
		result.Notes = append(result.Notes, t.Name+": warning: no section of code has an instruction")
	}
	return result
}

func (c *Checker) check(t *text, result *Result) ([]repair, bool, error) {
	if len(t.Instrs) == 0 {
		return nil, true, nil
	}
	repairs, complete, err := c.run(t.Program, t.place, result)
	if err == nil && t.asWave64 != nil {
		err = c.compareWaves(result.Findings, t.asWave64.Program, t.asWave64.place, result)
	}
	return repairs, complete, err
}

func (t *text) place(i *lift.Instr) Place {
	st := i.Statement
	place := Place{File: cmp.Or(st.File, t.Name), Line: st.Line, Column: 1, Expanded: code(st.Expanded), Written: st.Written}
	if st.File == "" {
		place.Column += st.Offset - t.lineStart(st.Offset)
	}
	return place
}

func (t *text) lineStart(offset int) int { return strings.LastIndexAny(t.Text[:offset], "\r\n") + 1 }

// code returns the start of a text up to its first comment or line's end.
func code(line string) string {
	for _, end := range []string{"\n", "\r", ";", "//", "/*"} {
		line, _, _ = strings.Cut(line, end)
	}
	return strings.TrimRight(line, " \t")
}

// open assembles a file for the target that it and the options name.
func (c *Checker) open(name, contents string) (*text, error) {
	source := mc.Source{Name: name, Text: strings.TrimPrefix(contents, byteOrderMark), Symbols: c.Symbols}
	source.Folders = slices.Concat(c.Folders, []string{filepath.Dir(name)})
	if strings.HasPrefix(contents, "\xff\xfe") || strings.HasPrefix(contents, "\xfe\xff") {
		return nil, fmt.Errorf("%s: this is UTF-16 text; convert it with `iconv -f UTF-16 -t UTF-8`", name)
	} else if at := findLine(source.Text, "#", `#(include\s*[<"]|(define|ifn?def)\s+\w+|endif\b)`); at != nil {
		return nil, fmt.Errorf("%s: the assembler would take `%s` for a comment; run the C preprocessor first, as in `clang -E -x assembler-with-cpp`", name, at[0])
	}
	target, err := c.targetOf(source)
	if err != nil {
		return nil, err
	}
	subtarget, err := lift.Subtarget(target)
	if err != nil {
		return nil, err
	} else if leavesWaveOpen(target, subtarget) {
		return c.assembleForItsWave(source, target)
	}
	return c.assemble(source, target)
}

func (c *Checker) assemble(source mc.Source, target mc.Target) (*text, error) {
	given := source
	if !strings.Contains(source.Text, "\n") { // LLVM does not count lines that end in a carriage return alone
		given.Text = strings.ReplaceAll(source.Text, "\r", "\n")
	}
	assembly, err := c.Tools.Assemble(target, given)
	if err != nil {
		return nil, err
	}
	object, err := codeobject.Parse(assembly.Object)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	program, err := lift.Read(c.Tools, object, target, assembly.Statements)
	return &text{Source: source, Assembly: assembly, Program: program, target: target}, err
}

// findLine returns the submatches of the first line that holds a word, and that starts with a pattern.
func findLine(text, word, pattern string) []string {
	for matches := range findLines(text, word, pattern) {
		return matches
	}
	return nil
}

func findLines(text, word, pattern string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		starts := regexp.MustCompile(`^(?:` + pattern + `)`)
		for rest := text; ; {
			at := strings.Index(rest, word)
			if at < 0 {
				return
			}
			end := len(rest)
			if size := strings.IndexAny(rest[at:], "\r\n"); size >= 0 {
				end = at + size
			}
			line, after := rest[strings.LastIndexAny(rest[:at], "\r\n")+1:end], rest[end:]
			if matches := starts.FindStringSubmatch(strings.TrimSpace(line)); matches != nil && !yield(matches) {
				return
			}
			rest = after
		}
	}
}

// targetID is a triple, a CPU and its settings, as in amdgcn-amd-amdhsa--gfx90a:xnack+.
const targetID = `(amdgcn-\w*-\w*)-\w*-(gfx[\w-]*\w)((?::\w+[+-])*)`

// targetOf returns the target of the first directive that agrees with the options. The assembler refuses one that does not.
func (c *Checker) targetOf(source mc.Source) (mc.Target, error) {
	asked := mc.Target{Triple: c.Options.Triple, CPU: c.Options.CPU}
	if asked.Triple != "" && !lift.Target.MatchesTriple(asked.Triple) {
		return asked, fmt.Errorf("%s: assembly is read only for AMDGPU, and this is not MIR", source.Name)
	} else if !strings.Contains(asked.Triple, "-") {
		asked.Triple = "amdgcn-amd-amdhsa"
	}
	for id := range findLines(source.Text, "amdgcn-", `(?:\.amdgcn_target|\.amd_amdgpu_isa|amdhsa\.target:)\s*['"]?`+targetID) {
		if asked.CPU == "" || asked.CPU == id[2] {
			return parseID(id).With(c.Options.Features), nil
		}
	}
	if asked.CPU == "" || strings.Contains(source.Text, ".include") { // the assembler names a directive that it meets elsewhere
		_, err := c.Tools.Assemble(mc.Target{Triple: asked.Triple, CPU: "gfx600"}, source)
		if _, ok := errors.AsType[mc.Rejection](err); err != nil && !ok {
			return asked, err
		}
		id := regexp.MustCompile(`directive's target id ` + targetID).FindStringSubmatch(fmt.Sprint(err))
		if id != nil && (asked.CPU == "" || asked.CPU == id[2]) {
			return parseID(id).With(c.Options.Features), nil
		}
	}
	if asked.CPU == "" {
		return asked, fmt.Errorf("%s: this assembly names no AMD GPU; give -mcpu, or add an .amdgcn_target directive", source.Name)
	}
	return asked.With(c.Options.Features), nil
}

func parseID(id []string) mc.Target {
	target := mc.Target{Triple: id[1], CPU: id[2]}
	for setting := range strings.SplitSeq(id[3], ":") {
		if last := len(setting) - 1; last > 0 {
			target = target.With(setting[last:] + setting[:last])
		}
	}
	return target
}
