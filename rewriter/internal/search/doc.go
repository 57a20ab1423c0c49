// Package search runs "find" steps: it walks the control-flow graph and offers what it reaches, nearest first.
//
// What it remembers from one search to the next never changes what is offered, and it
// remembers nothing where the context is Plain.
package search
