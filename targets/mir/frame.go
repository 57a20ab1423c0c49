package mir

import (
	"strconv"
	"strings"
)

// StackObject is an entry of the header's stack: or fixedStack: list.
type StackObject struct {
	Name         string // as a memory operand's Base has it, such as "%stack.0"
	Offset, Size int64
	Saves        Reg // the callee-saved register that it holds, or NoReg
}

var stackLists = [...]struct{ key, prefix string }{{"stack", "%stack."}, {"fixedStack", "%fixed-stack."}}

// StackObjects decodes the header's lists of them.
func (f *Function) StackObjects() (objects []StackObject) {
	for _, list := range stackLists {
		field := f.field(list.key)
		if field == nil || !strings.Contains(f.text[field.value:field.end], "id") {
			continue
		}
		node, _ := f.decode(field)
		for k := 0; node != nil && k < len(node.Content); k++ {
			text := func(key string) string {
				value, _ := scalar(child(node.Content[k], key))
				return value
			}
			object := StackObject{Name: list.prefix + text("id")}
			object.Offset, _ = strconv.ParseInt(text("offset"), 0, 64)
			object.Size, _ = strconv.ParseInt(text("size"), 0, 64)
			object.Saves = Physical(Intern(strings.TrimPrefix(text("callee-saved-register"), "$")))
			objects = append(objects, object)
		}
	}
	return objects
}

// FrameLowered reports whether the function has its prologue and epilogues, so
// that nothing will save a further register for it.
func (f *Function) FrameLowered() bool {
	if valid, _ := f.Header("frameInfo", "isCalleeSavedInfoValid"); valid == "true" {
		return true
	}
	for _, list := range stackLists {
		if saved, _ := f.HeaderRegisters(list.key); len(saved) > 0 {
			return true
		}
	}
	return false
}

// HeaderRegisters returns the physical registers that are named under a
// top-level key, such as calleeSavedRegisters.
func (f *Function) HeaderRegisters(key string) (regs []Reg, present bool) {
	field := f.field(key)
	if field == nil {
		return nil, false
	}
	text := f.text[field.value:field.end]
	for at := 1; at < len(text); at++ {
		if text[at] == '$' && !is(text[at-1], nameChar) {
			regs = append(regs, Physical(Intern(text[at+1:skipAll(text, at+1, registerChar)])))
		}
	}
	return regs, true
}

// BlockHas reports whether the label of b has an attribute, such as "landing-pad".
func (f *Function) BlockHas(b *Block, attribute string) bool {
	label, listed := strings.CutSuffix(strings.TrimRight(f.text[:b.labelEnd], ": \t"), ")")
	if !listed {
		return false
	}
	for word := range strings.SplitSeq(label[strings.LastIndexByte(label, '(')+1:], ",") {
		if strings.TrimSpace(word) == attribute {
			return true
		}
	}
	return false
}
