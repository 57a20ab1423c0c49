// Package table reads and writes the text in which a target is described.
//
// A table has one record to a line, sorted by bytes, so that it can be searched
// where it lies. A record is a kind, a name and further fields, with tabs
// between them; a field is a list of words.
//
//	class     NAME  bits, file, members (a Set), subclasses (hex bitmap over the list "classes")
//	condition NAME  alternatives, each of which turns the derived feature on
//	cpu       NAME  features, "generic" if it names no hardware
//	family    NAME  the CPU that stands for it, then alternatives as in a condition
//	feature   NAME  the features that it implies
//	file      NAME  its tuples (a Set), whose records are left out
//	group     NAME  the operands that this name stands for
//	index     NAME  offset, bits, lane mask
//	landing   NAME  the first operands with which this opcode is a landing marker
//	list      NAME  words
//	mask      NAME  the registers that it preserves (a Set)
//	mirror    HASH  the index of an opcode's condition, condition=mirrored
//	mode      N     index=class for operands whose class depends on the hardware mode, then alternatives
//	needs     HASH  alternatives, one of which an opcode needs once a CPU or a feature is named
//	numbered  FILE:BITS  index=register, where the names do not say
//	opcode    NAME  operands, traits, support, relation=opcode, commuted opcode and operand order, mirror and operand order
//	operands  HASH  number of definitions, then key=value words for each operand
//	register  NAME  bits, file, index, units, index=sub-register
//	rename    NAME  the register that llc prints for this implicit one, then alternatives
//	saved     HASH  registers
//	stand-in  NAME  the index, in a mode, of the class that this class becomes
//	support   HASH  families, CPUs, features needed, fact=value or fact@CPU=value, needs
//	system    NAME  globs of its triples, convention=saved
//	traits    HASH  properties, implicit definitions, implicit uses
//	triple    NAME  the features that a triple turns on, then its globs
//	values    HASH  the Values of an immediate; then perhaps a feature, and the Values with it
package table

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Table is the text of a target's description.
type Table string

// Record holds the fields of a line that follow its kind and name.
type Record []string

// Field returns field k, which is empty if the line ends before it.
func (r Record) Field(k int) string {
	if k < len(r) {
		return r[k]
	}
	return ""
}

// Words returns the words of field k.
func (r Record) Words(k int) []string { return strings.Fields(r.Field(k)) }

// Pairs yields the key=value words of field k. A bare word has an empty value.
func (r Record) Pairs(k int) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for word := range strings.FieldsSeq(r.Field(k)) {
			if key, value, _ := strings.Cut(word, "="); !yield(key, value) {
				return
			}
		}
	}
}

// from returns the table from the first line that is not below key.
func (t Table) from(key string) string {
	text := string(t)
	low, high := 0, len(text)
	for low < high {
		// Take the first line that starts after the middle, or else the lowest.
		start := (low + high) / 2
		if start += strings.IndexByte(text[start:], '\n') + 1; start >= high {
			start = low
		}
		if text[start:min(start+len(key), len(text))] >= key {
			high = start
		} else {
			low = start + strings.IndexByte(text[start:], '\n') + 1
		}
	}
	return text[low:]
}

// Find returns the record of a kind and name, or nil.
func (t Table) Find(kind, name string) Record {
	key := kind + "\t" + name + "\t"
	rest, ok := strings.CutPrefix(t.from(key), key)
	if !ok {
		return nil
	}
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Split(line, "\t")
}

// List returns the words of a list record.
func (t Table) List(name string) []string { return t.Find("list", name).Words(0) }

// Names yields in order the names of a kind's records that start with prefix.
func (t Table) Names(kind, prefix string) iter.Seq[string] {
	return t.names(kind, prefix, func(string) bool { return true })
}

// NamesWith yields in order the names of a kind's records that have this first field.
func (t Table) NamesWith(kind, field string) iter.Seq[string] {
	return t.names(kind, "", func(fields string) bool {
		first, _, _ := strings.Cut(fields, "\t")
		return strings.TrimSuffix(first, "\n") == field
	})
}

func (t Table) names(kind, prefix string, wanted func(fields string) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		key := kind + "\t" + prefix
		for line := range strings.Lines(t.from(key)) {
			if !strings.HasPrefix(line, key) {
				return
			}
			if name, fields, _ := strings.Cut(line[len(kind)+1:], "\t"); wanted(fields) && !yield(name) {
				return
			}
		}
	}
}

// Builder collects records. The zero value is empty.
type Builder struct{ records map[string]string }

// Add sets the record of a kind and name.
func (b *Builder) Add(kind, name string, fields ...string) {
	if b.records == nil {
		b.records = map[string]string{}
	}
	b.records[kind+"\t"+name+"\t"] = join(fields)
}

// List sets a list record, unless it is empty.
func (b *Builder) List(name string, words []string) {
	if len(words) > 0 {
		b.Add("list", name, strings.Join(words, " "))
	}
}

// Share adds a record that is named by a hash of its fields, and returns the
// name. So a changed fact changes only the lines that state it.
func (b *Builder) Share(kind string, fields ...string) string {
	text, hash := join(fields), fnv.New32a()
	for {
		hash.Write([]byte(text + "\n"))
		name := fmt.Sprintf("%08x", hash.Sum32())
		if old, taken := b.records[kind+"\t"+name+"\t"]; !taken || old == text {
			b.Add(kind, name, text)
			return name
		}
	}
}

func join(fields []string) string { return strings.TrimRight(strings.Join(fields, "\t"), "\t") }

// Table returns the records as sorted text.
func (b *Builder) Table() Table {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(b.records)) {
		text.WriteString(key + b.records[key] + "\n")
	}
	return Table(text.String())
}

// CommonProperties are the opcode properties that every target has, in the
// order of their numbers.
var CommonProperties = []string{
	"isMeta", "isPseudo", "isVariadic", "isCommutable", "isTerminator", "isBranch", "isBarrier", "isCall",
	"isReturn", "isCompare", "isMoveImmediate", "isConvergent", "isGeneric", "mayLoad", "mayStore",
	"mayRaiseFPException", "hasSideEffects", "isPHI", "isCopy", "isEncoding", "isDivergentBranch",
	"isDeclaration", "isNeverUniform", "isIndirectBranch", "isMoveRegister",
	"isLabel", "isPosition", "isLifetimeMarker", "isFrameAdjustment", "isLandingMarker", "assumesUpperBits",
	"mayTrap", "isInlineAsm", "mayKeepImplicitDefs", "maySplitBlock",
}

// FixedProperties is how many of CommonProperties have a name that no target
// may use for a property of its own. One of its own hides any of the others.
const FixedProperties = 25

// Convention returns the key of a calling convention in a system record.
func Convention(name string) string { return cmp.Or(name, "ccc") }

// MaxProperties is how many properties a target can have.
const MaxProperties = 256

// OperandKinds are the words for what an operand may be, in the order of their numbers.
var OperandKinds = []string{"any", "register", "immediate", "register-or-immediate"}

// Bitmap writes a set of numbers as hex digits, four numbers to a digit, lowest first.
func Bitmap(numbers []int) string {
	if len(numbers) == 0 {
		return ""
	}
	digits := make([]byte, slices.Max(numbers)/4+1)
	for _, n := range numbers {
		digits[n/4] |= 1 << (n % 4)
	}
	for k, digit := range digits {
		digits[k] = "0123456789abcdef"[digit]
	}
	return string(digits)
}

// InBitmap reports whether a result of Bitmap holds n.
func InBitmap(bitmap string, n int) bool {
	if n < 0 || n/4 >= len(bitmap) {
		return false
	}
	digit := bitmap[n/4] - '0'
	if digit > 9 {
		digit -= 'a' - '0' - 10
	}
	return digit>>(n%4)&1 != 0
}

// Closure writes features and all that they imply as a field.
func Closure(features []string, implies map[string][]string) string {
	all := map[string]bool{}
	for work := slices.Clone(features); len(work) > 0; work = work[1:] {
		if name := strings.ToLower(work[0]); !all[name] {
			all[name] = true
			work = append(work, implies[work[0]]...)
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(all)), " ")
}

// Pairs writes a map as a field of sorted key=value words.
func Pairs(values map[string]string) string {
	var words []string
	for key, value := range values {
		words = append(words, key+"="+value)
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

// Swapped writes the order of a number of operands, with some pairs exchanged, as a field.
func Swapped(count int, pairs ...[2]int) string {
	order := make([]int, count)
	for k := range order {
		order[k] = k
	}
	for _, pair := range pairs {
		order[pair[0]], order[pair[1]] = order[pair[1]], order[pair[0]]
	}
	return Join(order)
}
