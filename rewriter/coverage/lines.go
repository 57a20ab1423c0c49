package coverage

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
)

// line is a line as tools for ordinary code see it: a case's first line, or
// one with guards, each of which is two branches.
type line struct {
	number int
	hits   int64
	guards []guard
}

// lines gives each line of a case the case's firings. Those tools reject a
// branch that is taken in a function that never ran, so the guards of a case
// that never fired count as not reached.
func lines(cases ...*entry) []*line {
	byNumber := map[int]*line{}
	hit := func(number int, hits int64) *line {
		if byNumber[number] == nil {
			byNumber[number] = &line{number: number}
		}
		byNumber[number].hits = max(byNumber[number].hits, hits)
		return byNumber[number]
	}
	for _, e := range cases {
		hit(e.Line, e.Fired)
		for _, g := range e.Guards {
			g.True, g.False = g.True && e.Fired > 0, g.False && e.Fired > 0
			l := hit(g.Line, e.Fired*int64(count(g.True || g.False)))
			l.guards = append(l.guards, g)
		}
	}
	return slices.SortedFunc(maps.Values(byNumber), func(a, b *line) int { return a.number - b.number })
}

// tally counts lines and branches.
type tally struct{ lines, hit, branches, taken int }

func tallyOf(lines ...*line) (t tally) {
	for _, l := range lines {
		t.lines, t.hit = t.lines+1, t.hit+count(l.hits > 0)
		for _, g := range l.guards {
			t.branches, t.taken = t.branches+2, t.taken+count(g.True)+count(g.False)
		}
	}
	return t
}

func (p *Profile) writeLCOV(w io.Writer) error {
	for _, f := range p.counted() {
		fmt.Fprintf(w, "TN:\nSF:%s\n", oneLine(f.Path))
		for _, e := range f.Cases {
			fmt.Fprintf(w, "FN:%d,%s\n", e.Line, oneLine(e.Name))
		}
		for _, e := range f.Cases {
			fmt.Fprintf(w, "FNDA:%d,%s\n", e.Fired, oneLine(e.Name))
		}
		fmt.Fprintf(w, "FNF:%d\nFNH:%d\n", len(f.Cases), totals(f).Fired)
		all := lines(f.Cases...)
		for _, l := range all {
			for k, g := range l.guards {
				for branch, seen := range []bool{g.True, g.False} {
					taken := fmt.Sprint(count(seen))
					if l.hits == 0 {
						taken = "-"
					}
					fmt.Fprintf(w, "BRDA:%d,%d,%d,%s\n", l.number, k, branch, taken)
				}
			}
		}
		t := tallyOf(all...)
		fmt.Fprintf(w, "BRF:%d\nBRH:%d\n", t.branches, t.taken)
		for _, l := range all {
			fmt.Fprintf(w, "DA:%d,%d\n", l.number, l.hits)
		}
		fmt.Fprintf(w, "LF:%d\nLH:%d\nend_of_record\n", t.lines, t.hit)
	}
	return nil
}

// In Cobertura's terms a directory is a package, a file a class and a case a method.
type (
	xmlCoverage struct {
		XMLName xml.Name `xml:"coverage"`
		xmlRates
		LinesCovered    int           `xml:"lines-covered,attr"`
		LinesValid      int           `xml:"lines-valid,attr"`
		BranchesCovered int           `xml:"branches-covered,attr"`
		BranchesValid   int           `xml:"branches-valid,attr"`
		Version         int           `xml:"version,attr"`
		Timestamp       int           `xml:"timestamp,attr"`
		Source          string        `xml:"sources>source"`
		Packages        []*xmlPackage `xml:"packages>package"`
	}
	xmlRates struct {
		Line       float64 `xml:"line-rate,attr"`
		Branch     float64 `xml:"branch-rate,attr"`
		Complexity int     `xml:"complexity,attr"`
	}
	xmlPackage struct {
		Name string `xml:"name,attr"`
		xmlRates
		Classes []xmlClass `xml:"classes>class"`

		lines []*line
	}
	xmlClass struct {
		Name     string `xml:"name,attr"`
		Filename string `xml:"filename,attr"`
		xmlRates
		Methods []xmlMethod `xml:"methods>method"`
		Lines   []xmlLine   `xml:"lines>line"`
	}
	xmlMethod struct {
		Name      string `xml:"name,attr"`
		Signature string `xml:"signature,attr"`
		xmlRates
		Lines []xmlLine `xml:"lines>line"`
	}
	xmlLine struct {
		Number     int    `xml:"number,attr"`
		Hits       int64  `xml:"hits,attr"`
		Branch     bool   `xml:"branch,attr"`
		Conditions string `xml:"condition-coverage,attr,omitempty"`
	}
)

func ratesOf(lines []*line) xmlRates {
	t := tallyOf(lines...)
	return xmlRates{Line: rate(t.hit, t.lines), Branch: rate(t.taken, t.branches)}
}

func xmlLines(lines []*line) (out []xmlLine) {
	for _, l := range lines {
		x := xmlLine{Number: l.number, Hits: l.hits}
		if t := tallyOf(l); t.branches > 0 {
			x.Branch, x.Conditions = true, fmt.Sprintf("%d%% (%d/%d)", 100*t.taken/t.branches, t.taken, t.branches)
		}
		out = append(out, x)
	}
	return out
}

func (p *Profile) writeCobertura(w io.Writer) error {
	root := xmlCoverage{Version: version, Source: "."}
	var all []*line
	for _, f := range p.counted() {
		own := lines(f.Cases...)
		class := xmlClass{Name: strings.TrimSuffix(path.Base(f.Path), ".rules"), Filename: f.Path, xmlRates: ratesOf(own), Lines: xmlLines(own)}
		for _, e := range f.Cases {
			class.Methods = append(class.Methods, xmlMethod{Name: e.Name, xmlRates: ratesOf(lines(e)), Lines: xmlLines(lines(e))})
		}
		at := slices.IndexFunc(root.Packages, func(pkg *xmlPackage) bool { return pkg.Name == path.Dir(f.Path) })
		if at < 0 {
			at, root.Packages = len(root.Packages), append(root.Packages, &xmlPackage{Name: path.Dir(f.Path)})
		}
		pkg := root.Packages[at]
		pkg.Classes, pkg.lines, all = append(pkg.Classes, class), append(pkg.lines, own...), append(all, own...)
		pkg.xmlRates = ratesOf(pkg.lines)
	}
	t := tallyOf(all...)
	root.xmlRates, root.LinesCovered, root.LinesValid, root.BranchesCovered, root.BranchesValid = ratesOf(all), t.hit, t.lines, t.taken, t.branches
	text, err := xml.MarshalIndent(root, "", " ")
	fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
