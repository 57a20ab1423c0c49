package rewriter

import (
	"errors"
	"flag"
	"strings"
)

// AddFlags declares the flags that say what to run on which CPU: -mtriple, -mcpu, -mattr, -run-pass, -option and -disable.
func (o *Options) AddFlags(flags *flag.FlagSet) {
	list := func(into *[]string) func(string) error {
		return func(text string) error {
			*into = append(*into, strings.FieldsFunc(text, func(c rune) bool { return c == ',' })...)
			return nil
		}
	}
	flags.StringVar(&o.Triple, "mtriple", "", "the target `triple`, as in llc")
	flags.StringVar(&o.CPU, "mcpu", "", "the `CPU` of functions that name none, as in llc")
	flags.Func("mattr", "`features` to add or remove, as in +wavefrontsize64,-xnack", func(text string) error {
		o.Features = strings.Trim(o.Features+","+text, ",")
		return nil
	})
	flags.Func("run-pass", "run only these `phases`, in this order; none reads and prints", list(&o.Phases))
	flags.Func("disable", "skip these `rules` or cases, by name or glob", list(&o.Disable))
	flags.Func("option", "set a rule file's option, as `NAME=VALUE`", func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("write NAME=VALUE")
		}
		if o.Values == nil {
			o.Values = map[string]string{}
		}
		o.Values[name] = value
		return nil
	})
}
