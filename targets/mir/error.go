package mir

import "fmt"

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
