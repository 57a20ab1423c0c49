package custom

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/rewrite/rewrite/targets/internal/table"
)

const maxBits = math.MaxUint16

type register struct {
	bits  int
	units []int
	parts map[string]string // by index
}

type class struct {
	name    string
	bits    int
	members map[string]bool
}

type span struct{ offset, bits int }

func (r *reader) readRegisters(top map[string]*yaml.Node) {
	indices := r.readIndices(top["subRegisters"])
	registers := map[string]*register{}
	declare := func(at *yaml.Node, bits int) *register {
		name := r.name(at)
		if registers[name] == nil {
			if len(registers) > math.MaxUint16 {
				r.fail(at, "a target can have at most %d registers", len(registers))
			}
			registers[name] = &register{units: []int{len(registers)}}
		}
		registers[name].bits = max(registers[name].bits, bits)
		return registers[name]
	}
	var classes []class
	for key, value := range r.entries(top["classes"]) {
		fields := r.fields(value, "bits", "registers")
		c := class{key.Value, r.number(fields["bits"], 1, maxBits), map[string]bool{}}
		for _, item := range r.items(fields["registers"]) {
			declare(item, c.bits)
			c.members[item.Value] = true
		}
		classes = append(classes, c)
	}
	r.addClasses(classes)

	// A register with parts has their units, so the parts must be settled first.
	unsettled := map[string]bool{}
	for _, name := range r.keys(top["registers"]) {
		unsettled[name] = true
	}
	indexNames := sortedKeys(indices)
	for key, value := range r.entries(top["registers"]) {
		fields := r.fields(value, "bits", "parts")
		whole := declare(key, r.number(fields["bits"], 1, maxBits))
		whole.parts = map[string]string{}
		var units []int
		covered := 0
		for index, name := range r.entries(fields["parts"]) {
			bits := indices[r.known(index, "sub-register index", indexNames)].bits
			if unsettled[r.name(name)] {
				r.fail(name, "describe the part %q above %q", name.Value, key.Value)
			}
			whole.parts[index.Value] = name.Value
			units, covered = append(units, declare(name, bits).units...), covered+bits
		}
		if len(units) == 0 || covered < whole.bits {
			units = append(units, whole.units...)
		}
		slices.Sort(units)
		whole.units, unsettled[key.Value] = slices.Compact(units), false
	}
	for name, reg := range registers {
		r.out.Add("register", name, strconv.Itoa(reg.bits), "", "-1", table.Join(reg.units), table.Pairs(reg.parts))
	}
	r.registers = sortedKeys(registers)
	ambient := r.allKnown(top["ambient"], "register", r.registers)
	r.out.List("ambient", ambient)
	reserved := slices.Concat(ambient, r.allKnown(top["reserved"], "register", r.registers))
	if n := top["stackPointer"]; n != nil {
		reserved = append(reserved, r.known(n, "register", r.registers))
	}
	r.out.List("reserved", reserved)
	r.out.List("constant", r.allKnown(top["constant"], "register", r.registers))
	if r.boolean(top["clearsUpperBits"]) {
		r.out.List("clears-upper-bits", []string{"true"})
	}
	r.out.List("banks", r.names(top["banks"]))
}

// readIndices gives each index a lane for every stretch of bits between the
// places where some index starts or ends.
func (r *reader) readIndices(n *yaml.Node) map[string]span {
	const maxLanes = 64
	indices := map[string]span{}
	var edges []int
	for key, value := range r.entries(n) {
		fields := r.fields(value, "offset", "bits")
		if fields["bits"] == nil {
			r.fail(key, "the index %q needs bits", key.Value)
		}
		s := span{r.number(fields["offset"], 0, maxBits), r.number(fields["bits"], 1, maxBits)}
		indices[key.Value] = s
		edges = append(edges, s.offset, s.offset+s.bits)
		slices.Sort(edges)
		if edges = slices.Compact(edges); len(edges) > maxLanes+1 {
			r.fail(key, "the indices cut a register into more than %d pieces", maxLanes)
		}
	}
	for name, s := range indices {
		var lanes uint64
		for lane, edge := range edges {
			if s.offset <= edge && edge < s.offset+s.bits {
				lanes |= 1 << lane
			}
		}
		r.out.Add("index", name, strconv.Itoa(s.offset), strconv.Itoa(s.bits), fmt.Sprintf("%x", lanes))
	}
	return indices
}

// addClasses makes a class a subclass of each of its width that has all its registers.
func (r *reader) addClasses(classes []class) {
	slices.SortStableFunc(classes, func(a, b class) int { return cmp.Compare(len(b.members), len(a.members)) })
	for _, c := range classes {
		var subclasses []int
		for id, d := range classes {
			if d.name == c.name || d.bits == c.bits && c.holds(d) {
				subclasses = append(subclasses, id)
			}
		}
		r.classes = append(r.classes, c.name)
		r.out.Add("class", c.name, strconv.Itoa(c.bits), "", table.FormatSet(sortedKeys(c.members)), table.Bitmap(subclasses))
	}
	r.out.List("classes", r.classes)
}

func (c class) holds(d class) bool {
	for member := range d.members {
		if !c.members[member] {
			return false
		}
	}
	return len(d.members) > 0
}
