package syntax

import "slices"

// DeclarationKeywords start a declaration.
var DeclarationKeywords = []string{"target", "phase", "option", "const", "set", "table", "fact", "rule", "action", "func", "test"}

// StepKeywords start a step, or a part of one that may stand on its own line.
var StepKeywords = []string{
	"match", "where", "let", "find", "replace", "insert", "ensure", "erase", "new", "retype", "set", "do", "each",
	"yield", "var", "define", "because", "warn", "error", "preserves", "unchecked", "case", "track", "until",
}

var operatorWords = []string{"in", "not", "and", "or", "matches", "contains", "startsWith", "endsWith"}

var keywords = func() map[string]bool {
	all := map[string]bool{}
	for _, word := range slices.Concat(DeclarationKeywords, StepKeywords) {
		all[word] = true
	}
	return all
}()

// IsOperatorWord reports whether word is one of expr's operators.
func IsOperatorWord(word string) bool { return slices.Contains(operatorWords, word) }

// IsReserved reports whether word is a keyword of the language or of expr.
func IsReserved(word string) bool {
	switch word {
	case "true", "false", "nil", "if", "else", "exactly":
		return true
	}
	return keywords[word] || slices.Contains(operatorWords, word)
}

// startsDeclaration is false for "set", which is also a step.
func startsDeclaration(word string) bool {
	return word != "" && word != "set" && slices.Contains(DeclarationKeywords, word)
}

// Chunk is a declaration that has not been parsed.
type Chunk struct {
	Span
	Keyword string // its first word, which may be no keyword at all
	Name    Name   // its second, or for "func max" its third
	Max     bool
}

// Split cuts text into declarations. A keyword at the start of a line begins a
// new one even if a brace is still open.
func Split(text string) []Chunk { return appendChunks(nil, text, 0) }

func appendChunks(chunks []Chunk, text string, from int) []Chunk {
	scanner := Scanner{Text: text, Offset: from}
	depth, lastLine, count, closed := 0, -1, 0, true
	for {
		token, _ := scanner.Next()
		if token.EOF() {
			return chunks
		}
		word, first := token.Value, token.Pos.Line != lastLine
		if closed && word != "}" || token.Type == Word && first && (startsDeclaration(word) || word == "set" && depth <= 0) {
			chunks = append(chunks, Chunk{Span: Span{Start: token.Pos.Offset}, Keyword: word})
			depth, count = 0, 0
		} else if len(chunks) == 0 {
			chunks = append(chunks, Chunk{Keyword: word})
		}
		chunk := &chunks[len(chunks)-1]
		switch {
		case count == 1:
			chunk.Name = Name{word, token.Pos.Offset}
		case count == 2 && chunk.Keyword == "func" && chunk.Name.Text == "max" && token.Type == Word:
			chunk.Name, chunk.Max = Name{word, token.Pos.Offset}, true
		}
		if word == "{" {
			depth++
		} else if word == "}" {
			depth--
		}
		closed = word == "}" && depth == 0 && chunk.Keyword != "const" && chunk.Keyword != "func"
		chunk.End, lastLine = scanner.Offset, token.Pos.Line
		count++
	}
}
