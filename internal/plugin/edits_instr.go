package plugin

import (
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/targets/mir"
)

// instruction appends a new instruction:
//
//	OPCODE FLAGS COUNT (OPERAND TIED-TO)* COUNT ACCESS* COUNT (ATTRIBUTE INDEX)*
//
// Text cannot bring back a symbol, a mask or metadata, so whatever is no register,
// integer or block is copied from an instruction that had it.
func (e *editor) instruction(i, ancestor *mir.Instr) {
	e.Text(i.Op.String()).Int(int(i.Flags), len(i.Ops))
	for k := range i.Ops {
		e.operand(&i.Ops[k], ancestor, k)
		e.Int(int(i.Ops[k].Tied) - 1)
	}
	accesses := i.MemOperands()
	if accesses == nil && i.Mem != "" { // LLVM says what is wrong with it
		accesses = []mir.MemOperand{{Text: i.Mem}}
	}
	e.Int(len(accesses))
	for k, access := range accesses {
		if ancestor != nil && ancestor.Mem == i.Mem {
			e.Text("same").Int(index(ancestor), k)
		} else {
			e.copyOrSpell(access.Text)
		}
	}
	carried := attributes(i)
	e.Int(len(carried))
	for _, attribute := range carried {
		name, value, _ := strings.Cut(attribute, " ")
		if e.Text(name); name == mir.DebugInstrNumber {
			number, _ := strconv.Atoi(value)
			e.Int(number)
		} else if ancestor != nil && ancestor.Attrs == i.Attrs && ancestor.DebugLoc == i.DebugLoc {
			e.Int(index(ancestor))
		} else {
			e.Int(e.source(attribute).instr)
		}
	}
}

// operand appends one of these:
//
//	virtual REG SUB-REGISTER FLAGS
//	physical NAME SUB-REGISTER FLAGS
//	immediate VALUE
//	block BLOCK
//	same INDEX POSITION
//	text TEXT
func (e *editor) operand(o *mir.Operand, ancestor *mir.Instr, position int) {
	switch {
	case o.Kind == mir.Register && o.Reg.IsVirtual():
		e.Text("virtual").Int(e.number(o.Reg)).Text(o.Sub.String()).Int(int(o.Flags))
	case o.Kind == mir.Register:
		e.Text("physical").Text(o.Reg.Name().String()).Text("").Int(int(o.Flags))
	case o.Kind == mir.Immediate:
		e.Text("immediate").Int(int(o.Imm))
	case o.Kind == mir.BlockRef:
		e.Text("block").Int(int(o.Imm))
	case ancestor != nil && position < len(ancestor.Ops) && ancestor.Ops[position].Same(o):
		e.Text("same").Int(index(ancestor), position)
	case o.Kind == mir.Other || o.Kind == mir.RegMask:
		e.copyOrSpell(o.Text)
	default:
		e.Text("text").Text(e.after.OperandString(o))
	}
}

func (e *editor) copyOrSpell(text string) {
	if from := e.source(text); from.instr >= 0 {
		e.Text("same").Int(from.instr, from.position)
	} else {
		e.Text("text").Text(text)
	}
}

// source is where an operand, a memory operand or an attribute stood.
type source struct{ instr, position int }

func (e *editor) source(text string) source {
	if e.sources == nil {
		e.sources = map[string]source{}
		for i := range e.before.Instrs() {
			for k := range i.Ops {
				if o := &i.Ops[k]; o.Kind == mir.Other || o.Kind == mir.RegMask {
					e.sources[o.Text] = source{index(i), k}
				}
			}
			for k, access := range i.MemOperands() {
				e.sources[access.Text] = source{index(i), k}
			}
			for _, attribute := range attributes(i) {
				e.sources[attribute] = source{instr: index(i)}
			}
		}
	}
	if from, known := e.sources[text]; known {
		return from
	}
	return source{instr: -1}
}

// attributes lists what follows an instruction's operands, each as its name and value.
func attributes(i *mir.Instr) (all []string) {
	for name, value := range i.Annotations() {
		all = append(all, name+" "+value)
	}
	if i.DebugLoc != "" {
		all = append(all, "debug-location "+i.DebugLoc)
	}
	return all
}
