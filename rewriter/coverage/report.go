package coverage

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/rewrite/rewrite/dsl/spell"
)

// The writers get a buffer that remembers its first error.
var writers = map[string]func(*Profile, io.Writer) error{
	"text":      (*Profile).writeText,
	"json":      (*Profile).writeJSON,
	"lcov":      (*Profile).writeLCOV,
	"cobertura": (*Profile).writeCobertura,
	"html":      (*Profile).writeHTML,
	"markdown":  (*Profile).writeMarkdown,
}

// Write writes p as text, json, lcov, cobertura, html or markdown. json is the coverage file that Read reads.
func (p *Profile) Write(w io.Writer, format string) error {
	write := writers[format]
	if write == nil {
		formats := slices.Sorted(maps.Keys(writers))
		return errors.New(spell.Unknown("format", format, slices.Values(formats)) + " (there are " + strings.Join(formats, ", ") + ")")
	}
	if format != "json" {
		var err error
		if p, err = p.completed(); err != nil {
			return err
		}
	}
	buffer := bufio.NewWriter(w)
	if err := write(p, buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// gap is a case that never fired or a guard that was not seen both ways.
type gap struct {
	Path    string
	Line    int
	Name    string
	Guard   string // "" for the case as a whole
	Problem string
}

// gaps leaves out the guards of a case that never fired.
func (p *Profile) gaps() (cases, guards []gap) {
	for _, f := range p.files {
		for _, e := range f.Cases {
			if e.Fired == 0 {
				cases = append(cases, gap{f.Path, e.Line, e.Name, "", e.problem()})
				continue
			}
			for _, g := range e.Guards {
				if problem := g.problem(); problem != "" {
					guards = append(guards, gap{f.Path, g.Line, e.Name, g.Text, problem})
				}
			}
		}
	}
	return cases, guards
}

// problem says how far a case that never fired got.
func (e *entry) problem() string {
	if e.Matched == 0 {
		return "never fired, and never matched"
	}
	if at := slices.IndexFunc(e.Guards, func(g guard) bool { return g.False && !g.True }); at >= 0 {
		return fmt.Sprintf("never fired: it matched, but the guard at line %d was never true", e.Guards[at].Line)
	}
	return "never fired, though it matched"
}

func (g guard) problem() string {
	switch {
	case g.True && g.False:
		return ""
	case g.True:
		return "never false"
	case g.False:
		return "never true"
	}
	return "never reached"
}

// share rounds down, so that only all is 100%.
func share(part, all int) string {
	if all == 0 {
		return "-"
	}
	permille := 1000 * part / all
	return fmt.Sprintf("%d/%d (%d.%d%%)", part, all, permille/10, permille%10)
}

func (t Totals) sentence() string {
	return fmt.Sprintf("Rules and cases fired: %s. Guards seen both ways: %s.", share(t.Fired, t.Cases), share(t.BothWays, t.Guards))
}

// oneLine keeps a name or a guard from ending a record or acting on a terminal.
func oneLine(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return unicode.ReplacementChar
		}
		return c
	}, text)
}

// counted returns the files that have a rule or case.
func (p *Profile) counted() []*file {
	return slices.DeleteFunc(slices.Clone(p.files), func(f *file) bool { return len(f.Cases) == 0 })
}

func (p *Profile) writeText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "file\tfired\tguards both ways")
	for _, f := range p.counted() {
		t := totals(f)
		fmt.Fprintf(table, "%s\t%s\t%s\n", oneLine(f.Path), share(t.Fired, t.Cases), share(t.BothWays, t.Guards))
	}
	err := table.Flush()
	cases, guards := p.gaps()
	if len(guards) > 0 {
		fmt.Fprintln(w)
	}
	for _, g := range guards {
		fmt.Fprintln(w, oneLine(fmt.Sprintf("%s:%d: %s: `%s` was %s", g.Path, g.Line, g.Name, g.Guard, g.Problem)))
	}
	if len(cases) > 0 {
		fmt.Fprintln(w)
	}
	for _, g := range cases {
		fmt.Fprintln(w, oneLine(fmt.Sprintf("%s:%d: %s: %s", g.Path, g.Line, g.Name, g.Problem)))
	}
	fmt.Fprintf(w, "\n%s\n", totals(p.files...).sentence())
	return err
}
