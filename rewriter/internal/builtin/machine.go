package builtin

import (
	"strings"

	"github.com/rewrite/rewrite/dsl"
)

func machine() []*dsl.Function {
	op, name := []dsl.Param{param("op", dsl.Opcode)}, []dsl.Param{param("name", dsl.String)}
	return []*dsl.Function{
		function("has", []dsl.Param{naming("feature")}, dsl.Bool, pure, "Whether the CPU has a feature, as `-mattr` names it, or one that the target derives.",
			func(f *frame, a []value) value { return dsl.BoolValue(f.Subtarget.Has(a[0].Text())) }),
		function("cpu", nil, dsl.String, pure, "The name of the CPU.",
			func(f *frame, _ []value) value { return dsl.StringValue(f.Subtarget.CPU) }),
		function("triple", nil, dsl.String, watched, `The target triple of the flag or else of the file; "" if neither has one.`,
			func(f *frame, _ []value) value { return dsl.StringValue(f.Triple) }),
		function("available", op, dsl.Bool, pure, "Whether the CPU has the opcode.",
			func(f *frame, a []value) value { return dsl.BoolValue(f.Subtarget.Available(f.OpcodeOf(a[0]))) }),
		function("encodes", op, dsl.Bool, pure, "Whether the CPU's encoding family has the opcode, which is what LLVM's passes ask.",
			func(f *frame, a []value) value { return dsl.BoolValue(f.Subtarget.Encodes(f.OpcodeOf(a[0]))) }),
		function("attribute", name, dsl.String, watched, `An attribute of the IR function: "" if it has no value, nil if it is absent.`,
			func(f *frame, a []value) value {
				s, ok := host(f).Module().Attributes(f.Fn.Name)[a[0].Text()]
				return text(s, ok)
			}),
		function("callingConv", nil, dsl.String, watched, `The calling convention of the IR function; "" for the default.`,
			func(f *frame, _ []value) value { return dsl.StringValue(host(f).Module().CallingConv(f.Fn.Name)) }),
		function("header", name, dsl.String, watched, "A value of the function's header, such as `header(\"frameInfo.hasCalls\")`, or nil.",
			func(f *frame, a []value) value { return text(f.Fn.Header(strings.Split(a[0].Text(), ".")...)) }),
	}
}
