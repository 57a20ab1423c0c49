package mir

import (
	"strconv"
	"strings"
)

// Objects tells what the pointers of one function's memory operands point into.
type Objects struct {
	listed      []string          // by the N of %ir.N, less one
	definitions map[string]string // of the IR function's values, by name: the text after "="
}

// Objects reads the header's irObjects, which has a line for each of %ir.1, %ir.2 and so on, or else the function's IR. m may be nil.
func (f *Function) Objects(m *Module) *Objects {
	if list, present := f.Header("irObjects"); present {
		return &Objects{listed: strings.Split(list, "\n")}
	}
	o := &Objects{definitions: map[string]string{}}
	if m == nil {
		return o
	}
	m.indexOnce.Do(m.index)
	for line := range strings.Lines(m.functions[f.Name].after) {
		words := irTokens(line)
		if first := words.name(); first == "}" || first == "define" {
			break
		} else if strings.HasPrefix(first, "%") && words.next() == "=" {
			o.definitions[first] = string(words)
		}
	}
	return o
}

// maxDerivations is how far LLVM follows a pointer back.
const maxDerivations = 10

// Of names the IR value from which the Base of a memory operand is derived by offsets and casts.
// It returns "" if that is undefined, or if the base is no IR value.
func (o *Objects) Of(base string) string {
	name, local := strings.CutPrefix(base, "%ir.")
	if n, _ := strconv.Atoi(name); local && n > 0 && n <= len(o.listed) {
		return o.listed[n-1]
	}
	words := irTokens(strings.Trim(base, "`"))
	if local {
		words = irTokens("%" + name)
	} else if !hasAnyPrefix(base, "@", "`") {
		return ""
	}
	for steps := 0; ; steps++ {
		value := words.pointer()
		if value == "poison" || value == "undef" || value == "" {
			return ""
		}
		if value[0] == '%' {
			if words = irTokens(o.definitions[value]); steps == maxDerivations || !words.toSource(words.operation()) {
				return value
			}
		} else if constant := value + string(words); value[0] == '@' || !words.toSource(value) {
			if value == "inttoptr" {
				return constant[:len(constant)-len(words)] + words.bracketed()
			}
			return value
		}
	}
}

// name takes a token, and the rest of a name that is quoted or global.
func (t *irTokens) name() string {
	word := t.next()
	if word == "@" || word == "%" {
		word += t.next()
	}
	return word
}

// operation takes the first word of an instruction.
func (t *irTokens) operation() string {
	word := t.next()
	if word == "tail" {
		return t.next()
	}
	return word
}

// bracketed takes a parenthesis, and returns what is in it.
func (t *irTokens) bracketed() string {
	t.next()
	return t.group()
}

// pointer takes a type and its attributes, if any, and returns the first word of the value after them.
func (t *irTokens) pointer() string {
	for {
		switch word := t.name(); word {
		case "(", "ptr", "nonnull", "noundef":
		case "addrspace":
			t.bracketed()
		default:
			return word
		}
	}
}

// toSource moves to the operand whose object an operation's result points into, and reports whether it has one.
func (t *irTokens) toSource(operation string) bool {
	switch operation {
	case "bitcast", "addrspacecast":
		return true
	case "getelementptr":
		// The pointer follows the first comma outside the element's type.
		for depth, word := 0, t.next(); word != ""; word = t.next() {
			switch {
			case word == "inrange" || word == "addrspace" || word == "target":
				t.bracketed()
			case word == "{" || word == "[" || word == "<":
				depth++
			case word == "}" || word == "]" || word == ">":
				depth--
			case word == "," && depth == 0:
				return true
			}
		}
	case "phi":
		if _, input, _ := strings.Cut(string(*t), "["); !strings.Contains(input, "[") {
			*t = irTokens(input)
			return true
		}
	case "call":
		_, callee, _ := strings.Cut(string(*t), "@llvm.")
		if _, arguments, _ := strings.Cut(callee, "("); hasAnyPrefix(callee, "ptrmask.", "launder.invariant.", "strip.invariant.", "amdgcn.make.buffer.rsrc") {
			*t = irTokens(arguments)
			return true
		}
	}
	return false
}
