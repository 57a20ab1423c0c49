package dsl

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// fault is an error that has not been rendered. One in a target's description has err.
type fault struct {
	pos     Pos
	message string
	err     *mir.Error
}

// scopedName is a name in one of the namespaces that files share.
type scopedName struct {
	embedded bool
	target   *targets.Target
	name     string
}

// Load checks files against the built-in functions. If there are Errors, it
// returns them with as much of the program as it could make out, which must not be run.
func Load(files []*File, functions []*Function) (*Program, error) {
	p := &Program{Files: files, functions: make(map[string][]*Function, len(functions)), symbols: make(map[scopedName]*Symbol, 4*len(files))}
	for _, f := range functions {
		key := functionKey(f.Name, f.Member)
		p.functions[key] = append(p.functions[key], f)
	}
	l := loader{Program: p, described: map[string]*targets.Target{}, rules: make(map[scopedName]Pos, 4*len(files)), phases: map[scopedName]*Phase{}}
	chunks := make([][]syntax.Chunk, len(files))
	for k, file := range files {
		file.Text = strings.TrimPrefix(file.Text, "\uFEFF")
		if file.Embedded {
			chunks[k] = syntax.SplitFormatted(file.Text)
		} else {
			chunks[k] = syntax.Split(file.Text)
		}
	}
	declarations := 0
	for k, file := range files {
		chunks[k] = l.readTarget(file, chunks[k])
		declarations += len(chunks[k])
	}
	p.tests = make([]pendingTest, 0, declarations)
	// Shipped files come first, so that a user's "func max" finds the one that it extends.
	for _, embedded := range []bool{true, false} {
		for k, file := range files {
			if file.Embedded == embedded {
				l.declare(file, chunks[k])
			}
		}
	}
	for k, file := range files {
		l.declarePhases(file, chunks[k])
	}
	for k, file := range files {
		l.place(file, chunks[k])
	}
	l.orderPhases()
	return p, p.check(false)
}

// CheckAll checks the embedded files too.
func (p *Program) CheckAll() error {
	p.checking.Lock()
	defer p.checking.Unlock()
	p.checksEmbedded = true
	return p.check(true)
}

func (p *Program) check(embedded bool) error {
	for _, s := range p.Symbols {
		if embedded || !s.Pos.File.Embedded {
			p.resolve(s)
		}
	}
	for _, part := range p.Parts {
		if (embedded || !part.Pos.File.Embedded) && len(p.faults) < maxErrors {
			p.checkPart(part)
		}
	}
	for k := range p.tests {
		if t := &p.tests[k]; embedded || !t.file.Embedded {
			p.checkTest(t)
		}
	}
	if len(p.faults) > 0 {
		return p.errors()
	}
	return nil
}

// next counts up from 0.
func next(counter *int) int {
	*counter++
	return *counter - 1
}

// maxErrors bounds the errors that are reported.
const maxErrors = 200

func (p *Program) errorf(pos Pos, format string, args ...any) {
	p.faults = append(p.faults, fault{pos: pos, message: fmt.Sprintf(format, args...)})
}

func (p *Program) errors() Errors {
	slices.SortStableFunc(p.faults, func(a, b fault) int {
		return cmp.Or(slices.Index(p.Files, a.pos.File)-slices.Index(p.Files, b.pos.File), a.pos.Offset-b.pos.Offset)
	})
	p.faults = slices.Compact(p.faults)
	var errs Errors
	for _, f := range p.faults[:min(len(p.faults), maxErrors)] {
		errs = append(errs, cmp.Or(f.err, f.pos.Error(f.message)))
	}
	return errs
}

func (p *Program) parse(file *File, chunk syntax.Chunk) *syntax.Decl {
	decl, err := syntax.Parse(file.Text, chunk)
	if err != nil {
		p.errorf(Pos{file, err.Offset}, "%s", err.Message)
	}
	return decl
}

// loader is the state of Load that the Program does not keep.
type loader struct {
	*Program
	described map[string]*targets.Target // by the path of their YAML
	rules     map[scopedName]Pos
	phases    map[scopedName]*Phase
	declared  map[Pos]*Phase
	sections  map[Pos]*syntax.Phase
	partAt    map[Pos]*Part
}

// readTarget sets file.Target and returns the other declarations. It returns
// none if the target is unknown, as each would give more errors.
func (l *loader) readTarget(file *File, chunks []syntax.Chunk) []syntax.Chunk {
	file.Target = targets.Generic()
	if at := strings.IndexAny(file.Text, "\r\n"); at >= 0 && file.Text[at] == '\r' && !strings.HasPrefix(file.Text[at:], "\r\n") {
		l.errorf(Pos{file, at}, "this line ends in a carriage return alone; convert the file with `tr '\\r' '\\n'`")
		return nil
	}
	if strings.Contains(file.Text, "\x00") {
		l.errorf(Pos{File: file}, "this is binary or UTF-16; save the rules as UTF-8")
		return nil
	}
	if len(chunks) == 0 {
		return nil
	}
	if chunks[0].Keyword != "target" {
		l.errorf(Pos{file, chunks[0].Start}, "a rule file starts with \"target NAME\", where NAME is one of %s", strings.Join(targets.Names(), ", "))
		return nil
	}
	if known := targets.Lookup(chunks[0].Name.Text); known != nil && chunks[0].Name.Offset+len(known.Name) == chunks[0].End {
		file.Target = known
		return chunks[1:]
	}
	decl := l.parse(file, chunks[0])
	if decl == nil {
		return nil
	}
	var target *targets.Target
	if word := decl.Target.Word; word == nil {
		target = l.describe(Pos{file, decl.Target.String.Start}, decl.Target.String.Text)
	} else if target = targets.Lookup(word.Text); target == nil {
		l.errorf(Pos{file, word.Offset}, "%s", spell.Unknown("target", word.Text, slices.Values(targets.Names())))
	}
	if target == nil {
		return nil
	}
	file.Target = target
	return chunks[1:]
}

// Beside resolves a path that the file names.
func (f *File) Beside(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.Path), path)
}

// describe loads a user's target, once for all the files that name it.
func (l *loader) describe(pos Pos, path string) *targets.Target {
	path = pos.File.Beside(path)
	key, _ := filepath.Abs(path)
	if target, ok := l.described[key]; ok {
		return target
	}
	l.Descriptions = append(l.Descriptions, path)
	text, err := os.ReadFile(path)
	var target *targets.Target
	if err == nil {
		target, err = targets.Parse(path, text)
	}
	if err != nil {
		positioned, _ := err.(*mir.Error)
		l.faults = append(l.faults, fault{pos, err.Error(), positioned})
	}
	l.described[key] = target
	return target
}

// declare enters the names that file declares.
func (l *loader) declare(file *File, chunks []syntax.Chunk) {
	for _, chunk := range chunks {
		pos, name := Pos{file, chunk.Name.Offset}, chunk.Name.Text
		key := scopedName{file.Embedded, file.Target, name}
		switch chunk.Keyword {
		case "phase", "test":
		case "target":
			l.errorf(Pos{file, chunk.Start}, "a file has one target line")
		case "rule":
			if earlier, ok := l.rules[key]; ok {
				l.errorf(pos, "rule %s is already declared at %v", name, earlier)
			}
			l.rules[key] = pos
		case "option", "const", "set", "table", "fact", "action", "func":
			l.declareSymbol(key, pos, chunk)
		default:
			l.parse(file, chunk)
		}
	}
}

func (l *loader) declareSymbol(key scopedName, pos Pos, chunk syntax.Chunk) {
	symbol := l.lookup(pos.File, key.name)
	if !chunk.Max || symbol == nil || !symbol.chunk.Max {
		if earlier := l.symbols[key]; earlier != nil {
			l.errorf(pos, "%s is already declared at %v", key.name, earlier.Pos)
			return
		}
		symbol = &Symbol{Name: key.name, Keyword: chunk.Keyword, Pos: pos, chunk: chunk}
		l.symbols[key] = symbol
		l.Symbols = append(l.Symbols, symbol)
	}
	if chunk.Keyword != "action" && chunk.Keyword != "func" {
		return
	}
	if symbol.Definition == nil {
		symbol.Definition = &Definition{ID: next(&l.numDefinitions), Name: key.name, Keyword: chunk.Keyword, Max: chunk.Max}
	}
	part := &Part{Pos: pos, Definition: symbol.Definition, program: l.Program, chunk: chunk, symbol: symbol}
	symbol.Definition.Parts = append(symbol.Definition.Parts, part)
	if l.partAt == nil {
		l.partAt = map[Pos]*Part{}
	}
	l.partAt[pos] = part
}

// scopes yields the namespaces that file sees, nearest first.
func scopes(file *File, name string) iter.Seq[scopedName] {
	return func(yield func(scopedName) bool) {
		for _, embedded := range []bool{file.Embedded, true} {
			if !yield(scopedName{embedded, file.Target, name}) || !yield(scopedName{embedded, targets.Generic(), name}) {
				return
			}
		}
	}
}

func (p *Program) lookup(file *File, name string) *Symbol {
	for key := range scopes(file, name) {
		if symbol := p.symbols[key]; symbol != nil {
			return symbol
		}
	}
	return nil
}

// symbolNames returns the names of the symbols that file sees, of the given keywords.
func (p *Program) symbolNames(file *File, keywords ...string) []string {
	var names []string
	for _, s := range p.Symbols {
		if slices.Contains(keywords, s.Keyword) && p.lookup(file, s.Name) == s {
			names = append(names, s.Name)
		}
	}
	return names
}

// Options returns the options of that name: at most one for each target and layer.
func (p *Program) Options(name string) []*Const {
	p.checking.Lock()
	defer p.checking.Unlock()
	var options []*Const
	for _, s := range p.Symbols {
		if s.Keyword == "option" && s.Name == name && p.resolve(s) {
			options = append(options, s.Const)
		}
	}
	return options
}
