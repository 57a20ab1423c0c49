package semantics

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// position is a place in a file.
type position struct {
	file         *File
	line, column int
}

func (p position) errorf(format string, args ...any) error {
	e := &mir.Error{File: p.file.Name, Line: p.line, Column: p.column, Message: fmt.Sprintf(format, args...)}
	if lines := strings.Split(string(p.file.Text), "\n"); p.line >= 1 && p.line <= len(lines) {
		e.Source = strings.TrimRight(lines[p.line-1], "\r")
	}
	return e
}

// located is a formula with its place, and the names that only it can see.
type located struct {
	position
	*formula.Formula
	names []string
}

// loader fills a Set. It keeps the first error, and goes on harmlessly after it.
type loader struct {
	set      *Set
	current  *File
	formulas []*located
	// trusts says that all files are shipped ones, which a test has checked. Their formulas are read when they are used.
	trusts bool
	err    error
}

func (l *loader) at(n *yaml.Node) position { return position{l.current, n.Line, n.Column} }

func (l *loader) fail(n *yaml.Node, format string, args ...any) {
	if l.err == nil {
		l.err = l.at(n).errorf(format, args...)
	}
}

var yamlLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func (l *loader) file(file File, isUsers bool) {
	l.current, l.set.texts = &file, append(l.set.texts, file.Text)
	var document yaml.Node
	if err := yaml.Unmarshal(file.Text, &document); err != nil {
		line := 1
		if found := yamlLine.FindStringSubmatch(err.Error()); found != nil && found[1] != "" {
			line, _ = strconv.Atoi(found[1])
		}
		l.fail(&yaml.Node{Line: line, Column: 1}, "%s", yamlLine.ReplaceAllString(err.Error(), ""))
	}
	if len(document.Content) == 0 || !l.isForTarget(document.Content[0]) {
		return
	}
	s := l.set
	var entries []*entry
	var wide bool
	section := func(read func(e *entry, value *yaml.Node)) func(*yaml.Node) {
		return func(n *yaml.Node) {
			l.pairs(n, func(key, value *yaml.Node) {
				e := l.entryHead(key, isUsers)
				read(e, value)
				entries = append(entries, e)
			})
		}
	}
	l.record(document.Content[0], keys{
		"target": func(*yaml.Node) {},
		"wave":   l.wave,
		"wide":   func(n *yaml.Node) { wide = l.oneOf(n, "true", "false") == "true" },
		"valid": func(n *yaml.Node) {
			l.pairs(n, func(k, v *yaml.Node) { l.mustName(k, nil); s.valid[k.Value] = l.formula(v, nil) })
		},
		"examples":  l.examples,
		"unitBits":  func(n *yaml.Node) { s.UnitBits = l.number(n, 1, 64) },
		"registers": func(n *yaml.Node) { s.Registers = append(s.Registers, l.registers(n)...) },
		"arguments": l.arguments,
		"zero":      func(n *yaml.Node) { s.Zero = append(s.Zero, l.registers(n)...) },
		"wholes": func(n *yaml.Node) {
			l.pairs(n, func(class, bits *yaml.Node) {
				s.wholes = append(s.wholes, whole{l.class(class), l.number(bits, 1, 1024)})
			})
		},
		"widths": func(n *yaml.Node) {
			l.pairs(n, func(class, bits *yaml.Node) {
				s.widths = append(s.widths, classWidth{l.class(class), l.formula(bits, nil)})
			})
		},
		"suffixes":  func(n *yaml.Node) { s.suffixes = append(s.suffixes, l.words(n)...) },
		"ignored":   func(n *yaml.Node) { s.ignored = append(s.ignored, l.words(n)...) },
		"truncated": func(n *yaml.Node) { s.truncated = append(s.truncated, l.words(n)...) },
		"initial":   func(n *yaml.Node) { s.initial = append(s.initial, l.fields(n, nil)...) },
		"pointers": func(n *yaml.Node) {
			l.pairs(n, func(space, bits *yaml.Node) { s.Pointers[l.number(space, 0, 1<<24)] = l.number(bits, 1, 1024) })
		},
		"aliases":   func(n *yaml.Node) { l.pairs(n, func(k, v *yaml.Node) { s.aliases[k.Value] = l.words(v) }) },
		"functions": func(n *yaml.Node) { l.pairs(n, l.function) },
		"layers":    func(n *yaml.Node) { l.pairs(n, l.layer) },
		"special":   section(l.special),
		"perWave":   section(l.entryBody),
		"perLane":   section(func(e *entry, n *yaml.Node) { e.perLane = true; l.entryBody(e, n) }),
	})
	for _, e := range entries {
		e.wide = wide
	}
	s.entries = append(entries, s.entries...)
}

// isForTarget reports whether a file names no target, the generic one or the one being loaded.
func (l *loader) isForTarget(top *yaml.Node) bool {
	name := targets.Generic().Name
	l.pairs(top, func(key, value *yaml.Node) {
		if key.Value == "target" {
			if name = l.word(value); name != l.set.Target.Name && targets.Lookup(name) == nil && targets.Lookup(l.set.Target.Name) != nil && l.set.Target != targets.Generic() {
				l.fail(value, "%s", spell.Unknown("target", name, slices.Values(targets.Names())))
			}
		}
	})
	return name == targets.Generic().Name || name == l.set.Target.Name
}

func (l *loader) wave(n *yaml.Node) {
	w := &l.set.Wave
	l.record(n, keys{
		"lanes":     func(n *yaml.Node) { w.lanes = l.formula(n, nil) },
		"laneMasks": func(n *yaml.Node) { w.LaneMasks = l.registers(n) },
		"mask":      func(n *yaml.Node) { w.Mask = l.register(n) },
		"vectors":   func(n *yaml.Node) { w.vectors = pattern(l.word(n)) },
		"booleans":  func(n *yaml.Node) { w.boolean = pattern(l.word(n)) },
	})
	if w.lanes == nil || !slices.Contains(w.LaneMasks, w.Mask) {
		l.fail(n, "a wave needs lanes, and a mask that is one of its laneMasks")
	}
}

func (l *loader) examples(n *yaml.Node) {
	e := &l.set.Examples
	l.record(n, keys{
		"triple":     func(n *yaml.Node) { e.Triple = l.word(n) },
		"cpus":       func(n *yaml.Node) { e.CPUs = append(e.CPUs, l.words(n)...) },
		"functions":  func(n *yaml.Node) { e.Functions = append(e.Functions, l.words(n)...) },
		"attributes": func(n *yaml.Node) { e.Attributes = append(e.Attributes, l.words(n)...) },
		"classes": func(n *yaml.Node) {
			for _, name := range l.list(n) {
				e.Classes = append(e.Classes, l.class(name))
			}
		},
		"operands": func(n *yaml.Node) {
			l.pairs(n, func(name, values *yaml.Node) {
				for _, value := range l.list(values) {
					o, err := mir.ParseOperand(l.word(value))
					if err != nil {
						l.fail(value, "this is no MIR operand")
					}
					e.Operands[name.Value] = append(e.Operands[name.Value], o)
				}
			})
		},
	})
}

// head splits "name(a, b)".
func head(text string) (name string, parameters []string) {
	name, list, _ := strings.Cut(text, "(")
	return strings.TrimSpace(name), strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", )", r) })
}

func (l *loader) function(key, value *yaml.Node) {
	name, parameters := head(key.Value)
	l.set.functions[name] = formula.Function{Parameters: parameters, Body: l.formula(value, parameters).Formula}
}

func (l *loader) layer(key, n *yaml.Node) {
	y := &layer{}
	_, y.operands = head(key.Value)
	l.record(n, keys{
		"when":     func(n *yaml.Node) { y.when = l.formula(n, nil) },
		"read":     func(n *yaml.Node) { y.read = l.fields(n, y.operands) },
		"write":    func(n *yaml.Node) { y.write = l.fields(n, append(slices.Clone(y.operands), "result")) },
		"laneWise": func(n *yaml.Node) { y.laneWise = l.oneOf(n, "true", "false") == "true" },
	})
	if y.when == nil {
		l.fail(n, "this layer has no \"when\"")
	}
	l.set.layers = append(l.set.layers, y)
}

func (l *loader) entryHead(key *yaml.Node, mustExist bool) *entry {
	globs, operands := head(key.Value)
	e := &entry{opcodes: sync.OnceValue(func() *regexp.Regexp { return pattern(globs) }), operands: operands}
	for glob := range strings.SplitSeq(globs, "|") {
		e.prefixes = append(e.prefixes, strings.TrimSpace(glob[:strings.IndexAny(glob+"*", "*?{")]))
	}
	if mustExist {
		for name := range l.set.Target.OpcodeNames("") {
			if e.opcodes().MatchString(name) || e.opcodes().MatchString(l.set.Family(mir.Intern(name))) {
				return e
			}
		}
		l.fail(key, "%s", spell.Unknown("opcode", globs, l.set.Target.OpcodeNames("")))
	}
	return e
}

var moves = map[string]Move{
	"nothing": Nothing, "undefined": Undefine, "copy": Copy, "sequence": Sequence, "insert": Insert, "repack": Repack,
	"getElement": GetElement, "setElement": SetElement, "shuffle": Shuffle,
}

func (l *loader) special(e *entry, n *yaml.Node) {
	kind := l.oneOf(n, append(slices.Sorted(maps.Keys(moves)), "effect")...)
	e.move, e.effect = moves[kind], kind == "effect"
}

func (l *loader) entryBody(e *entry, n *yaml.Node) {
	names := slices.Clone(e.operands)
	if !l.trusts {
		names = append(names, e.opcodes().SubexpNames()...)
	}
	if n.Kind == yaml.ScalarNode {
		e.fields = []field{{formula: l.formula(n, names)}}
		return
	}
	names = append(names, l.loadedNames(n)...)
	l.pairs(n, func(key, value *yaml.Node) {
		switch key.Value {
		case "onEntry":
			e.onEntry = l.fields(value, names)
		case "load", "store":
			for _, access := range oneOrMore(value) {
				e.accesses = append(e.accesses, l.access(access, key.Value == "store", names))
			}
		default:
			if !slices.Contains(conditions, key.Value) {
				l.mustName(key, names)
			}
			e.fields = append(e.fields, field{key.Value, l.formula(value, names)})
		}
	})
}

func (l *loader) fields(n *yaml.Node, names []string) (fields []field) {
	l.pairs(n, func(key, value *yaml.Node) {
		l.mustName(key, names)
		fields = append(fields, field{key.Value, l.formula(value, names)})
	})
	return fields
}

func (l *loader) formula(n *yaml.Node, names []string) *located {
	if l.trusts {
		return &located{l.at(n), formula.Trust(n.Value), nil}
	}
	f, err := formula.Parse(l.word(n))
	if err != nil {
		l.fail(n, "%v", err)
	}
	l.formulas = append(l.formulas, &located{l.at(n), f, names})
	return l.formulas[len(l.formulas)-1]
}

var featureTest = regexp.MustCompile(`has\(\s*["']([^"']+)`)

// Features lists those that a formula, or some other text, asks about.
func (s *Set) Features(other string) (features []string) {
	for _, found := range featureTest.FindAllSubmatch(append(slices.Concat(s.texts...), other...), -1) {
		features = append(features, string(found[1]))
	}
	return features
}

// mustName has checkNames see to it that n names an operand or a register.
func (l *loader) mustName(n *yaml.Node, names []string) { l.formula(n, names) }

// checkNames refuses a misspelt name in any formula, whether or not it is ever used.
func (l *loader) checkNames() {
	if l.trusts {
		return
	}
	s := l.set
	shared := slices.Concat(s.Target.OperandNames(), slices.Collect(maps.Keys(s.aliases)), []string{"lanes", "memoryBytes", "hasSymbol", "memorySpace", "wordBits"})
	for _, r := range s.Registers {
		shared = append(shared, r.Name().String())
	}
	for _, f := range l.formulas {
		if l.err != nil {
			return
		}
		names, calls := f.Needs()
		for _, name := range names {
			if !slices.Contains(f.names, name) && !slices.Contains(shared, name) {
				l.err = cmp.Or(l.err, f.errorf("%s", spell.Unknown("name", name, slices.Values(slices.Concat(f.names, shared)))))
			}
		}
		for _, call := range calls {
			declared, ok := s.functions[call.Name]
			if !(ok && len(declared.Parameters) == call.Arguments || call.Arguments == 1 && slices.Contains(questions, call.Name)) {
				l.err = cmp.Or(l.err, f.errorf("no function %s takes %d arguments", call.Name, call.Arguments))
			}
		}
	}
}
