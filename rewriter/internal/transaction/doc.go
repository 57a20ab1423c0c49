// Package transaction holds what one attempt of a rule has done: its edits, facts, notes and obligations.
//
// All of that can be undone to any savepoint, and none of it is final before Commit.
// The package judges nothing; package safety does.
package transaction
