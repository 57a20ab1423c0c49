package rewriter_test

import (
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

const annotationRules = `target x86
rule increment {
  match %d = ADD32ri %x, 1
  replace %d = INC32r %x
}
rule two-steps {
  match %d = ADD32ri %x, 2
  replace
    %t:gr32 = INC32r %x
    %d = INC32r %t
}
rule add-zero {
  match %d = ADD32ri %x, 0
  replace %d with %x
}
rule indirect {
  match CALL64pcrel32 ?g, ...
  replace
    %t:gr64 = MOV64ri ?g
    CALL64r %t
}
rule load-target {
  match CALL64m ?b, #s, ?i, ?o, ?g, ...
  replace
    %t:gr64 = MOV64rm ?b, #s, ?i, ?o, ?g
    CALL64r %t
}
rule exchange {
  match %d = XCHG32rm %x, ?b, #s, ?i, ?o, ?g
  replace %d = LXADD32 %x, ?b, #s, ?i, ?o, ?g
}
rule unused-division {
  match i: DIVSSrr
  erase i
}
rule hoist {
  match i: %d = MOV32ri 9
  where i.block != entry()
  replace at entry().end: %d = MOV32ri 9
}
rule borrow {
  match %d = MOV64ri32 5
  find t in [$r10, $r11]
  replace
    %t = MOV64ri32 6
    %d = LEA64r %t, 1, $noreg, -1, $noreg
}
`

// A rule file's tests see neither annotations, nor the header, nor the IR.
func TestWhatAnInstructionCarries(t *testing.T) {
	const call, flags = "csr_64, implicit $rsp, implicit $ssp", "implicit-def dead $eflags"
	rules := loadText(t, annotationRules)
	for _, c := range []struct {
		name, ir, header, body string
		want                   []string // nil if nothing may change
	}{
		{name: "symbols go round the new code",
			body: "%1:gr32 = ADD32ri %0, 2, " + flags + ", pre-instr-symbol <mcsymbol .La>, post-instr-symbol <mcsymbol .Lb>",
			want: []string{"INC32r %0, " + flags + ", pre-instr-symbol <mcsymbol .La>\n", "INC32r %2, " + flags + ", post-instr-symbol <mcsymbol .Lb>\n"}},
		{name: "a symbol needs an instruction", body: "%1:gr32 = ADD32ri $esi, 0, " + flags + ", pre-instr-symbol <mcsymbol .La>"},
		{name: "those of a call stay on the call",
			body: "CALL64m $rdi, 1, $noreg, 0, $noreg, " + call + ", pre-instr-symbol <mcsymbol .La>, heap-alloc-marker !0, cfi-type 7",
			want: []string{"CALL64r %1, " + call + ", pre-instr-symbol <mcsymbol .La>, heap-alloc-marker !0, cfi-type 7\n"}},
		{name: "sections and relaxations stay on the access",
			body: "%1:gr32 = XCHG32rm %0, $rdi, 1, $noreg, 0, $noreg, pcsections !0, mmra !1",
			want: []string{"LXADD32 %0, $rdi, 1, $noreg, 0, $noreg, implicit-def $eflags, pcsections !0, mmra !1\n"}},
		{name: "the linker deactivates one instruction", body: "%1:gr32 = ADD32ri %0, 1, " + flags + ", deactivation-symbol @s",
			want: []string{"INC32r %0, " + flags + ", deactivation-symbol @s\n"}},
		{name: "and not two", body: "%1:gr32 = ADD32ri %0, 2, " + flags + ", deactivation-symbol @s"},
		{name: "a number follows its result", body: "%1:gr32 = ADD32ri %0, 2, " + flags + ", debug-instr-number 4",
			want: []string{"%1:gr32 = INC32r %2, " + flags + ", debug-instr-number 4\n"}},
		{name: "a result at another position is substituted", header: "debugValueSubstitutions:\n  - { srcinst: 6, srcop: 0, dstinst: 4, dstop: 8, subreg: 0 }\n",
			body: "CALL64m $rdi, 1, $noreg, 0, $noreg, " + call + ", implicit-def $eax, debug-instr-number 4\n    DBG_PHI $eax, 9",
			want: []string{"implicit-def $eax, debug-instr-number 10\n",
				"  - { srcinst: 6, srcop: 0, dstinst: 4, dstop: 8, subreg: 0 }\n  - { srcinst: 4, srcop: 8, dstinst: 10, dstop: 4, subreg: 0 }\n"}},
		{name: "so is one that an old instruction has",
			body: "%1:gr32 = NOT32r %0, debug-location !3\n    %2:gr32 = ADD32ri %1, 0, " + flags + ", debug-instr-number 1\n    RET 0, %2",
			want: []string{"NOT32r %0, debug-instr-number 2, debug-location !3\n", "debugValueSubstitutions:\n  - { srcinst: 1, srcop: 0, dstinst: 2, dstop: 0, subreg: 0 }\n"}},
		{name: "a value that leaves a loop is no longer killed in it", body: "bb.1:\n    %1:gr32 = MOV32ri 9\n    %2:gr32 = NOT32r killed %1\n    JMP_1 %bb.1",
			want: []string{"NOT32r %1\n"}},
		{name: "a call site follows its call", header: "callSites:\n  - { bb: 0, offset: 1 }\n", body: "CALL64pcrel32 @f, " + call,
			want: []string{"{ bb: 0, offset: 2 }"}},
		{name: "a strict function keeps its exceptions", ir: "void @f() strictfp", body: "%1:fr32 = DIVSSrr $xmm0, $xmm1, implicit $mxcsr"},
		{name: "any other need not", body: "%1:fr32 = DIVSSrr $xmm0, $xmm1, implicit $mxcsr", want: []string{"COPY $edi\n..."}},
		{name: "the convention says what is callee-saved", ir: "preserve_mostcc void @f()", header: "frameInfo: {isCalleeSavedInfoValid: true}\n",
			body: "$rax = MOV64ri32 5", want: []string{"$r11 = MOV64ri32 6"}},
		{name: "an attribute may ask for all", ir: `void @f() "no_caller_saved_registers"`, header: "frameInfo: {isCalleeSavedInfoValid: true}\n",
			body: "$rax = MOV64ri32 5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			input := "---\nname: f\n" + c.header + "body: |\n  bb.0:\n    %0:gr32 = COPY $edi\n    " + c.body + "\n...\n"
			if c.ir != "" {
				input = "--- |\n  define " + c.ir + " { ret void }\n...\n" + input
			}
			got, _ := apply(t, rules, input, rewriter.Options{Triple: "x86_64-linux-gnu"})
			if c.want == nil && got != input {
				t.Errorf("it changed to:\n%s", got)
			}
			for _, want := range c.want {
				if !strings.Contains(got, want) {
					t.Errorf("%q is missing from:\n%s", want, got)
				}
			}
		})
	}
}
