package lsp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/show"
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// meaning is what a word stands for. The zero meaning is nothing.
type meaning struct {
	summary, doc string
	declared     dsl.Pos
}

func (m meaning) String() string { return strings.TrimSpace(m.summary + "\n\n" + m.doc) }

// meaning explains the word at an offset.
func (v *view) meaning(offset int) meaning {
	text := v.file.Text
	if _, inComment := lexicalState(lineBefore(text, offset)); inComment {
		return meaning{}
	}
	if offset < len(text) && strings.IndexByte("%#?$", text[offset]) >= 0 {
		offset++
	}
	if m := v.labelled(offset); m.summary != "" {
		return m
	}
	start, end := around(text, offset, isNameByte)
	word, before := text[start:end], text[:start]
	switch {
	case word == "":
		return meaning{}
	case strings.HasSuffix(before, "$"):
		if r := v.file.Target.Register(mir.Physical(mir.Intern(word))); r != nil {
			return meaning{summary: fmt.Sprintf("$%s: a register of %d bits", word, r.Bits)}
		}
		return meaning{}
	case isMember(before):
		return v.function(word, true)
	}
	for _, name := range v.program.NamesAt(dsl.Pos{File: v.file, Offset: start}) {
		here := func(p dsl.Pos) bool { return p.Offset == start }
		if name.Text == word && (here(name.Pos) || slices.ContainsFunc(name.Uses, here)) {
			return meaning{summary: word + ": " + name.Type.String(), declared: name.Pos}
		}
	}
	return v.global(word)
}

// isMember reports whether a name after this text follows one dot.
func isMember(before string) bool {
	return strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "..")
}

// labelled explains the name of a phase or a rule, where the keyword before it calls for one.
func (v *view) labelled(offset int) meaning {
	start, end := around(v.file.Text, offset, isLabelByte)
	words := strings.Fields(lineBefore(v.file.Text, start))
	if len(words) == 0 {
		return meaning{}
	}
	name := v.file.Text[start:end]
	switch words[len(words)-1] {
	case "phase", "after":
		for _, phase := range v.program.Phases {
			if phase.Name == name && phase.Pos.Offset > 0 {
				return declaration(phase.Pos)
			}
		}
	case "blocked":
		for _, part := range slices.Backward(v.program.Parts) {
			if _, end := around(part.Pos.File.Text, part.Pos.Offset, isLabelByte); part.Pos.File.Text[part.Pos.Offset:end] == name {
				return declaration(part.Pos)
			}
		}
	}
	return meaning{}
}

// global explains a name that is not local.
func (v *view) global(word string) meaning {
	target := v.file.Target
	if s := v.program.Lookup(v.file, word); s != nil {
		return declaration(s.Pos)
	} else if m := v.function(word, false); m.summary != "" {
		return m
	} else if op := target.Opcode(mir.Intern(word)); op != nil {
		return opcode(target, op)
	} else if _, ok := target.Property(word); ok {
		return meaning{summary: word + ": the opcodes that have this property"}
	} else if class := target.Class(mir.Intern(word)); class != nil && !class.IsBank {
		return meaning{summary: fmt.Sprintf("%s: a class of registers of %d bits", word, class.Bits)}
	}
	return meaning{summary: dsl.Keywords()[word]}
}

// declaration shows the first line of a declaration, and the comment above it.
func declaration(pos dsl.Pos) meaning {
	head := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(pos.Error("").Source), "{"))
	return meaning{head, pos.Doc(), pos}
}

// function explains the built-ins or members of a name.
func (v *view) function(name string, member bool) meaning {
	var signatures, docs []string
	for _, f := range v.program.Functions(v.file) {
		if f.Name == name && f.Member == member {
			signatures, docs = append(signatures, f.Signature()), append(docs, f.Doc)
		}
	}
	return meaning{summary: strings.Join(signatures, "\n"), doc: strings.Join(slices.Compact(docs), "\n")}
}

// opcode shows what "rewrite opcode" does.
func opcode(target *targets.Target, op *targets.Opcode) meaning {
	cpu, err := target.Subtarget("", "")
	if err != nil {
		return meaning{summary: op.Name.String()}
	}
	var text strings.Builder
	show.To(&text).Opcode(cpu, op)
	return meaning{summary: text.String()}
}
