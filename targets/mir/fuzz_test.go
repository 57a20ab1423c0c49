package mir

import (
	"strings"
	"testing"
)

// samples hold every part of the syntax, in ordinary and in odd layouts.
var samples = []string{`--- |
  target triple = "amdgcn-amd-amdhsa"
  define amdgpu_kernel void @f(i32 inreg %a) #0 { ; c
    ret void
  }
  define void @"g\20h"() nounwind "x"="y" #0 {
    ret void
  }
  attributes #0 = { optnone memory(none) "target-cpu"="gfx900" }
...
---
name: f
isSSA: true
noPhis: true
registers:
  - { id: 0, class: vgpr_32, preferred-register: '', flags: [  ] }
  - { id: 1, class: _, preferred-register: '',
      flags: [  ] }
frameInfo:
  hasCalls: true # c
  nested: { key: "a b" }
callSites:
  - { bb: 0, offset: 1 }
body: |
  bb.0.entry (align 4):
    successors: %bb.2(0x40000000), %bb.1
    liveins: $vgpr0, $vgpr1:0x000000000000000F

    %0 = COPY killed $vgpr0, debug-instr-number 1, debug-location !3
    CALL target-flags(lo) @g + 4, csr, implicit-def dead $scc
    %1:_(<2 x s16>), dead %x:bank(p1) = nsw G_OP i32 -1, float 1.0, half 0xH3C00, intpred(eq) ; c
    DBG_VALUE %0, $noreg, !1, !DIExpression(DW_OP_deref, 1)
  bb.1:
    BUNDLE implicit %0 {
      INLINEASM &"; {", 1 /* a = b */, def %5:a, %0.sub0(tied-def 2)
      STORE %stack.0.y, %subreg.sub0 :: (volatile store (s32) into %ir.p + 4, align 4, addrspace 1)
    }
    S_BRANCH %bb.1
  bb.2:
    CFI_INSTRUCTION offset $rbx, -16
...
`,
	"name: f\r\nbody: |\r\n bb.3: A { B %0:a\r\n } C %bb.3 /* x\r\n y */\r\n D {\r\n }\r\n bb.1:\r\n bb.2: %0 = E %0(s8) { F\r\n G /* z */\r\n }",
	"name: f\nbody: |\n bb.0:\n  A !{ B }, x({ C })\n",
	"\ufeff# c\n---\n  body: |-\n    bb.0:\n      %1 = X %0\n  # d\n  name: 'f'\n  registers:\n  - id: 0\n    class: a\n  - {class: b, id: 1}\n---\nname: g\n",
}

func FuzzReader(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		StripComments(text)
		for reader := NewReader("in.mir", strings.NewReader(text)); ; {
			d, err := reader.Next()
			if err != nil {
				break
			}
			d.Module.Triple()
			d.Module.Attributes("f")
			d.Module.CallingConv("f")
			if f, err := d.Function(); err == nil {
				f.Header("frameInfo", "nested", "key")
				for range f.Opcodes() {
				}
			}
		}
		if err := checkRoundTrip(t, text); err == nil {
			checkRandomEdits(t, text, uint64(len(text)))
		} else if _, ok := err.(*Error); !ok {
			t.Errorf("%v has no position", err)
		}
	})
}

func FuzzOperand(f *testing.F) {
	for _, c := range operandSpellings {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		o, err := ParseOperand(text)
		if err != nil {
			return
		}
		printed := new(Function).OperandString(&o)
		if again, err := ParseOperand(printed); err != nil || new(Function).OperandString(&again) != printed {
			t.Errorf("%q prints as %q, which reads as %+v, %v", text, printed, again, err)
		}
	})
}

func TestMisleadingIndentation(t *testing.T) {
	for text, want := range map[string]string{
		"name: f\nbody: |\n bb.0:\n  A\n \r B\n":                                    "in.mir:5:2: error: a carriage return stands within this line",
		"name: f\nbody: |\n bb.0:\r\r\n  A\r {\n  }\n":                              "in.mir:4:4: error: a carriage return stands within this line",
		"name: f\nregisters:\n  - { id: 0, class: a: b,\n  - { id: 1, class: a }\n": "in.mir:2:1: error: expected a YAML list after 'registers:'",
		"name: f\nregisters:\n- { id: 0, class: a }\n-x y: 1\n":                     "in.mir:2:1: error: expected a YAML list after 'registers:'",
		"  name: f\n  registers:\n  - id: 0\n    class: a\n0\n":                     "in.mir:5:1: error: this line is indented less than the function's first key",
		"name: f\nregisters:\n  - { id: 0, class: a }\nframe Info:\n  x: 1\n":       "in.mir:4:1: error: expected a key of a machine function, such as 'name:' or 'body:'",
	} {
		if err := checkRoundTrip(t, text); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Short and long lines take different paths through the reader.
func TestATabIndentsALineAnywhereInTheBody(t *testing.T) {
	for _, tail := range []string{"", "\n", "\n  ; a comment that ends the file\n"} {
		_, functions, err := readAll(strings.NewReader("name: f\nbody: |\n  bb.0:\n\tA" + tail))
		if err != nil || len(functions) != 1 || functions[0].NumInstrs != 1 {
			t.Errorf("with %q at the end: %v", tail, err)
		}
	}
}

func TestAHeaderValueIsFoundInAnyYAMLSpelling(t *testing.T) {
	for _, c := range []struct{ before, class string }{
		{"\r    ", "t"}, {"# \u2028\n    ", "t"}, {"# \u0085\n    ", "t"}, {"", `"\x74"`}, {"", "!!str t"}, {"", "&t !!str 't'"},
	} {
		text := func(class string) string {
			return "name: f\nregisters:\n  - { " + c.before + "id: 0, class: " + class + " }\nbody: |\n  bb.0:\n    A %0\n"
		}
		docs, functions, err := readAll(strings.NewReader(text(c.class)))
		if err != nil {
			t.Fatal(err)
		}
		functions[0].Retype(1, Intern("other"), 0)
		if got := printAll(docs); got != text("other") {
			t.Errorf("got %q, want %q", got, text("other"))
		}
	}
}

func TestALineMayBeIndentedLessThanTheStrippedCommentAboveIt(t *testing.T) {
	if got, want := StripComments("body: |\n      ; c\n  A\n"), "body: |\n  A\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
