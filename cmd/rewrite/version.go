package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// printVersion prints the module's version, which go install and go build take from the repository.
func printVersion() {
	version := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	fmt.Printf("rewrite %s, for the machine IR of LLVM 22\n", cmp.Or(version, "(devel)"))
}
