package mir

import (
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
)

// benchmarkFunctions visits each function of the file that MIR_FILE names, or
// else of a generated one.
func benchmarkFunctions(b *testing.B, visit func(*Function)) {
	var body strings.Builder
	for n := 1; n <= 300; n++ {
		body.WriteString("    %" + strconv.Itoa(n) + ":vgpr_32 = V_ADD_U32_e64 killed %" + strconv.Itoa(n-1) + ", 7, 0, implicit $exec\n")
	}
	text := strings.Repeat("---\nname: f\nbody: |\n  bb.0:\n"+body.String()+"...\n", 500)
	if path := os.Getenv("MIR_FILE"); path != "" {
		text = contents(b, path)
	}
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		reader := NewReader("in.mir", strings.NewReader(text))
		reader.ReuseText = true
		for {
			d, err := reader.Next()
			if err == io.EOF {
				break
			} else if err != nil {
				b.Fatal(err)
			}
			if d.IsFunction() {
				f, err := d.Function()
				if err != nil {
					b.Fatal(err)
				}
				d.Module.Attributes(f.Name)
				visit(f)
			}
			d.Release()
		}
	}
}

func BenchmarkOpcodes(b *testing.B) {
	benchmarkFunctions(b, func(f *Function) {
		for range f.Opcodes() {
		}
	})
}

// BenchmarkParseAndPrint edits each function, so that printing is more than a copy.
func BenchmarkParseAndPrint(b *testing.B) {
	var out []byte
	benchmarkFunctions(b, func(f *Function) {
		if err := f.Parse(nil); err != nil {
			b.Fatal(err)
		}
		f.Insert(&Instr{Op: Intern("KILL")}, f.Blocks[0], nil)
		out = f.AppendText(out[:0])
	})
}

func BenchmarkParse(b *testing.B) {
	benchmarkFunctions(b, func(f *Function) {
		if err := f.Parse(nil); err != nil {
			b.Fatal(err)
		}
	})
}

func BenchmarkCut(b *testing.B) { benchmarkFunctions(b, func(*Function) {}) }
