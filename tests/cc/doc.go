// Package cc tests rules inside clang and its linkers: rewrite cc, and the plug-in by itself.
package cc
