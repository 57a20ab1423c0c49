package mir

import (
	"fmt"
	"testing"
)

func TestSignature(t *testing.T) {
	m := &Module{text: `
define dso_local range(i32 0, 5) signext i32 @f(ptr addrspace(1) byval({ i8, i8 }) align 4 %p, [2 x <2 x i8>] %0, i8 zeroext "a,b"="c)" %x, ...) #0 {
}
declare { i64, i64 } @"g h"()
declare ptr addrspace(3) @p()
`}
	for name, want := range map[string]string{
		"f":    `{i32 [dso_local range signext]} [{ptr [byval align 4 %p]} {[ 2 x < 2 x i8 > ] [%0]} {i8 [zeroext "a,b" = "c)" %x]}]`,
		"g h":  "{{ i64 , i64 } []} []",
		"p":    "{ptr []} []",
		"none": "{ []} []",
	} {
		if got := fmt.Sprint(m.Signature(name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestGlobalName(t *testing.T) {
	for text, want := range map[string]string{"@f": "f", `target-flags(a-b, c) @"g\20h"`: "g h", "@f + 4": "", "&f": ""} {
		if got := (&Operand{Text: text}).GlobalName(); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
