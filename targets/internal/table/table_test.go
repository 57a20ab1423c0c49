package table

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestFindAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 60 {
		var b Builder
		want := map[string]string{}
		for range size {
			name, value := fmt.Sprint(random.IntN(120)), strings.Repeat("x", random.IntN(1<<random.IntN(9)))
			b.Add("kind", name, value)
			want[name] = value
		}
		text := b.Table()
		for n := range 130 {
			value, present := want[fmt.Sprint(n)]
			if record := text.Find("kind", fmt.Sprint(n)); (record != nil) != present || record.Field(0) != value {
				t.Fatalf("record %d is %q in\n%s", n, record, text)
			}
		}
		if names := slices.Collect(text.Names("kind", "")); len(names) != len(want) || !slices.IsSorted(names) {
			t.Fatalf("the names are %q in\n%s", names, text)
		}
	}
}

func TestSetHoldsExactlyItsNames(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	all := []string{"sp", "r01", "r1_r20", "r99999999999999999999"}
	for n := range 20 {
		all = append(all, fmt.Sprint("r", n), fmt.Sprintf("r%d_lo16", n), fmt.Sprintf("r%d_r%d", n, n+1))
	}
	for range 200 {
		chosen := slices.DeleteFunc(slices.Clone(all), func(string) bool { return random.IntN(3) == 0 })
		set := ParseSet(FormatSet(chosen))
		for _, name := range all {
			if shape, n := ShapeOf(name); shape.Name(n) != name || set.Has(shape, n) != slices.Contains(chosen, name) {
				t.Fatalf("wrong about %s in %s", name, FormatSet(chosen))
			}
		}
	}
}
