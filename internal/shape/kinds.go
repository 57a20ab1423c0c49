package shape

import (
	"slices"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// maxBits is the widest scalar, and maxLanes the longest vector, that a shape has.
const (
	maxBits  = 128
	maxLanes = 4
)

// breadth says how many kinds of register a reading tries, and how many instructions its calls may make up.
type breadth struct {
	// widths are for the first type that is picked, and further for each later one.
	widths, further []int
	others          []mir.LLT
	calls           int
	isLast          bool // there is no narrower one to fall back on
}

// breadths lists some, the greatest first. They take in the numbers that the rule speaks of, as far as there is room.
func (r *Reader) breadths() []*breadth {
	vector := func(lanes, bits int) mir.LLT { return mir.LLT{Lanes: lanes, Bits: bits} }
	others := []mir.LLT{{Pointer: true}, vector(2, 32), vector(3, 8), vector(2, 1), vector(4, 16), vector(2, 64)}
	many, some, few := []int{1, 2, 3, 4, 5, 8, 16, 24, 32, 33, 64, 65, 128}, []int{1, 3, 8, 16, 32, 64, 65, 128}, []int{1, 6, 32, 64, 128}
	all := []*breadth{
		{many, many, others, 6, false},
		{many, few, others[:4], 6, false},
		{some, []int{1, 3, 16, 128}, others[:3], 4, false},
		{few, []int{1, 3, 64}, others[:2], 4, false},
		{few, []int{3}, others[:2], 4, false},
		{[]int{6, 32}, []int{3}, nil, 3, true},
	}
	for level, b := range all[:len(all)-1] {
		var spoken []int
		for _, n := range r.Numbers {
			for near := int64(-1); near <= 1; near++ {
				if n > 2 && n+near <= maxBits && (near == 0 || level < 3) {
					spoken = append(spoken, int(n+near))
				}
			}
		}
		b.widths, b.further = sorted(slices.Concat(b.widths, spoken)), sorted(slices.Concat(b.further, spoken))
	}
	return all
}

// pickType picks one of the breadth's, or one that goes with those that are there. withParts adds halves and doubles.
func (r *reading) pickType(withParts bool) mir.Sym {
	var types []mir.LLT
	add := func(t mir.LLT) {
		if (t.Pointer || t.Bits > 0 && t.Bits <= maxBits) && !slices.Contains(types, t) {
			types = append(types, t)
		}
	}
	widths, others := r.breadth.widths, r.breadth.others
	if r.typeChoices > 0 {
		widths, others = r.breadth.further, others[:min(len(others), 2)]
	}
	for _, bits := range widths {
		add(mir.LLT{Bits: bits})
	}
	for _, t := range others {
		add(t)
	}
	for _, reg := range r.order {
		t := r.typeOf(reg.Reg)
		if add(t); t.Lanes > 0 {
			add(mir.LLT{Bits: t.Bits})
			add(mir.LLT{Bits: t.Bits * t.Lanes})
			for _, bits := range []int{1, 8, 64}[:min(len(r.breadth.further), 3)] {
				add(mir.LLT{Bits: bits, Lanes: t.Lanes})
			}
		} else if withParts || r.breadth.others != nil {
			add(mir.LLT{Bits: t.Bits, Lanes: 2})
		}
		if withParts && t.Lanes == 0 {
			add(mir.LLT{Bits: 2 * t.Bits})
			add(mir.LLT{Bits: t.Bits / 2})
		}
	}
	r.typeChoices++
	return pick(r, types).Sym()
}

// pickClass picks a class within some limits, which may be nil: one of each file and width, and each that the rule names.
func (r *reading) pickClass(limits []*targets.Class) *targets.Class {
	limits = slices.DeleteFunc(limits, func(c *targets.Class) bool { return c == nil })
	var classes []*targets.Class
	for k, class := range slices.Concat(r.Set.Examples.Classes, r.Classes) {
		for _, limit := range limits {
			if class != nil {
				class = r.Set.Target.CommonSubclass(class, limit)
			}
		}
		isLike := func(other *targets.Class) bool {
			return other == class || k < len(r.Set.Examples.Classes) && other.File == class.File && other.Bits == class.Bits
		}
		if class != nil && !slices.ContainsFunc(classes, isLike) {
			classes = append(classes, class)
		}
	}
	if len(classes) == 0 && len(limits) > 0 {
		return limits[0]
	} else if len(classes) == 0 {
		giveUp("the semantics have no examples of classes")
	}
	return pick(r, classes)
}

// recipe sums up a reading that has fired.
func (r *reading) recipe() Recipe {
	recipe := r.Recipe
	recipe.scope = new(scope)
	for _, i := range r.code {
		recipe.Opcodes += i.opcode.Name.String() + " "
	}
	for _, reg := range r.order {
		t, s := r.typeOf(reg.Reg), recipe.scope
		switch recipe.Bits = max(recipe.Bits, t.Bits*max(t.Lanes, 1)); {
		case t.Lanes > 0:
			s.others = append(s.others, "short vectors")
		case t.Pointer:
			s.others = append(s.others, "p0 pointers")
		case t.Bits > 0 && !reg.isNew:
			s.widths = append(s.widths, t.Bits)
		case r.classOf(reg.Reg) != nil && r.classOf(reg.Reg).File != "":
			s.classes = append(s.classes, r.classOf(reg.Reg).File)
		}
	}
	return recipe
}
