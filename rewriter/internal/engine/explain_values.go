package engine

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
)

// What an explanation shows of one value, and of the facts behind one guard.
const (
	maxValueBytes = 120
	maxDetails    = 4
)

// testimony is what the parts of one expression came to. It is the dsl.Witness of their evaluation.
type testimony struct {
	m       *runner
	frame   *dsl.Frame
	depth   int
	expr    *dsl.Expr
	values  []string
	details []string
}

// testimony evaluates e again, and then each of its terms, and leaves no trace of that.
func (r *runner) testimony(f *dsl.Frame, e *dsl.Expr) *testimony {
	t := &testimony{m: r, frame: f, depth: r.Depth(), expr: e}
	explain, witness, before := r.explain, r.Witness, r.Mark()
	r.explain.on, r.Witness = false, t
	r.valueOf(f, e.Eval)
	r.Witness = nil
	for _, term := range e.Terms {
		text, value := term.Node.String(), r.valueOf(f, term.Eval)
		if line := text + " = " + value; text != oneLine(e.Text) && !onlyOwner(e.Text, text) && !slices.Contains(t.values, line) {
			t.values = append(t.values, line)
		}
	}
	r.Rollback(before)
	r.explain, r.Witness = explain, witness
	return t
}

// onlyOwner reports whether a term stands in an expression only before members, which say more than it does.
func onlyOwner(expr, term string) bool {
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(term)+`\.`).MatchString(expr) && !regexp.MustCompile(`\b`+regexp.QuoteMeta(term)+`($|[^.\w])`).MatchString(expr)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (t *testimony) with() string {
	if len(t.values) == 0 {
		return ""
	}
	return ", with " + strings.Join(t.values, ", ")
}

func (t *testimony) falseBecause() string {
	return "`" + oneLine(t.expr.Text) + "` is false" + t.with()
}

// Evidence implements dsl.Witness.
func (t *testimony) Evidence(f *dsl.Frame, fact string) {
	if f == t.frame && len(t.details) < maxDetails && !slices.Contains(t.details, fact) {
		t.details = append(t.details, fact)
	}
}

// Called implements dsl.Witness. It opens the conditions that the expression calls itself.
func (t *testimony) Called(f *dsl.Frame, def *dsl.Definition, body *dsl.Expr) {
	if t.m.Depth() != t.depth+1 || def.Result != dsl.Bool || len(t.details) >= maxDetails || body == t.expr {
		return
	}
	inner := t.m.testimony(f, body)
	t.Evidence(t.frame, def.Name+" is `"+oneLine(body.Text)+"`"+inner.with())
	for _, fact := range inner.details {
		t.Evidence(t.frame, fact)
	}
}

// valueOf evaluates a term that the guard itself may have skipped, and so may fault.
func (r *runner) valueOf(f *dsl.Frame, eval func(*dsl.Frame) dsl.Value) (text string) {
	var v dsl.Value
	if r.Catch(func() { v = eval(f) }) != nil {
		return "an error"
	}
	if text = r.Format(v); v.Kind == dsl.Inst && v.Commuted() {
		text += " (commuted)"
	}
	if len(text) > maxValueBytes {
		return strings.ToValidUTF8(text[:maxValueBytes], "") + "..."
	}
	return text
}
