package rewriter_test

import (
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

const graphRules = `target x86
rule never {
  match i: JCC_1 _, 0
  erase i
}
rule thread {
  match i: JCC_1 ?to, _
  where len(to.destination.instrs) == 0
  set i.operands[0] = to.destination.next
}
rule known-zero {
  match i: JCC_1 ?to, 4
  let move = to.destination.first
  match move: $ecx = MOV32ri 0
  preserves $ecx
  set i.operands[0] = to.destination.next
}
rule pair {
  match i: NOOP
  where i.next in NOOP
  bundle i through i.next
}
rule part {
  match i: LFENCE
  unbundle i
}
`

// A rule file's tests see neither the lists of a block, nor the header, nor the layout of the text.
// Here a line that starts with "-" is in the input alone, and one with "+" in the output.
func TestTheTextFollowsTheGraph(t *testing.T) {
	rules := loadText(t, graphRules)
	for name, diff := range map[string]string{
		"probabilities are scaled, and call sites keep their blocks": `
 callSites:
-  - { bb: 2, offset: 0 }
+  - { bb: 1, offset: 0 }
 body: |
   bb.0:
-    successors: %bb.1(0x40000000), %bb.2(0x10000000), %bb.3(0x30000000)
-    JCC_1 %bb.1, 0, implicit undef $eflags
+    successors: %bb.2(0x20000000), %bb.3(0x60000000)
     JCC_1 %bb.2, 5, implicit undef $eflags
     JMP_1 %bb.3
 
-  bb.1.gone (align 16):
-    RET 0 ; so does this
-
   bb.2:
     CALL64pcrel32 &f, csr_64
   bb.3:
     RET 0`,
		"a new edge has the probability of the old": `
 body: |
   bb.0:
-    successors: %bb.2(3), %bb.1(1)
-    JCC_1 %bb.2, 5, implicit undef $eflags
+    successors: %bb.3(0x60000000), %bb.1(0x20000000)
+    JCC_1 %bb.3, 5, implicit undef $eflags
   bb.1:
     RET 0
-  bb.2:
   bb.3:
     RET 1`,
		"a register that only passed through is no longer live": `
 tracksRegLiveness: true
 body: |
   bb.0:
     liveins: $eax, $ecx, $edx
   bb.1:
-    liveins: $eax:0x3, $ecx
-    liveins: $edx
+    liveins: $eax:0x3, $edx
     $edx = NOT32r $edx
   bb.2:
-    liveins: $eax, $ecx
-    JCC_1 %bb.4, 0, implicit undef $eflags
+    liveins: $eax
   bb.3:
     liveins: $eax
     RET 0, $eax
-  bb.4:
-    liveins: $ecx
-    RET 0, $ecx`,
		"one whose skipped write is vouched for becomes live": `
 tracksRegLiveness: true
 body: |
   bb.0:
     liveins: $ecx
-    TEST32rr killed $ecx, $ecx, implicit-def $eflags
+    TEST32rr $ecx, $ecx, implicit-def $eflags
   bb.1:
-    liveins: $eflags
-    JCC_1 %bb.3, 4, implicit $eflags
+    liveins: $eflags, $ecx
+    JCC_1 %bb.4, 4, implicit $eflags
   bb.2:
     RET 0
-  bb.3:
-    $ecx = MOV32ri 0
   bb.4:
     liveins: $ecx
     RET 0, $ecx`,
		"bundles are indented": `
 body: |
   bb.0:
-    NOOP ; one
-    NOOP
-    BUNDLE {
-      LFENCE
-      SFENCE
-    }
-    NOOP
-    NOOP
+    BUNDLE {
+      NOOP ; one
+      NOOP
+    }
+    LFENCE
+    SFENCE
+    BUNDLE {
+      NOOP
+      NOOP
+    }`,
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			version := func(other string) string {
				text := "name: f" + ending
				for _, line := range strings.Split(diff, "\n")[1:] {
					if line[:1] != other {
						text += line[1:] + ending
					}
				}
				return text
			}
			if got, _ := apply(t, rules, version("+"), rewriter.Options{Triple: "x86_64"}); got != version("-") {
				t.Errorf("%s: got\n%s\nand not\n%s", name, got, version("-"))
			}
		}
	}
}
