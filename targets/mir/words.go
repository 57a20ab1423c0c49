package mir

import (
	"strings"
)

// word is what a name means wherever it stands.
type word struct {
	name      string
	sym       Sym
	instrFlag InstrFlags
	regFlag   RegFlags
	debug     bool // as an opcode
}

// regFlagWords lists the register flags in the order that llc prints them.
var regFlagWords = []word{
	{name: "implicit-def", regFlag: Implicit | Def},
	{name: "implicit", regFlag: Implicit},
	{name: "def", regFlag: Def},
	{name: "internal", regFlag: Internal},
	{name: "dead", regFlag: Dead},
	{name: "killed", regFlag: Killed},
	{name: "undef", regFlag: Undef},
	{name: "early-clobber", regFlag: EarlyClobber},
	{name: "renamable", regFlag: Renamable},
	{name: "debug-use", regFlag: DebugUse},
}

const wordCacheBits = 10

// wordCache stands before the symbol table, which needs a lock and a full hash.
type wordCache [1 << wordCacheBits]word

// lookup returns the meaning of a name. It is valid until the next lookup.
func (c *wordCache) lookup(name string) *word {
	hash := uint64(len(name))
	if n := len(name); n >= 8 {
		hash += load64(name) + 31*load64(name[n-8:]) + 961*load64(name[n/2-4:])
	} else {
		for k := range n {
			hash = hash<<8 | uint64(name[k])
		}
	}
	slot := (hash ^ hash>>29) * 0x9e3779b97f4a7c15 >> (64 - wordCacheBits)
	w := &c[slot]
	if w.name == name {
		return w
	}
	other := &c[slot^1]
	if other.name == name {
		return other
	}
	sym := Intern(name)
	*other, *w = *w, word{name: sym.String(), sym: sym, instrFlag: InstrFlag(name), debug: strings.HasPrefix(name, "DBG_")}
	for _, flag := range regFlagWords {
		if flag.name == name {
			w.regFlag = flag.regFlag
		}
	}
	return w
}

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// numbering maps the numbers of registers or blocks to values above zero. Its
// memory is bounded by limit and the count of numbers, not by their size.
type numbering struct {
	limit  uint32
	dense  []int32
	sparse map[uint32]int32
}

func (n *numbering) reset(limit int) {
	clear(n.dense)
	*n = numbering{limit: uint32(limit), dense: n.dense[:0]}
}

func (n *numbering) get(number uint32) int32 {
	if uint64(number) < uint64(len(n.dense)) {
		return n.dense[number]
	}
	return n.sparse[number]
}

func (n *numbering) set(number uint32, value int32) {
	if number >= n.limit {
		if n.sparse == nil {
			n.sparse = map[uint32]int32{}
		}
		n.sparse[number] = value
		return
	}
	for int(number) >= len(n.dense) {
		n.dense = append(n.dense, 0)
	}
	n.dense[number] = value
}
