package lift

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets/mir"
)

// Rules speak of an instruction by its line. That of a function which is made here means nothing
// to a user, so each instruction gets a number that no message holds for another reason.
const firstLine = 1_900_000_000

var mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(line )?\b19\d{8}\b`) })

// Ordinal returns the position in its function of the instruction that a firing or warning of Apply is about.
// One about the whole function is put at the first.
func Ordinal(line int) int { return max(line-firstLine, 0) }

// Reword replaces each mention of an instruction in a message of Apply about a function of count
// instructions. name gets its position, and returns words such as "line 5".
func Reword(message string, count int, name func(ordinal int) string) string {
	return mention().ReplaceAllStringFunc(message, func(words string) string {
		if line, _ := strconv.Atoi(strings.TrimPrefix(words, "line ")); Ordinal(line) < count {
			return name(Ordinal(line))
		}
		return words
	})
}

// Repair is what rules did at one instruction.
type Repair struct {
	Ordinal int // its position in the function
	// Before and After were inserted. What stands between two instructions goes with the first only if it was inserted for that.
	Before, After []*mir.Instr
	// Now is the instruction if its operands were changed.
	Now    *mir.Instr
	Erased bool
}

// Apply runs a session on a document. It returns the repairs in the order of the function, and whether they are all that was done.
func Apply(session *rewriter.Session, document *mir.Document) (_ []Repair, complete bool, _ error) {
	fn, err := document.Function()
	if err == nil {
		err = fn.Parse(Target)
	}
	if err != nil {
		return nil, false, err
	}
	source := slices.Collect(fn.Instrs())
	for k, i := range source {
		i.Line = firstLine + int32(k)
	}
	edited, complete := map[*mir.Instr]bool{}, true
	fn.Observe(func(e mir.Event) {
		for _, edit := range e.Edits {
			if edit.Kind == mir.OperandSet {
				edited[edit.Instr] = true
			} else if edit.Kind != mir.Inserted && edit.Kind != mir.Removed {
				complete = false
			}
		}
	})
	if _, err := session.Rewrite(document); err != nil || !fn.Changed() {
		return nil, true, err
	} else if !complete {
		return nil, false, nil
	}
	repairs := make([]Repair, len(source))
	for k, i := range source {
		if repairs[k] = (Repair{Ordinal: k, Erased: i.Removed}); edited[i] && !i.Removed {
			repairs[k].Now = i
		}
	}
	complete = placeInserted(fn, source, repairs)
	return slices.DeleteFunc(repairs, func(r Repair) bool { return r.Before == nil && r.After == nil && r.Now == nil && !r.Erased }), complete, nil
}

// placeInserted fills in Before and After. It fails if a block that was empty has gained an instruction.
func placeInserted(fn *mir.Function, source []*mir.Instr, repairs []Repair) bool {
	next := 0 // the first of source that the walk has not passed
	for _, b := range fn.Blocks {
		first := next
		staysInBlock := func() bool { return next < len(source) && source[next].Block == b }
		for i := b.First; i != nil; i = i.Next {
			switch {
			case int(i.ID) < len(source):
				next = int(i.ID) + 1
			case staysInBlock() && (next == first || Ordinal(int(i.Line)) != next-1 || repairs[next].Before != nil):
				repairs[next].Before = append(repairs[next].Before, i)
			case next > first:
				repairs[next-1].After = append(repairs[next-1].After, i)
			default:
				return false
			}
		}
		for staysInBlock() {
			next++
		}
	}
	return true
}
