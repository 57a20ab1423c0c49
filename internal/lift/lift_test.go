package lift

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/codeobject"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

var words = flag.Int("words", 1500, "random words to decode for each CPU")

func TestEveryEncodingHasAnOpcodeWithAllItsRegisters(t *testing.T) {
	d, _ := newDialect(mc.Target{CPU: "gfx1250"})
	for name := range Target.OpcodeNames("") {
		encoding := Target.Opcode(mir.Intern(name))
		if encoding.Is(targets.IsPseudo) {
			continue
		}
		f := d.newForm(name)
		if f == nil || f.op.Is(targets.IsEncoding) {
			t.Errorf("%s is not mapped", name)
			continue
		}
		for k, o := range encoding.Operands {
			if o.Kind == targets.RegisterOperand && o.TiedTo < 0 && counterpart(encoding, k, f.op) < 0 {
				t.Errorf("%s loses its operand %s in %s", name, o.Name, f.op.Name)
			}
		}
	}
}

// A word that LLVM decodes, prints and assembles again comes by both ways into the rules.
func TestTextAndBytesGiveTheSameRegisters(t *testing.T) {
	var tools mc.Tools
	if err := tools.Start(); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	defer tools.Close()
	for _, cpu := range []string{"gfx900", "gfx950", "gfx1030", "gfx1100", "gfx1250"} {
		t.Run(cpu, func(t *testing.T) {
			target := mc.Target{Triple: "amdgcn-amd-amdhsa", CPU: cpu}
			d, _ := newDialect(target)
			code := make([]byte, *words*mc.WordSize)
			_, _ = rand.NewChaCha8([32]byte{1}).Read(code)
			var decoded []*Instr
			err := tools.Decode(target, code, func(_, _ int, inst mc.Inst) {
				if f := d.formOf(inst); f != nil && f.role == "" {
					decoded = append(decoded, &Instr{Inst: inst, form: f, routine: &routine{dialect: d}})
				} else if f == nil && inst.Opcode != "" && inst.Operands[0].Register != "" { // LLVM also decodes a number as a result
					t.Errorf("%v is not mapped", inst)
				}
			})
			if err != nil {
				t.Fatal(err)
			}
			compared := 0
			for _, pair := range reassemble(t, &tools, target, decoded) {
				if compared++; pair[1].form == nil || registers(pair[0]) != registers(pair[1]) && pair[0].Opcode() == pair[1].Opcode() {
					t.Errorf("decoded: %s\nassembled: %s", pair[0].AppendText(nil), pair[1].AppendText(nil))
				}
			}
			if compared < *words/10 {
				t.Errorf("only %d instructions were compared", compared)
			}
		})
	}
}

func registers(i *Instr) (names string) {
	for k := range i.form.from {
		names += strings.TrimSuffix(i.register(k).Name().String(), "_lo") + " " // the assembler spells both halves of an aperture alike
	}
	return names
}

// reassemble pairs each instruction that the assembler takes with what it makes of it.
func reassemble(t *testing.T, tools *mc.Tools, target mc.Target, decoded []*Instr) (pairs [][2]*Instr) {
	lines := make([]string, len(decoded))
	for k, i := range decoded {
		var err error
		if lines[k], err = i.Print(tools); err != nil {
			t.Fatal(err)
		}
	}
	assembly, err := tools.Assemble(target, mc.Source{Name: "f", Text: strings.Join(lines, "\n")})
	for rejection, ok := errors.AsType[mc.Rejection](err); ok; rejection, ok = errors.AsType[mc.Rejection](err) {
		for message := range strings.Lines(string(rejection)) {
			var line int
			if _, err := fmt.Sscanf(message, "f:%d:", &line); err == nil {
				lines[line-1] = ""
			}
		}
		assembly, err = tools.Assemble(target, mc.Source{Name: "f", Text: strings.Join(lines, "\n")})
	}
	if err != nil {
		t.Fatal(err)
	}
	object, err := codeobject.Parse(assembly.Object)
	if err != nil {
		t.Fatal(err)
	}
	program, err := Read(tools, object, target, assembly.Statements)
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range program.Instrs {
		pairs = append(pairs, [2]*Instr{decoded[i.Statement.Line-1], i})
	}
	return pairs
}
