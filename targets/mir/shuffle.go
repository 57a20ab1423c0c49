package mir

import (
	"strconv"
	"strings"
)

// UndefinedLane is the element of a shuffle mask that MIR spells undef.
const UndefinedLane = -1

// ShuffleMask returns the elements of an operand such as "shufflemask(0, undef)", or nil for any other.
func (o *Operand) ShuffleMask() (lanes []int64) {
	list, ok := strings.CutPrefix(o.Text, "shufflemask(")
	if !ok || o.Kind != Other {
		return nil
	}
	for word := range strings.SplitSeq(strings.TrimSuffix(list, ")"), ", ") {
		lane, err := strconv.ParseInt(word, 10, 64)
		if word == "undef" {
			lane = UndefinedLane
		} else if err != nil {
			return nil
		}
		lanes = append(lanes, lane)
	}
	return lanes
}

// ShuffleMaskOperand is the inverse of ShuffleMask.
func ShuffleMaskOperand(lanes []int64) Operand {
	words := make([]string, len(lanes))
	for k, lane := range lanes {
		if words[k] = "undef"; lane != UndefinedLane {
			words[k] = strconv.FormatInt(lane, 10)
		}
	}
	return Operand{Kind: Other, Text: "shufflemask(" + strings.Join(words, ", ") + ")"}
}
