// Command rewrite changes LLVM machine IR by declarative rules.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl/spell"
)

// Exit statuses.
const (
	exitFindings = 1
	exitError    = 2
)

// errFindings ends a command that has printed what it found.
var errFindings = errors.New("findings")

// exitStatus ends a command that has nothing more to print.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprint("exit status ", int(e)) }

// command is the main job or a subcommand. Each registers itself, in a file of its own.
type command struct {
	usage    string // its arguments
	summary  string
	examples []string
	// setup declares the flags, and returns what runs with the other arguments.
	setup func(flags *flag.FlagSet) func(args []string) error
	// otherFlags, if set, names the flag that is given each one that the command does not know.
	otherFlags string
}

// commands has the main job under "".
var commands = map[string]command{}

func main() {
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	name := ""
	if len(args) > 0 && commands[args[0]].setup != nil {
		name = args[0]
	}
	if name != "" {
		args = args[1:]
	} else if len(args) > 0 && args[0] == "help" {
		return run(append(slices.Clone(args[1:]), "-help"))
	} else if len(args) > 0 && misspelt(args[0]) {
		printError(errors.New(spell.Unknown("subcommand or file", args[0], maps.Keys(commands)) + " (see rewrite -help)"))
		return exitError
	}
	prepareHeap(name == "")
	flags := flag.NewFlagSet(strings.TrimSpace("rewrite "+name), flag.ContinueOnError)
	body := commands[name].setup(flags)
	args, err := parseFlags(flags, args, commands[name].otherFlags)
	if errors.Is(err, flag.ErrHelp) {
		help(name, flags)
		return 0
	}
	if err == nil {
		err = body(args)
	}
	switch status, ok := errors.AsType[exitStatus](err); {
	case err == nil:
		return 0
	case ok:
		return int(status)
	case errors.Is(err, errFindings):
		return exitFindings
	}
	printError(err)
	return exitError
}

// misspelt reports whether a first argument is a plain word that names no file.
func misspelt(word string) bool {
	_, err := os.Stat(word)
	return errors.Is(err, fs.ErrNotExist) && !strings.HasPrefix(word, "-") && !strings.ContainsAny(word, `./\`)
}

func help(name string, flags *flag.FlagSet) {
	c := commands[name]
	fmt.Printf("%s\n\nUsage: %s %s\n\nExamples:\n", c.summary, flags.Name(), c.usage)
	for _, example := range c.examples {
		fmt.Println(" ", example)
	}
	if name == "" {
		fmt.Println("\nSubcommands, each with its own -help:")
		for _, other := range slices.Sorted(maps.Keys(commands))[1:] {
			fmt.Printf("  %-8s %s\n", other, commands[other].summary)
		}
	}
	fmt.Println("\nFlags:")
	flags.SetOutput(os.Stdout)
	flags.PrintDefaults()
}
