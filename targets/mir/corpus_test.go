package mir

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// barriers is a Dialect for the targets that the tests use.
type barriers struct{}

func (barriers) IsBarrier(op Sym) bool {
	return hasAnyPrefix(op.String(), "S_BRANCH", "S_ENDPGM", "S_SETPC", "SI_RETURN", "RET", "JMP")
}

// readAll parses every function of a file.
func readAll(input io.Reader) (docs []*Document, functions []*Function, err error) {
	for reader := NewReader("in.mir", input); ; {
		d, err := reader.Next()
		if err == io.EOF {
			return docs, functions, nil
		} else if err != nil {
			return nil, nil, err
		}
		if docs = append(docs, d); !d.IsFunction() {
			continue
		}
		f, err := d.Function()
		if err == nil {
			err = f.Parse(barriers{})
		}
		if err != nil {
			return nil, nil, err
		}
		functions = append(functions, f)
	}
}

func printAll(docs []*Document) string {
	var out []byte
	for _, d := range docs {
		if d.function != nil {
			out = d.function.AppendText(out)
		} else {
			out = append(out, d.Text...)
		}
	}
	return string(out)
}

const corpus = "../../../shared/corpus"

// mirFiles returns the well-formed MIR files under a directory, or skips the test.
func mirFiles(t testing.TB, dir string) (paths []string) {
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".mir") && !strings.Contains(path, "syntax-bad") && filepath.Base(path) != "dump.mir" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Skip(err)
	}
	return paths
}

func contents(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// TestCorpus also reads the directory that MIR_FILES names.
func TestCorpus(t *testing.T) {
	dir := corpus
	if other := os.Getenv("MIR_FILES"); other != "" {
		dir = other
	}
	for _, path := range mirFiles(t, dir) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if err := checkRoundTrip(t, contents(t, path)); err != nil {
				t.Errorf("%v\n%s", err, err.(*Error).Source)
			}
		})
	}
}

func TestCorpusErrorsAreAtLLCsLine(t *testing.T) {
	mirFiles(t, corpus)
	for _, row := range strings.Split(strings.TrimSpace(contents(t, corpus+"/llvm/syntax-bad.tsv")), "\n")[1:] {
		cells := strings.Split(row, "\t")
		_, _, err := readAll(strings.NewReader(contents(t, corpus+"/llvm/"+cells[0])))
		if strings.Contains(cells[0], "basic-block-not-at-start") {
			cells[3] = "24" // the first of two faults; llc looks at all labels before anything else
		}
		if got, ok := err.(*Error); !ok || strconv.Itoa(got.Line) != cells[3] {
			t.Errorf("%s: got %v, want line %s: %s", cells[0], err, cells[3], cells[5])
		}
	}
}

// describe spells all that the model holds of functions.
func describe(functions []*Function) string {
	var out []byte
	for _, f := range functions {
		out = append(out, f.Name+":\n"...)
		for _, b := range f.Blocks {
			out = append(out, "bb."+strconv.Itoa(b.Number)...)
			for _, succ := range b.Succs {
				out = append(out, " >"+strconv.Itoa(succ.Number)...)
			}
			for _, r := range b.LiveIns {
				out = f.appendReg(append(out, ' '), r)
			}
			for i := b.First; i != nil; i = i.Next {
				if out = append(out, "\n "...); i.Bundled {
					out = append(out, "+ "...)
				}
				out = f.appendInstr(out, i, nil)
			}
			out = append(out, '\n')
		}
	}
	return string(out)
}

// clone returns a new instruction that equals i.
func clone(i *Instr) *Instr {
	c := *i
	c.Ops = append([]Operand(nil), i.Ops...)
	return &c
}

// checkPrinted prints docs, and checks that the text means what the model holds.
func checkPrinted(t testing.TB, docs []*Document, functions []*Function) string {
	t.Helper()
	text := printAll(docs)
	_, again, err := readAll(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v\n%.3000s", err, text)
	}
	got, want := strings.Split(describe(again), "\n"), strings.Split(describe(functions), "\n")
	for k := range want {
		if k >= len(got) || got[k] != want[k] {
			t.Fatalf("read back %q, want %q, in\n%.3000s", got[min(k, len(got)-1)], want[k], text)
		}
	}
	return text
}

// checkRoundTrip returns the error of reading text, or else checks that it
// prints back unchanged, that the opcode scan agrees with the parser, and that
// it means the same with every operand, then every instruction, spelt anew.
func checkRoundTrip(t *testing.T, text string) error {
	docs, functions, err := readAll(strings.NewReader(text))
	if err != nil {
		return err
	}
	if printAll(docs) != text {
		t.Fatal("the text changed")
	}
	for _, f := range functions {
		id := 0
		for op, line := range f.Opcodes() {
			if id >= len(f.places) || f.places[id].instr.Op != op || f.places[id].instr.Line != line {
				t.Fatalf("the scan has %q at line %d", op, line)
			}
			id++
		}
		if id != len(f.places) {
			t.Fatalf("the scan has %d of %d instructions", id, len(f.places))
		}
		for i := range f.Instrs() {
			for k := range i.Ops {
				f.SetOperand(&i.Ops[k], i.Ops[k].Detached())
			}
		}
	}
	checkPrinted(t, docs, functions)
	for _, f := range functions {
		for _, at := range f.places {
			c := clone(at.instr)
			f.Insert(c, at.instr.Block, at.instr.Next)
			c.Bundled = true
			f.Remove(at.instr)
		}
	}
	checkPrinted(t, docs, functions)
	for _, d := range docs {
		d.Release()
	}
	return nil
}
