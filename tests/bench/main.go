// Command bench measures rewrite against llc and prints the tables of docs/performance.md.
//
// A folder of inputs has a cases.tsv with the columns file, triple, cpu and pass.
package main

import (
	"encoding/csv"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	workloads = flag.String("workloads", "", "a `folder` of real MIR")
	shapes    = flag.String("shapes", "", "`folders`, parted by commas, of the same generated files at growing sizes")
	ir        = flag.String("ir", "", "a `file` of LLVM IR for gfx90a, to compile with the rules inside llc")
	files     = flag.String("files", "devlibs|libclc|^[a-z0-9-]+.mir$", "measure the files whose names match this `expression`")
	runs      = flag.Int("runs", 5, "how often each command runs; a short one runs five times as often")
	llc       = flag.String("llc", "llc-22", "the `program` to compare with; none to leave it out")

	scratch, rewrite string
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	scratch = must(os.MkdirTemp("", "bench-"))
	defer os.RemoveAll(scratch)
	rewrite = filepath.Join(scratch, "rewrite")
	if out, err := exec.Command("go", "build", "-o", rewrite, "github.com/rewrite/rewrite/cmd/rewrite").CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, out)
	}
	if *workloads != "" {
		inputs := readCases(*workloads)
		wholeProcess(inputs)
		variations(inputs)
	}
	if *ir != "" {
		insideLLC(*ir)
	}
	if *shapes != "" {
		growth(strings.Split(*shapes, ","))
	}
	startUp()
	manyRules()
	farFolds()
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// input is a file with the pass to run on it.
type input struct{ path, triple, cpu, pass string }

func (in input) name() string { return strings.TrimSuffix(filepath.Base(in.path), ".mir") }

// command returns the arguments, which are the same for rewrite and llc.
func (in input) command(program string, more ...string) []string {
	return append([]string{program, "-mtriple=" + in.triple, "-mcpu=" + in.cpu, "-run-pass=" + in.pass, "-o", filepath.Join(scratch, "out.mir"), in.path}, more...)
}

func readCases(folder string) (inputs []input) {
	reader := csv.NewReader(strings.NewReader(string(must(os.ReadFile(filepath.Join(folder, "cases.tsv"))))))
	reader.Comma = '\t'
	rows, wanted := must(reader.ReadAll()), must(regexp.Compile(*files))
	for _, row := range rows[1:] {
		field := func(name string) string { return row[slices.Index(rows[0], name)] }
		if wanted.MatchString(field("file")) {
			inputs = append(inputs, input{filepath.Join(folder, field("file")), field("triple"), field("cpu"), field("pass")})
		}
	}
	return inputs
}

func heading(title string, columns ...string) {
	fmt.Printf("\n## %s\n\n| %s |\n|---%s|\n", title, strings.Join(columns, " | "), strings.Repeat("|--:", len(columns)-1))
}
