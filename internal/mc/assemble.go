package mc

import (
	"bytes"
	"maps"
	"slices"
	"strings"
)

// Source is a text to assemble.
type Source struct {
	Name, Text string
	Folders    []string         // where .include looks, after the working directory
	Symbols    map[string]int64 // defined before the first line
}

// Kind says what a statement puts into its section.
type Kind uint8

// The kinds of statement.
const (
	Instruction Kind = iota
	Data
	Alignment // as many no-ops as it takes
	Label
)

// Statement is a piece of a section of code, with the place in the text that it came from.
// A directive with several values gives a statement for each.
type Statement struct {
	Kind       Kind
	Section    int // its index in the object
	Start, End int // in the section

	// For a statement from a macro or a repetition, the place is where the outermost one was used.
	File     string // "" for the source itself, or else one that is included
	Offset   int    // in bytes
	Line     int
	Written  int    // the line in the body of the macro or repetition, if that is in the same file; otherwise 0
	Expanded string // its line of the expansion; "" if it stands in a file

	Inst Inst
}

// Assembly is what a text assembles to.
type Assembly struct {
	Object     []byte      // an ELF file
	Statements []Statement // in the order of the text
	Warnings   string      // as LLVM prints them
}

// Rejection holds the assembler's messages about a text that it refuses.
type Rejection string

func (r Rejection) Error() string { return strings.TrimRight(string(r), "\n") }

// Assemble fails with a Rejection if the text is at fault.
func (t *Tools) Assemble(target Target, source Source) (*Assembly, error) {
	request := target.request("assemble").Text(source.Name).Text(source.Text).Int(len(source.Folders))
	for _, folder := range source.Folders {
		request.Text(folder)
	}
	for _, name := range slices.Sorted(maps.Keys(source.Symbols)) {
		request.Text(name).Int(int(source.Symbols[name]))
	}
	reply, err := t.ask(request)
	if err != nil {
		return nil, err
	}
	failed, messages := reply.TakeInt() != 0, reply.TakeText()
	if failed {
		return nil, Rejection(messages)
	}
	a := &Assembly{Object: bytes.Clone(reply.TakeBytes()), Warnings: messages}
	a.Statements = make([]Statement, 0, strings.Count(source.Text, "\n")+1)
	for !reply.Ended() {
		s := Statement{
			Kind: Kind(reply.TakeInt()), Section: reply.TakeInt(), Start: reply.TakeInt(), End: reply.TakeInt(),
			File: reply.TakeText(), Offset: reply.TakeInt(), Line: reply.TakeInt(), Written: reply.TakeInt(), Expanded: reply.TakeText(),
		}
		if s.Kind == Instruction {
			s.Inst = t.takeInst(reply)
		}
		a.Statements = append(a.Statements, s)
	}
	return a, nil
}
