package transaction

import (
	"fmt"

	"github.com/rewrite/rewrite/dsl"
)

// Failure is why a step failed. Its text is made only if someone asks.
type Failure struct {
	Broken dsl.Safety // the safety condition, if one stopped it
	format string
	args   []any
}

// Failf returns the failure of a step that breaks no safety condition.
func Failf(format string, args ...any) *Failure { return &Failure{0, format, args} }

// Breach returns the failure of a safety condition.
func Breach(condition dsl.Safety, format string, args ...any) *Failure {
	return &Failure{condition, format, args}
}

func (f *Failure) String() string { return fmt.Sprintf(f.format, f.args...) }

// Refuse returns the failure of a safety condition, or nil if the running cases waive it.
func (t *Transaction) Refuse(condition dsl.Safety, format string, args ...any) *Failure {
	if t.Waived&condition != 0 {
		return nil
	}
	return Breach(condition, format, args...)
}
