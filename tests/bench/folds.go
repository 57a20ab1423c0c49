package main

import (
	"fmt"
	"os"
	"strings"
)

const foldLoad = `target x86
rule fold-load {
  match
    %v = MOV32rm ?b, #s, ?i, ?o, ?g
    %d = ADD32rr %x, %v
  where oneUse(v)
  replace %d = ADD32rm %x, ?b, #s, ?i, ?o, ?g
}
`

// loadsThenAdds returns a function whose loads all stand above their readers, so
// that the safety conditions ask about a long way for each fold.
func loadsThenAdds(count int, header, base, between string) string {
	var code strings.Builder
	fmt.Fprintf(&code, "---\nname: f\n%sbody: |\n  bb.0:\n    liveins: $rdi, $esi\n    %%p:gr64 = COPY $rdi\n    %%s0:gr32 = COPY $esi\n", header)
	for n := range count {
		fmt.Fprintf(&code, "    %%v%d:gr32 = MOV32rm %s, 1, $noreg, %d, $noreg :: (load (s32))\n", n, base, 4*n)
	}
	code.WriteString(between)
	for n := range count {
		fmt.Fprintf(&code, "    %%s%d:gr32 = ADD32rr %%s%d, %%v%d, implicit-def dead $eflags\n", n+1, n, n)
	}
	fmt.Fprintf(&code, "    $eax = COPY %%s%d\n    RET 0, $eax\n", count)
	return code.String()
}

// farFolds times the safety conditions as the way from a load to its reader grows.
func farFolds() {
	heading("Loads folded into far readers, CPU in ms", "Shape", "500", "5,000", "50,000")
	rules := write("fold-load.rules", foldLoad)
	for _, shape := range []struct{ name, header, base, between string }{
		{"One block", "", "%p", ""},
		{"Two blocks", "", "%p", "  bb.1:\n"},
		{"A physical base", "", "$rdi", ""},
		{"Outside SSA", "isSSA: false\n", "%p", ""},
	} {
		fmt.Print("| ", shape.name)
		for _, count := range []int{500, 5_000, 50_000} {
			path := write("folds.mir", loadsThenAdds(count, shape.header, shape.base, shape.between))
			fmt.Printf(" | %.0f", measure([]string{rewrite, "-mtriple=x86_64", "-rules", rules, "-o", os.DevNull, path})[0].cpu)
		}
		fmt.Println(" |")
	}
}
