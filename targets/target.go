// Package targets describes instruction sets: opcodes and their operands,
// registers and their classes, CPUs and their features.
//
// It answers questions and decides nothing. The shipped targets are tables
// generated from LLVM 22, and Parse reads a user's own from YAML. Everything is
// decoded on first use and is safe for concurrent use. The slices and structs
// that it hands out are shared, and must not be changed.
package targets

//go:generate go run ./internal/gen

import (
	_ "embed"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/targets/amdgpu"
	"github.com/rewrite/rewrite/targets/internal/custom"
	"github.com/rewrite/rewrite/targets/internal/encoding"
	"github.com/rewrite/rewrite/targets/internal/table"
	"github.com/rewrite/rewrite/targets/internal/view"
	"github.com/rewrite/rewrite/targets/mir"
)

var (
	//go:embed generic/tables.tsv
	genericTable string
	//go:embed amdgpu/tables.tsv
	amdgpuTable string
	//go:embed spirv/tables.tsv
	spirvTable string
	//go:embed aarch64/tables.tsv
	aarch64Table string
	//go:embed x86/tables.tsv
	x86Table string
	//go:embed riscv/tables.tsv
	riscvTable string
)

var (
	generic = &Target{Name: "generic", table: table.Table(genericTable)}
	shipped = []*Target{
		generic,
		{Name: "amdgpu", table: table.Table(amdgpuTable), code: amdgpu.Code},
		{Name: "spirv", table: table.Table(spirvTable), code: view.Code{NoRestart: "it keeps SPIR-V's types and execution modes outside the machine IR"}},
		{Name: "aarch64", table: table.Table(aarch64Table), code: encoding.AArch64},
		{Name: "x86", table: table.Table(x86Table), code: encoding.X86},
		{Name: "riscv", table: table.Table(riscvTable)},
	}
)

// Target is one instruction set.
type Target struct {
	Name string

	table table.Table
	code  view.Code

	opcodes   cache[Opcode]
	classes   cache[Class]
	registers cache[Register]
	indices   cache[subRegIndex]
	reserved  cache[bool]
	constant  cache[bool]
	landings  cache[[]string]     // by opcode
	checks    cache[[]view.Check] // by opcode

	properties, relations, classOrder, operandNames, placeholders lazy[[]string]
	ambient, frame                                                lazy[[]mir.Reg]
	clearsUpperBits                                               lazy[bool]
	customMasks                                                   memo[string, map[mir.Reg]bool]
	valueSets                                                     memo[string, *valueSet]
	propertyNumbers                                               lazy[map[string]Property]
	operandLists                                                  memo[string, operandList] // many opcodes share each
	traitSets                                                     memo[string, traits]
	sets                                                          memo[[2]string, table.Set]
	byWidth                                                       memo[int, []*Class]
	narrowed                                                      memo[narrowingKey, *Class]
	parts                                                         cache[[]mir.Reg]
	groupNames                                                    lazy[[]string]
	supers                                                        memo[superKey, mir.Reg]
	byIndex                                                       memo[fileAndWidth, map[int]mir.Reg]
	saved                                                         memo[[2]string, []mir.Reg] // by triple and convention
	subtargets                                                    memo[[3]string, *Subtarget]
}

// Lookup returns the shipped target of a name, or nil.
func Lookup(name string) *Target {
	for _, t := range shipped {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// Names lists the shipped targets.
func Names() []string {
	var names []string
	for _, t := range shipped {
		names = append(names, t.Name)
	}
	return names
}

// Generic returns the target that has only the opcodes that all targets share.
func Generic() *Target { return generic }

// ForTriple returns the shipped target of a triple, or Generic.
func ForTriple(triple string) *Target {
	for _, t := range shipped {
		if t.MatchesTriple(triple) {
			return t
		}
	}
	return generic
}

// Parse reads a user's own target from the YAML that docs/targets.md describes.
// The file name is for errors, which are *mir.Error.
func Parse(file string, yamlText []byte) (*Target, error) {
	name, described, err := custom.Read(file, yamlText, generic.table)
	if err != nil {
		return nil, err
	}
	return &Target{Name: name, table: described}, nil
}

// Triple returns a triple that selects t, or "" if none does.
func (t *Target) Triple() string {
	if patterns := t.table.List("triples"); len(patterns) > 0 {
		return strings.TrimSuffix(patterns[0], "*")
	}
	return ""
}

// MatchesTriple reports whether a triple, or its architecture, is one of t's.
func (t *Target) MatchesTriple(triple string) bool {
	architecture, _, _ := strings.Cut(triple, "-")
	patterns := t.table.List("triples")
	return matchesAny(patterns, architecture) || matchesAny(patterns, triple)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

// OpcodeNames yields in order the opcodes that start with prefix, generic ones included.
func (t *Target) OpcodeNames(prefix string) iter.Seq[string] {
	if t == generic {
		return t.table.Names("opcode", prefix)
	}
	return func(yield func(string) bool) {
		shared := slices.Collect(generic.OpcodeNames(prefix))
		for own := range t.table.Names("opcode", prefix) {
			for ; len(shared) > 0 && shared[0] < own; shared = shared[1:] {
				if !yield(shared[0]) {
					return
				}
			}
			if !yield(own) {
				return
			}
		}
		slices.Values(shared)(yield)
	}
}

// Property returns the property of a name.
func (t *Target) Property(name string) (Property, bool) {
	p, ok := t.propertyNumbers.get(func() map[string]Property {
		numbers := map[string]Property{}
		for p, name := range t.PropertyNames() {
			numbers[name] = Property(p)
		}
		return numbers
	})[name]
	return p, ok
}

// PropertyNames lists the properties of opcodes, indexed by Property.
func (t *Target) PropertyNames() []string {
	return t.properties.get(func() []string { return slices.Concat(table.CommonProperties, t.table.List("properties")) })
}

// OperandNames lists in order the names that operands and their groups have.
func (t *Target) OperandNames() []string {
	return t.operandNames.get(func() []string { return slices.Clip(t.table.List("operands")) })
}

// OperandGroup returns the names of the operands that a name such as "address" stands for, or nil.
func (t *Target) OperandGroup(name string) []string { return t.table.Find("group", name).Words(0) }

// OperandGroupNames lists in order the names that OperandGroup knows.
func (t *Target) OperandGroupNames() []string {
	return t.groupNames.get(func() []string { return slices.Collect(t.table.Names("group", "")) })
}

// NamesByRole reports whether the names of operands are derived from their roles and positions, and are not the target's own.
func (t *Target) NamesByRole() bool { return t.table.Find("list", "names-by-role") != nil }

// DisjointSpaces reports whether no address of space a names a byte of space b.
func (t *Target) DisjointSpaces(a, b int) bool {
	x, knownA := t.code.Memories[a]
	y, knownB := t.code.Memories[b]
	return knownA && knownB && x != y
}

// RelationNames lists the relations between opcodes; see Opcode.Related.
func (t *Target) RelationNames() []string {
	return t.relations.get(func() []string { return t.table.List("relations") })
}

// FeatureNames lists in order LLVM's features and those derived from them.
func (t *Target) FeatureNames() []string {
	names := slices.AppendSeq(t.table.List("derived"), t.table.Names("feature", ""))
	slices.Sort(names)
	return slices.Compact(names)
}

// CPUNames lists the CPUs in order.
func (t *Target) CPUNames() []string { return slices.Collect(t.table.Names("cpu", "")) }

// IsBarrier reports whether control never falls through an opcode.
func (t *Target) IsBarrier(op mir.Sym) bool {
	o := t.Opcode(op)
	return o != nil && o.Is(IsBarrier)
}

// lazy is a value that is computed on first use.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

// cache remembers what each symbol decodes to, nil included.
type cache[T any] struct {
	entries mir.SymTable[T]
	absent  mir.SymTable[struct{}]
}

func (c *cache[T]) get(sym mir.Sym, decode func(mir.Sym) *T) *T {
	if entry := c.entries.Load(sym); entry != nil || c.absent.Load(sym) != nil {
		return entry
	}
	if value := decode(sym); value != nil {
		return c.entries.Store(sym, value)
	}
	c.absent.Store(sym, new(struct{}))
	return nil
}

// memo remembers a value for each key.
type memo[K comparable, V any] struct {
	lock   sync.RWMutex
	values map[K]V
}

func (m *memo[K, V]) find(key K) (V, bool) {
	m.lock.RLock()
	defer m.lock.RUnlock()
	value, ok := m.values[key]
	return value, ok
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, ok := m.find(key)
	if ok {
		return value
	}
	value = compute()
	m.lock.Lock()
	defer m.lock.Unlock()
	if first, ok := m.values[key]; ok {
		return first
	}
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
	return value
}
