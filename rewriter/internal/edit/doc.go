// Package edit runs the steps that change a function: replace, insert, ensure, erase, set and the rest.
//
// It turns the lines of a rule into instructions and operands. Whether they may stand
// where they go is for package safety to say.
package edit
