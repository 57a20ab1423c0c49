package main

import (
	"flag"
	"os"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/show"
)

func init() {
	commands["rules"] = command{
		usage:    "[flags] [RULES...]",
		summary:  "List phases in the order that they run, with their rules and comments.",
		examples: []string{"rewrite rules", "rewrite rules -run-pass=gcn-dpp-combine", "rewrite rules -cases builtin mine.rules"},
		setup:    setupRules,
	}
}

func setupRules(flags *flag.FlagSet) func([]string) error {
	paths, named := pathsFlag(flags), phasesFlag(flags, "list only these `phases`")
	cases := flags.Bool("cases", false, "also list the cases of actions and functions, which -disable takes too")
	return func(args []string) error {
		rules, err := loadOrBuiltin(append(*paths, args...))
		if err == nil {
			err = rules.Program().CheckAll()
		}
		if err != nil {
			return err
		}
		phases, err := rules.Phases(*named...)
		if err != nil {
			return err
		}
		out := show.To(os.Stdout)
		if out.Rules(phases); *cases {
			out.Cases(rules.Program())
		}
		return nil
	}
}
