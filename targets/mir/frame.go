package mir

import (
	"slices"
	"strconv"
	"strings"
	"sync"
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
		if field := f.field(list.key); field != nil && len(registersIn(f.text[field.value:field.end])) > 0 {
			return true
		}
	}
	return false
}

// HeaderRegisters returns the physical registers that a top-level key lists, such as
// calleeSavedRegisters. There, "$vgpr4..7" stands for four. The result must not be changed.
func (f *Function) HeaderRegisters(key string) (regs []Reg, present bool) {
	field := f.field(key)
	if field == nil {
		return nil, false
	}
	text := f.text[field.value:field.end]
	registerLists.Lock()
	defer registerLists.Unlock()
	regs, known := registerLists.byText[text]
	if !known {
		if len(registerLists.byText)%maxRegisterLists == 0 {
			registerLists.byText = map[string][]Reg{}
		}
		regs = registersIn(text)
		registerLists.byText[strings.Clone(text)] = regs
	}
	return regs, true
}

// registerLists spares most functions the work, as they have the same long lists as their neighbours.
var registerLists struct {
	sync.Mutex
	byText map[string][]Reg
}

const (
	maxRegisterLists = 64
	maxRegisterRun   = 4096
)

func registersIn(text string) (regs []Reg) {
	for at := 1; at < len(text); at++ {
		if text[at] != '$' || is(text[at-1], nameChar) {
			continue
		}
		end := skipAll(text, at+1, registerChar)
		name := text[at+1 : end]
		regs = append(regs, Physical(Intern(name)))
		if rest, isRun := strings.CutPrefix(text[end:], ".."); isRun {
			stem := strings.TrimRight(name, "0123456789")
			first, _ := strconv.Atoi(name[len(stem):])
			last, _ := strconv.Atoi(rest[:skipAll(rest, 0, digitChar)])
			for n := 1; n <= min(last-first, maxRegisterRun); n++ {
				regs = append(regs, Physical(Intern(stem+strconv.Itoa(first+n))))
			}
		}
	}
	return regs
}

// BlockHas reports whether the label of b has an attribute, such as "landing-pad".
func (f *Function) BlockHas(b *Block, attribute string) bool {
	return slices.Contains(f.BlockAttributes(b), attribute)
}

// BlockAttributes returns what the label of b has in brackets, such as "align 16".
func (f *Function) BlockAttributes(b *Block) (attributes []string) {
	label, listed := strings.CutSuffix(strings.TrimRight(f.text[b.labelStart:b.labelEnd], ": \t"), ")")
	if !listed {
		return nil
	}
	for word := range strings.SplitSeq(label[strings.IndexByte(label, '(')+1:], ",") {
		attributes = append(attributes, strings.TrimSpace(word))
	}
	return attributes
}
