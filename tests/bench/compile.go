package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

const peephole = `target amdgpu
rule and-of-not {
  match
    %n = S_NOT_B32 %y
    %d = S_AND_B32 %x, %n
  where oneUse(n)
  replace %d = S_ANDN2_B32 %x, %y
}
`

// firingPeephole changes functions, which LLVM's verifier then checks before and after.
const firingPeephole = `target amdgpu
rule double-by-add {
  match
    %one = S_MOV_B32 1
    %d = V_LSHLREV_B32_e64 %one, %x
  replace %d = V_ADD_U32_e64 %x, %x, 0
}
`

const oneFunction = `target triple = "amdgcn-amd-amdhsa"
define i32 @f(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %r = select i1 %less, i32 %a, i32 7
  ret i32 %r
}
`

// insideLLC measures whole compilations, with all their processes, against plain llc.
func insideLLC(ir string) {
	must(exec.Command(rewrite, "plugin").Output())
	heading("Inside llc: rewrite compile / llc", "File", "Rules", "CPU, ms", "Ratio", "Wall, ms")
	names := []string{"the three shipped passes", "a peephole that finds nothing", "a peephole that fires"}
	for _, file := range []string{ir, write("one-function.ll", oneFunction)} {
		command := func(start ...string) []string {
			return append(start, "-mcpu=gfx90a", "-o", filepath.Join(scratch, "out.s"), file)
		}
		s := measure(command(*llc), command(rewrite, "compile"), command(rewrite, "compile", "-rules", write("quiet.rules", peephole)),
			command(rewrite, "compile", "-rules", write("firing.rules", firingPeephole)))
		for k, ours := range s[1:] {
			fmt.Printf("| %s | %s | %.0f / %.0f | %.2f | %.0f / %.0f |\n", filepath.Base(file), names[k], ours.cpu, s[0].cpu, ours.cpu/s[0].cpu, ours.wall, s[0].wall)
		}
	}
}
