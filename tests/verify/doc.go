// Package verify tests -verify and rewrite verify from the command line, and runs them on the shipped rules.
package verify
