package mir

import "strings"

// Parameter is a parameter or the result of an IR function.
type Parameter struct {
	// Type is spelt with a blank between its tokens, as in "i32" and "[ 2 x i64 ]". A pointer is "ptr" in any address space.
	Type string
	// Words are the others that stand with it, such as "signext", without what they have in parentheses.
	Words []string
}

// Signature returns the result and the parameters of an IR function. The result's Type is "" if there is no such function.
func (m *Module) Signature(function string) (result Parameter, parameters []Parameter) {
	m.indexOnce.Do(m.index)
	heading := m.functions[function]
	before, after := irTokens(heading.before), irTokens(heading.after)
	before.next() // define or declare
	if words, _ := before.item(); len(words) > 0 {
		result = Parameter{words[len(words)-1], words[:len(words)-1]}
	}
	for more := after.next() == "("; more; {
		var words []string
		if words, more = after.item(); len(words) > 0 && words[0] != "..." {
			parameters = append(parameters, Parameter{words[0], words[1:]})
		}
	}
	return result, parameters
}

// item takes the words up to a comma, which it reports, or to the end of a list or of a result. An aggregate is one word.
func (t *irTokens) item() (words []string, comma bool) {
	for depth := 0; ; {
		word := t.next()
		switch {
		case word == "" || depth == 0 && strings.Contains(",)@", word):
			return words, word == ","
		case word == "(":
			t.group()
		case depth > 0:
			words[len(words)-1] += " " + word
		case word != "addrspace":
			words = append(words, word)
		}
		if strings.Contains("[{<", word) {
			depth++
		} else if strings.Contains("]}>", word) {
			depth = max(depth-1, 0)
		}
	}
}

// GlobalName returns the name of the global that an operand is the very address of, or "".
func (o *Operand) GlobalName() string {
	words := irTokens(o.Text)
	word := words.next()
	if word == "target-flags" && words.next() == "(" {
		words.group()
		word = words.next()
	}
	if name := words.next(); o.Kind == Other && word == "@" && words.next() == "" {
		return unquoteIR(name)
	}
	return ""
}
