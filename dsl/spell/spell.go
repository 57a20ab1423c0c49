// Package spell suggests the name that a misspelt one was meant to be.
package spell

import (
	"fmt"
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known name that is closest to name, or "" if none is
// close. Case counts only to break ties.
func Nearest(name string, known iter.Seq[string]) string {
	const longest = 200
	if len(name) > longest {
		return ""
	}
	lower := strings.ToLower(name)
	reach := max(2, len(name)/3)
	best, bestScore := "", (reach+1)*longest
	for candidate := range known {
		if len(candidate) > len(name)+reach || len(candidate) < len(name)-reach || candidate == name {
			continue
		}
		edits := levenshtein.ComputeDistance(lower, strings.ToLower(candidate))
		if edits > reach || edits >= len(name) {
			continue
		}
		score := edits*longest + levenshtein.ComputeDistance(name, candidate)
		if score < bestScore || score == bestScore && candidate < best {
			best, bestScore = candidate, score
		}
	}
	return best
}

// Unknown words the error for a name that is not among the known ones.
func Unknown(what, name string, known iter.Seq[string]) string {
	message := fmt.Sprintf("unknown %s %q", what, name)
	if nearest := Nearest(name, known); nearest != "" {
		message += fmt.Sprintf("; did you mean %q?", nearest)
	}
	return message
}
