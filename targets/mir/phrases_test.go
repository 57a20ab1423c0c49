package mir

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

// outcome describes the functions of a text, or says where and why it is refused.
func outcome(text string) string {
	_, functions, err := readAll(strings.NewReader(text))
	if refused, ok := errors.AsType[*Error](err); ok {
		refused.Column = 0
		return refused.Error()
	}
	return describe(functions)
}

// A long comment after each operand and opcode makes it no phrase that the parser could know.
func TestKnownPhrasesMeanWhatTheGrammarSays(t *testing.T) {
	results := []string{"$a", "dead $a", "%0", "%0:x", "%1:y", "%1:_", "undef %0.sub:x", "%2:z", "%n:x", "$a~,~ $b"}
	operands := []string{"$a", "$noreg", "killed $a", "implicit $a", "implicit-def dead $b", "0", "7", "-12", "%0", "killed %1", "%00", "%2", "%0.sub", "$a(tied-def 0)", "i8 3", "A", "@g + 4"}
	wrong := []string{"%0:y", "%0$a", "killed", "killed killed $a", "dead $a", "nsw", "$", "%123456789012", "0 0", "", "bb.1"}
	accepted := 0
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 1))
		pick := func(from ...string) string {
			if r.IntN(60) == 0 {
				from = wrong
			}
			return from[r.IntN(len(from))]
		}
		text := "name: f\nregisters:\n  - { id: 0, class: x }\n  - { id: 1, class: y }\nbody: |\n  bb.0:\n    liveins: " + pick("$a", "$b:0x3") + "~, " + pick("$a", "$noreg") + "~\n"
		for range 8 {
			text += "    "
			if r.IntN(3) > 0 {
				text += pick(results...) + "~ = "
			}
			text += pick("A", "nsw~ A", "DBG_VALUE", "b") + "~"
			for k, separator := r.IntN(4), " "; k > 0; k, separator = k-1, ", " {
				text += separator + pick(operands...) + "~"
			}
			text += "\n"
		}
		text += "    ; " + strings.Repeat("-", 8*phraseWords) + "\n"
		got, want := outcome(strings.ReplaceAll(text, "~", "")), outcome(strings.ReplaceAll(text, "~", " /*"+strings.Repeat("-", 8*phraseWords)+"*/"))
		if got != want {
			t.Fatalf("%s\ngives\n%s\nand not\n%s", text, got, want)
		} else if !strings.Contains(got, "error") {
			accepted++
		}
	}
	if accepted < 1000 {
		t.Errorf("only %d functions are well formed", accepted)
	}
}
