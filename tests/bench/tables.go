package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

func wholeProcess(inputs []input) {
	heading("Real code: rewrite / llc", "File", "CPU, ms", "Ratio", "Wall, ms", "Memory, MB", "Ratio", "Pass alone, ms", "Ratio")
	for _, in := range inputs {
		s := measure(in.command(rewrite), in.command(*llc), in.command(rewrite, "-j=1", "-time-passes"), in.command(*llc, "-time-passes"))
		ours, theirs := s[0], s[1]
		fmt.Printf("| %s | %.0f / %.0f | 1/%.0f | %.0f / %.0f | %.0f / %.0f | 1/%.1f | %.1f / %.1f | %.1f |\n", in.name(),
			ours.cpu, theirs.cpu, theirs.cpu/ours.cpu, ours.wall, theirs.wall, ours.memory, theirs.memory, theirs.memory/ours.memory,
			s[2].pass, s[3].pass, s[2].pass/s[3].pass)
	}
}

func variations(inputs []input) {
	heading("Cores, coverage and the interpreter", "File", "Speed-up on two cores", "With two processes", "CPU with -coverage", "Pass alone with -interpret")
	for _, in := range inputs {
		under := func(wrapper ...string) []string { return append(wrapper, in.command(rewrite)...) }
		s := measure(under("taskset", "-c", "0"), under("taskset", "-c", "0,1"), under("sh", "-c", `taskset -c 0 "$@" & taskset -c 1 "$@"; wait`, "sh"),
			in.command(rewrite), in.command(rewrite, "-coverage", filepath.Join(scratch, "coverage.json")),
			in.command(rewrite, "-j=1", "-time-passes"), in.command(rewrite, "-j=1", "-time-passes", "-interpret"))
		fmt.Printf("| %s | %.2f | %.2f | %.2f | %.1f |\n", in.name(), s[0].wall/s[1].wall, 2*s[0].wall/s[2].wall, s[4].cpu/s[3].cpu, s[6].pass/s[5].pass)
	}
}

func growth(folders []string) {
	columns := []string{"Shape"}
	var inputs [][]input
	for _, folder := range folders {
		columns, inputs = append(columns, "CPU at "+filepath.Base(folder)+", ms"), append(inputs, readCases(folder))
	}
	heading("Growth: rewrite / llc", append(columns, "Worst step, CPU", "Worst step, memory")...)
	for shape := range inputs[0] {
		row, before, worst := "| "+inputs[0][shape].name(), sample{}, sample{}
		for size, all := range inputs {
			s := measure(all[shape].command(rewrite), all[shape].command(*llc))
			if row += fmt.Sprintf(" | %.0f / %.0f", s[0].cpu, s[1].cpu); size > 0 {
				worst.cpu, worst.memory = max(worst.cpu, s[0].cpu/before.cpu), max(worst.memory, s[0].memory/before.memory)
			}
			before = s[0]
		}
		fmt.Printf("%s | %.1f | %.1f |\n", strings.NewReplacer("+Inf", "none", " / NaN", "").Replace(row), worst.cpu, worst.memory)
	}
}

func write(name, text string) string {
	path := filepath.Join(scratch, name)
	must(0, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func startUp() {
	const head = "---\nname: f\nbody: |\n  bb.0:\n"
	ssa, allocated := "    %0:vgpr_32 = COPY $vgpr0\n", ""
	for k := 0; k < 14; k += 2 {
		ssa += fmt.Sprintf("    %%%d:vgpr_32 = V_MOV_B32_dpp %%0, %%%d, 273, 15, 15, 1, implicit $exec\n", k+1, k)
		ssa += fmt.Sprintf("    %%%d:vgpr_32 = V_XOR_B32_e32 %%%d, %%0, implicit $exec\n", k+2, k+1)
		allocated += "    $vgpr1 = V_MOV_B32_dpp $vgpr1, $vgpr0, 273, 15, 15, 1, implicit $exec\n    $vgpr0 = V_XOR_B32_e32 $vgpr1, $vgpr0, implicit $exec\n"
	}
	heading("A 20-line file with all built-in rules: rewrite / llc", "File", "Wall, ms")
	for _, cpu := range []string{"gfx900", "gfx942", "gfx1100"} {
		for _, in := range []input{
			{write("ssa.mir", head+ssa+"...\n"), "amdgcn-amd-amdhsa", cpu, "gcn-dpp-combine"},
			{write("allocated.mir", head+allocated+"    S_ENDPGM 0\n...\n"), "amdgcn-amd-amdhsa", cpu, "post-RA-hazard-rec"},
		} {
			s := measure([]string{rewrite, "-mtriple=" + in.triple, "-mcpu=" + in.cpu, in.path}, in.command(*llc))
			fmt.Printf("| %s, %s | %.1f / %.1f |\n", in.name(), cpu, s[0].wall, s[1].wall)
		}
	}
}

// manyRules times rules that share their opcodes and differ in a constant, on code that none of them changes.
func manyRules() {
	opcodes, random := []string{"G_ADD", "G_SUB", "G_MUL"}, rand.New(rand.NewPCG(1, 2))
	const functions, size = 1000, 1000
	var code strings.Builder
	for f := range functions {
		fmt.Fprintf(&code, "---\nname: f%d\nbody: |\n  bb.0:\n    %%0:_(s32) = G_IMPLICIT_DEF\n", f)
		for n := 1; n < size; n++ {
			if n%3 == 1 {
				fmt.Fprintf(&code, "    %%%d:_(s32) = G_CONSTANT i32 %d\n", n, -1-random.IntN(1000))
			} else {
				fmt.Fprintf(&code, "    %%%d:_(s32) = %s %%%d, %%%d\n", n, opcodes[random.IntN(3)], max(0, n-1-random.IntN(3)), n-1)
			}
		}
	}
	path := write("many.mir", code.String())
	heading("Matching time per instruction, ns", "Rules", "Automaton", "Interpreter")
	for _, count := range []int{10, 1000} {
		rules := "target generic\n"
		for k := range count {
			rules += fmt.Sprintf("rule r%d {\n  match\n    %%c = G_CONSTANT #k\n    %%t = %s %%x, %%c\n    %%d = %s %%t, %%y\n  where k == %d\n  replace %%d = G_XOR %%x, %%y\n}\n",
				k, opcodes[k%3], opcodes[k/3%3], k)
		}
		command := []string{rewrite, "-rules", write("many.rules", rules), "-j=1", "-time-passes", "-o", os.DevNull}
		short := write("few.mir", code.String()[:strings.Index(code.String(), "---\nname: f4\n")])
		s := measure(append(command, path), append(command[:len(command):len(command)], "-interpret", short))
		fmt.Printf("| %d | %.0f | %.0f |\n", count, s[0].pass*1e6/(functions*size), s[1].pass*1e6/(4*size))
	}
}
