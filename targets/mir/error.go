package mir

import (
	"fmt"
	"strings"
)

// Error is a fault in a file.
type Error struct {
	File    string
	Line    int
	Column  int // in bytes, from 1
	Message string
	Source  string // the text of the line
}

// Error gives "file:line:column: error: message".
func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: error: %s", e.File, e.Line, e.Column, e.Message)
}

// errorIn returns an error at an offset in text, which starts at firstLine of file.
func errorIn(file string, firstLine int32, text string, offset int, message string) *Error {
	start := lineStart(text, offset)
	return &Error{
		File:    file,
		Line:    int(firstLine) + strings.Count(text[:start], "\n"),
		Column:  offset - start + 1,
		Message: message,
		Source:  strings.Clone(strings.TrimSuffix(text[start:lineEnd(text, offset)], "\r")),
	}
}

// ErrorAt returns an error at the first non-blank of a line of the file.
func (d *Document) ErrorAt(line int32, message string) *Error {
	at := 0
	for n := d.Line; n < line && at < len(d.Text); n++ {
		at = nextLine(d.Text, at)
	}
	err := errorIn(d.File, d.Line, d.Text, skipBlanks(d.Text, at), message)
	if err.Line != int(line) {
		err.Line, err.Column, err.Source = int(line), 1, ""
	}
	return err
}

// fault is what the scanner panics with. It never leaves the package.
type fault struct {
	offset  int
	message string
}

// attempt runs read and returns the fault that stopped it, if any.
func attempt(read func()) (stopped *fault) {
	defer func() {
		if cause := recover(); cause != nil {
			var ok bool
			if stopped, ok = cause.(*fault); !ok {
				panic(cause)
			}
		}
	}()
	read()
	return nil
}
