package dsl

import (
	"math"

	"github.com/rewrite/rewrite/targets/mir"
)

// FloatFormatOf returns the format in which an operand holds a float: the type
// of a typed constant, or what the opcode takes an immediate for. It is "" for any other.
func (c *Context) FloatFormatOf(v Value) mir.FloatFormat {
	o := v.Source()
	if o == nil {
		return ""
	} else if o.Kind == mir.Float {
		return mir.FloatFormatNamed(o.Sub.String())
	} else if o.Kind != mir.Immediate || o.Parent == nil {
		return ""
	}
	if op := c.Target.Opcode(o.Parent.Op); op != nil {
		for k := range min(len(op.Operands), len(o.Parent.Ops)) {
			if &o.Parent.Ops[k] == o {
				return op.Operands[k].FloatFormat()
			}
		}
	}
	return ""
}

// FloatOf returns the float that an operand holds, or nil.
func (c *Context) FloatOf(v Value) Value {
	switch format := c.FloatFormatOf(v); {
	case format == "":
		return Value{}
	case v.Source().Kind == mir.Float:
		return FloatValue(format.Round(math.Float64frombits(uint64(v.Source().Imm))))
	default:
		return FloatValue(format.Decode(uint64(v.Source().Imm)))
	}
}
