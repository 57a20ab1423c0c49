package rewriter_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator makes random rules and functions. Scalar instructions with no operands are what searches pass and seek,
// and generic ones carry values.
type generator struct{ *rand.Rand }

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }

// sometimes returns one of from, or in all but one of n calls "".
func (g generator) sometimes(n int, from ...string) string {
	if g.IntN(n) != 0 {
		return ""
	}
	return g.pick(from...)
}

const randomPrelude = `target amdgpu
set Sought = S_SLEEP | S_SETPRIO
set Binary = G_ADD | G_SUB | G_AND
table cost { S_WAKEUP: 0, S_SLEEP: 3, _: 1 }
option bound = 4
const Small = filter(0..9, # < 3)
fact level(reg): int
fact trail(reg): [int]
func weight(i) {
  case nop { match i: S_NOP #n
    yield n }
  case free { match i: S_BARRIER
    yield 0 }
  case rest { yield 1 }
}
func listed(i) = cost[i]
func byUses(i) = useCount(first(i.defs)) ?? 1
func byFact(i) = level(first(i.defs)) ?? 1
func byNeighbour(i) = i.next in S_NOP ? 0 : 1
func noisy(i) {
  because "passed {i.line}"
  yield 1
}
action lower(u, r: reg) {
  case sub { match u: %e = G_SUB %a, %b
    replace %e = G_AND %a, %b }
  case mark { match u: %e = G_ADD _, _
    set level(e) = max(level(e) ?? 0, 2) }
  case other { where u in G_AND || useCount(r) > 2 }
}
`

// search returns a "find" from i that binds o, and the steps that judge and show an offer.
func (g generator) search(style int) string {
	var within, as, track string
	by := g.sometimes(2, "by weight", "by weight", "by listed", "by byUses", "by byFact", "by byNeighbour", "by noisy")
	guards := []string{"true", "true", "false", "o.line < i.line", "o.line % 3 == 0", "o.block != i.block", "o.line % 4 in Small", "o.line % 2 == max(i.line % 2, 0)"}
	untils := []string{"o in S_SETPRIO", "o in Sought", "o in S_BARRIER", "o.simm16 == 2", "o.prev in S_BARRIER", "level(first(o.defs)) == 2", "o.line == i.line - 9"}
	shown := "{o.line} {o.opcode}"
	if style != unbounded {
		if within = g.pick("within 2", "within 3", "within 6", "within bound"); style == anyClauses {
			within = g.pick("", "", "within 12", "within 1 + i.line % 7")
		}
		if as = g.sometimes(2, "as gap"); as != "" {
			guards, untils, shown = append(guards, "gap > 1", "gap > 3"), append(untils, "gap > 9"), shown+" {gap}"
		}
		if track = g.sometimes(3, "track n = 0 then min(n + (o in S_NOP ? 1 : 0), 3)\n track seen = false then seen || o in S_BARRIER"); track != "" {
			guards, untils, shown = append(guards, "n == 1", "seen"), append(untils, "n > 1"), shown+" {n} {seen}"
		}
	}
	until := g.sometimes(2+2*(style%2), untils...)
	if until != "" {
		until = "until " + until
	}
	return fmt.Sprintf("find o: %s %s %s %s %s %s %s\n %s\n %s\n where %s\n because \"%s\"\n",
		g.pick("Sought", "Sought", "S_SLEEP", "S_SLEEP 1", "S_SLEEP #slept", "G_SUB", "S_ICACHE_INV"), g.pick("before", "before", "after"),
		g.pick("i", "i", "i", "i", "i", "i.block.end"), g.sometimes(5, "in block"), within, by, as, track, until, g.pick(guards...), shown)
}

// The styles of search. A rule file keeps to one, so that its searches meet in what they remember.
const (
	unbounded = iota
	window
	anyClauses
)

func (g generator) edit() string {
	return g.pick("insert after i: S_WAKEUP", "insert before i: S_NOP 2", "insert before i:\n S_WAKEUP\n S_NOP 1\n S_WAKEUP", "insert at i.block.start: S_NOP 3",
		"insert at (first(i.block.preds) ?? i.block).end: S_NOP 3", "insert after i: S_SLEEP 1", "insert before i: S_ICACHE_INV", "erase i", "erase i.prev", "erase i.next",
		"set i.prev.simm16 = 2", "replace S_BARRIER", "bundle i through i.next", "bundle i through i.next\n unbundle i", "insert at i.block.end: S_BRANCH ?(last(i.block.succs))") + "\n"
}

// searchRule returns one that shows what it finds, and may change the code before or after.
func (g generator) searchRule(style int) string {
	text := "match i: " + g.pick("_", "S_NOP", "S_WAKEUP", "S_WAKEUP", "S_BARRIER", "S_NOP 1") + "\n"
	switch g.IntN(8) {
	case 0:
		return text + g.edit()
	case 1:
		return text + "let most = furthest(i)\n where most > 0\n warn \"{most}\"\n"
	case 2:
		text += g.edit()
	}
	if text += g.search(style) + "warn \"{o.line}\"\n"; g.IntN(3) == 0 {
		text += g.pick(g.edit(), g.edit(), "erase o\n")
	}
	return text
}

// valueRule returns one about registers.
func (g generator) valueRule() string {
	pattern := g.pick("match i: %d = Binary %x, %y", "match i: %d = G_ADD %x, %y", "match i: %d = exactly G_SUB %x, %y",
		"match\n %y = G_CONSTANT #k\n i: %d = Binary %x, %y\n where k == 1", "match\n %t = G_ADD %x, _\n i: %d = Binary %t, %y", "match i: %d = Binary %x, %y\n match %x = G_SUB _, _")
	guard := g.pick("true", "oneUse(x)", "useCount(d) == 0", "useCount(y) > 2", "level(x) == 2", "level(d) == nil", "2 in trail(y)", "x.def in G_AND",
		"any(d.users, # in G_AND)", "i.prev in Binary", "x.def.block == i.block", "loopDepth(i.block) > 0", "live(x, i.next)", "has(\"dpp\") && i in G_ADD", "i.line * 2 in map(0..200, # * 3)")
	return pattern + "\n where " + guard + "\n" + g.pick(
		"replace %d = G_AND %x, %y", "replace %d = G_SUB %y, %x", "replace %d with %x", "erase i", "replace %d with undef\n erase i",
		"set level(d) = min((level(x) ?? 0) + 1, 3)", "set level(y) = 2", "set trail(d) = [level(x) ?? 2, 1]", "set i.operands[2] = x",
		"each u of %d do lower(u, d)", "do lower(x.def, x)", "each r in [x, y] {\n set level(r) = 1\n}",
		"find r in [y, x]\n where r.def in Binary\n replace %d = G_AND %r, %r",
		"ensure before i: %c:_(s32) = G_CONSTANT 1\n replace %d = G_AND %x, %c",
		"new %f: _(s32)\n insert before i: %f = G_FREEZE %x\n replace %d = G_AND %f, %y", "retype %d: vgpr_32",
		"var v: like(%d)\n define v = %d in i.block\n replace %d = G_AND ?(v.onEntry(i.block)), %x",
		"unchecked motion \"a test\"\n preserves $scc\n replace at i.block.end: %d = G_AND %x, %y",
		"where i.line % 64 == 0\n error \"stop\"") + "\n"
}

// branchRule returns one that changes the graph, or whose result depends on it.
func (g generator) branchRule() string {
	return g.pick("match i: S_CBRANCH_SCC1 _\n where i.line % 3 > 0\n erase i", "match i: S_CBRANCH_SCC1 ?to\n replace S_BRANCH ?to",
		"match i: S_CBRANCH_SCC1 ?to\n where to.destination.number > i.block.number\n set i.operands[0] = to.destination.next",
		"match i: S_WAKEUP\n where len(i.block.preds) == 1\n replace S_BARRIER", "match i: S_NOP 1\n where loopDepth(i.block) == 0\n erase i") + "\n"
}

// race returns rules whose edits change only how far away the matches of a remembered search are.
func (g generator) race() string {
	return fmt.Sprintf(`phase p { stage s once %s }
rule show { match i: S_WAKEUP
  find o: Sought %s i %s
  where %s
  warn "{o.line}" }
rule shift { match i: S_BARRIER|S_NOP
  %s
}
`, g.pick("", "bottom-up"), g.pick("before", "after"), g.sometimes(3, "by weight"), g.pick("true", "o.block != i.block", "o.line % 3 == 0"),
		g.pick("erase i", "insert before i:\n S_NOP 1\n S_NOP 1", "insert at i.block.start: S_NOP 1"))
}

// maze returns a function whose edges take no heed of the layout, so that a sweep edits what earlier walks have passed.
func (g generator) maze() string {
	const blocks = 12
	text := "---\nname: f\nbody: |\n"
	for b := range blocks {
		next := 1 + g.IntN(blocks-1)
		text += fmt.Sprintf("  bb.%d:\n    successors: %%bb.%d, %%bb.%d\n", b, next, 1+(next+g.IntN(blocks-2))%(blocks-1))
		for range 1 + g.IntN(8) {
			if g.IntN(15) == 0 {
				text += "    S_SLEEP 1\n"
			}
			text += "    " + g.pick("S_WAKEUP", "S_NOP 1", "S_BARRIER") + "\n"
		}
	}
	return text
}

func (g generator) rules() string {
	style := g.IntN(3)
	text := randomPrelude + "func max furthest(i) {\n"
	for k := range 2 {
		text += fmt.Sprintf("case c%d {\n match i: %s\n %s yield o.line %% 5\n}\n", k, g.pick("_", "S_NOP"), g.search(style))
	}
	text += fmt.Sprintf("}\nphase p {\n stage first once %s\n stage second %s %s\n}\n", g.pick("", "bottom-up"), g.sometimes(4, "once"), g.pick("", "bottom-up", "top-down"))
	for k := range 8 {
		if k == 5 {
			text += "phase p stage second\n"
		}
		if g.IntN(3) == 0 {
			text += fmt.Sprintf("rule b%d {\n %s}\n", k, g.branchRule())
		}
		if k < 4 || g.IntN(6) == 0 {
			text += fmt.Sprintf("rule r%d {\n %s}\n", k, g.searchRule(style))
		} else {
			text += fmt.Sprintf("rule r%d {\n %s}\n", k, g.valueRule())
		}
	}
	return text
}

// function returns one with joins, and perhaps loops and a layout that goes against its edges. Some have few
// instructions that are sought, so that walks are long.
func (g generator) function() string {
	var text strings.Builder
	text.WriteString("---\nname: f\nbody: |\n")
	blocks, rarity, loops := 1+g.IntN(6), 4+g.IntN(30), g.IntN(2) == 0
	values, shared := 0, 0
	for b := range blocks {
		fmt.Fprintf(&text, "  bb.%d:\n", b)
		branch := ""
		if other := 1 + g.IntN(max(1, blocks-1)); b+1 < blocks && other != b+1 && (loops || other > b) {
			branch = fmt.Sprintf("    S_CBRANCH_SCC1 %%bb.%d, implicit undef $scc\n", other)
			fmt.Fprintf(&text, "    successors: %%bb.%d, %%bb.%d\n", b+1, other)
		} else if b+1 == blocks && b > 0 && loops {
			fmt.Fprintf(&text, "    successors: %%bb.%d\n", other)
		}
		first := values
		source := func() int {
			k := g.IntN(shared + values - first)
			if k >= shared {
				k += first - shared
			}
			return k
		}
		for k := range max(g.IntN(30), 2-b) {
			switch {
			case b == 0 && k < 2:
				fmt.Fprintf(&text, "    %%%d:_(s32) = G_CONSTANT i32 %[1]d\n", values)
				values++
			case g.IntN(rarity) == 0:
				text.WriteString("    " + g.pick("S_SLEEP 1", "S_SLEEP 2", "S_SETPRIO 1") + "\n")
			case g.IntN(4) == 0:
				fmt.Fprintf(&text, "    %%%d:_(s32) = %s %%%d, %%%d\n", values, g.pick("G_ADD", "G_ADD", "G_SUB", "G_AND"), source(), source())
				values++
			default:
				text.WriteString("    " + g.pick("S_NOP 0", "S_NOP 1", "S_NOP 2", "S_WAKEUP", "S_WAKEUP", "S_WAKEUP", "S_BARRIER", "DBG_VALUE $noreg") + "\n")
			}
		}
		if text.WriteString(branch); b == 0 {
			shared = values
		}
	}
	return text.String()
}
