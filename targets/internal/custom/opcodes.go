package custom

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/rewrite/rewrite/targets/internal/table"
)

const maxOperands = math.MaxUint8

type opcode struct {
	fields   map[string]*yaml.Node
	operands []string // their names, definitions first
	numDefs  int
}

func (r *reader) readOpcodes(n *yaml.Node, generic table.Table) {
	opcodes := map[string]opcode{}
	operandNames, relations := map[string]bool{}, map[string]bool{}
	for key, value := range r.entries(n) {
		if generic.Find("opcode", key.Value) != nil {
			r.fail(key, "every target has %s already", key.Value)
		}
		op := opcode{fields: r.fields(value, "defs", "uses", "flags", "implicitDefs", "implicitUses", "commuted", "related", "requires")}
		op.operands = r.keys(op.fields["defs"])
		op.numDefs = len(op.operands)
		for name := range r.entries(op.fields["uses"]) {
			if slices.Contains(op.operands[:op.numDefs], name.Value) {
				r.fail(name, "%q is also the name of a result", name.Value)
			}
			op.operands = append(op.operands, name.Value)
		}
		if len(op.operands) > maxOperands {
			r.fail(key, "an opcode can have at most %d operands", maxOperands)
		}
		for _, name := range op.operands {
			operandNames[name] = true
		}
		opcodes[key.Value] = op
	}
	names := sortedKeys(opcodes)
	for key := range r.entries(n) {
		op, related := opcodes[key.Value], map[string]string{}
		for relation, other := range r.entries(op.fields["related"]) {
			related[relation.Value], relations[relation.Value] = r.known(other, "opcode", names), true
		}
		flags := r.allKnown(op.fields["flags"], "flag", r.properties)
		commuted := r.commuted(key, opcodes, names, slices.Contains(flags, "isCommutable"))
		if commuted != "" {
			flags = append(flags, "isCommutable")
		}
		if slices.Contains(flags, "isLabel") && !r.ownsProperty("isLabel") && !r.ownsProperty("isPosition") {
			flags = append(flags, "isPosition")
		}
		list := func(key, what string, names []string) string {
			return strings.Join(r.allKnown(op.fields[key], what, names), " ")
		}
		r.out.Add("opcode", key.Value, r.out.Share("operands", r.operands(op)...),
			r.out.Share("traits", strings.Join(flags, " "), list("implicitDefs", "register", r.registers), list("implicitUses", "register", r.registers)),
			r.out.Share("support", "", "", list("requires", "feature", r.features)), table.Pairs(related), commuted)
	}
	r.out.List("operands", sortedKeys(operandNames))
	r.out.List("relations", sortedKeys(relations))
}

// operands returns the fields of an opcode's operands record.
func (r *reader) operands(op opcode) []string {
	fields := []string{strconv.Itoa(op.numDefs)}
	for _, list := range []string{"defs", "uses"} {
		for name, value := range r.entries(op.fields[list]) {
			words := r.operand(value, op.operands[:op.numDefs])
			if list == "defs" && (words[0] != "register" || slices.ContainsFunc(words, isTie)) {
				r.fail(value, "a result is a register, and it is the source that names a tie")
			}
			fields = append(fields, strings.Join(append(words, "name="+name.Value), " "))
		}
	}
	return fields
}

func isTie(word string) bool { return strings.HasPrefix(word, "tied=") }

// operand returns the words of an operand, its kind first.
func (r *reader) operand(n *yaml.Node, results []string) []string {
	if n.Kind == yaml.ScalarNode {
		name := r.known(n, "class or kind", slices.Concat(r.classes, table.OperandKinds))
		if slices.Contains(r.classes, name) {
			return []string{"register", "class=" + name}
		}
		return []string{name}
	}
	fields := r.fields(n, "kind", "class", "bits", "float", "tiedTo", "earlyClobber", "default", "range", "scale")
	words := []string{r.known(fields["kind"], "kind", table.OperandKinds)}
	add := func(key, word string) {
		if fields[key] != nil && word != "" {
			words = append(words, word)
		}
	}
	flag := func(key, word string) {
		if r.boolean(fields[key]) {
			words = append(words, word)
		}
	}
	add("class", "class="+r.known(fields["class"], "class", r.classes))
	add("bits", "bits="+strconv.Itoa(r.number(fields["bits"], 1, 64)))
	add("tiedTo", "tied="+strconv.Itoa(slices.Index(results, r.known(fields["tiedTo"], "result", results))))
	add("default", "default="+strconv.Itoa(r.number(fields["default"], math.MinInt, math.MaxInt)))
	if fields["range"] != nil || fields["scale"] != nil {
		words = append(words, "values="+r.out.Share("values", r.values(n, fields).Field()))
	}
	flag("float", "float")
	flag("earlyClobber", "early-clobber")
	if words[0] == "" {
		isRegister := fields["class"] != nil || fields["tiedTo"] != nil || fields["earlyClobber"] != nil
		switch isImmediate := fields["bits"] != nil || fields["default"] != nil || fields["range"] != nil || fields["scale"] != nil; {
		case isRegister && isImmediate:
			words[0] = "register-or-immediate"
		case isRegister:
			words[0] = "register"
		case isImmediate:
			words[0] = "immediate"
		default:
			words[0] = "any"
		}
	}
	return words
}

// values reads the range and scale of the operand n.
func (r *reader) values(n *yaml.Node, fields map[string]*yaml.Node) table.Values {
	if fields["bits"] != nil {
		r.fail(fields["bits"], "an immediate either wraps at its bits or is held to a range and scale, but not both")
	}
	span := table.Span{First: math.MinInt64, Last: math.MaxInt64, Step: max(1, int64(r.number(fields["scale"], 1, math.MaxInt)))}
	span.First -= span.First % span.Step
	span.Last -= span.Last % span.Step
	if ends := r.items(fields["range"]); len(ends) == 2 {
		least := r.number(ends[0], math.MinInt, math.MaxInt)
		span.First, span.Last = int64(least), int64(r.number(ends[1], least, math.MaxInt))
	} else if fields["range"] != nil {
		r.fail(fields["range"], "expected the least and the greatest value, such as [0, 255]")
	}
	values := table.Values{span}
	if span.First%span.Step != 0 || span.Last%span.Step != 0 {
		r.fail(n, "both ends of the range must be multiples of the scale, %d", span.Step)
	} else if at := fields["default"]; at != nil && !values.Has(int64(r.number(at, math.MinInt, math.MaxInt))) {
		r.fail(at, "the default must be %s", values)
	}
	return values
}

// commuted returns the field of an opcode's commuted form. Unless told
// otherwise, that is the same opcode with its first two sources swapped.
func (r *reader) commuted(key *yaml.Node, opcodes map[string]opcode, names []string, flagged bool) string {
	op, form := opcodes[key.Value], key.Value
	if op.fields["commuted"] == nil && !flagged {
		return ""
	}
	fields := r.fields(op.fields["commuted"], "opcode", "swap")
	if at := fields["opcode"]; at != nil {
		form = r.known(at, "opcode", names)
		if other := opcodes[form]; other.numDefs != op.numDefs || len(other.operands) != len(op.operands) {
			r.fail(at, "%s must have as many results and sources as %s", form, key.Value)
		}
	}
	sources := op.operands[op.numDefs:]
	swap := sources[:min(2, len(sources))]
	if fields["swap"] != nil {
		swap, key = r.allKnown(fields["swap"], "source", sources), fields["swap"]
	}
	if len(swap) < 2 || len(swap)%2 != 0 || len(slices.Compact(slices.Sorted(slices.Values(swap)))) != len(swap) {
		r.fail(key, "commuting needs pairs of different sources to swap")
	}
	if r.fault != nil {
		return ""
	}
	var pairs [][2]int
	for pair := range slices.Chunk(swap, 2) {
		pairs = append(pairs, [2]int{slices.Index(op.operands, pair[0]), slices.Index(op.operands, pair[1])})
	}
	return form + " " + table.Swapped(len(op.operands), pairs...)
}
