package encoding_test

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
	"github.com/rewrite/rewrite/tests/internal/tool"
)

// machine is a CPU to make instructions for.
type machine struct{ triple, cpu, features, printer string }

func (m machine) file(lines []string) string {
	return fmt.Sprintf("--- |\n  target triple = %q\n  define void @f() \"target-cpu\"=%q \"target-features\"=%q { unreachable }\n"+
		"...\n---\nname: f\nbody: |\n  bb.0:\n    %s\n...\n", m.triple, m.cpu, m.features, strings.Join(lines, "\n    "))
}

// everyExtension turns on each feature that an opcode of a target needs, but no mode.
func everyExtension(name string) string {
	target, features := targets.Lookup(name), map[string]bool{}
	known := target.FeatureNames()
	for op := range target.OpcodeNames("") {
		for feature := range strings.FieldsSeq(strings.Join(target.Opcode(mir.Intern(op)).Needs(), " ")) {
			if slices.Contains(known, feature) && !strings.HasSuffix(feature, "bit-mode") && feature != "x32" {
				features["+"+feature] = true
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(features)), ",")
}

// edges are the values around each power of two, with some multiples below it.
var edges = func() (values []int64) {
	for bits := range 34 {
		for _, offset := range []int64{-16, -8, -4, -2, -1, 0, 1} {
			values = append(values, 1<<bits+offset, -1<<bits+offset)
		}
	}
	slices.Sort(values)
	return slices.Compact(append(values, math.MaxInt64))
}()

// template spells an opcode with different physical registers and 0 in each
// immediate. It is "" for one that cannot stand alone.
func template(s *targets.Subtarget, op *targets.Opcode, members func(*targets.Class) []string) string {
	for _, p := range []targets.Property{targets.IsPseudo, targets.IsTerminator, targets.IsCall, targets.IsVariadic} {
		if op.Is(p) {
			return ""
		}
	}
	var operands []string
	for k, info := range op.Operands {
		class := s.OperandClass(op, k)
		switch isSegment := class != nil && class.Name.String() == "segment_reg"; {
		case info.TiedTo >= 0:
			operands = append(operands, operands[info.TiedTo])
		case class == nil && s.DescribeImmediates(op, k) != "":
			operands = append(operands, "0")
		case isSegment && k > 0 && operands[k-1] == "0": // it follows a displacement
			operands = append(operands, "$noreg")
		case isSegment:
			operands = append(operands, "$fs")
		case class == nil || len(members(class)) == 0:
			return ""
		default:
			operands = append(operands, "$"+members(class)[k%len(members(class))])
		}
	}
	for _, r := range op.ImplicitDefs {
		operands = append(operands, "implicit-def $"+r.Name().String())
	}
	for _, r := range op.ImplicitUses {
		operands = append(operands, "implicit $"+r.Name().String())
	}
	line := op.Name.String() + " " + strings.Join(operands[op.NumDefs:], ", ")
	if op.NumDefs > 0 {
		return strings.Join(operands[:op.NumDefs], ", ") + " = " + line
	}
	return line
}

// extremes returns instructions that Check accepts: for each immediate of each
// opcode, the least and the greatest of the edges that it takes.
func (m machine) extremes(t *testing.T, keep func(string) bool) (lines []string) {
	target := targets.ForTriple(m.triple)
	s, err := target.SubtargetOn(m.triple, m.cpu, m.features)
	if err != nil {
		t.Fatal(err)
	}
	known := map[*targets.Class][]string{}
	members := func(c *targets.Class) []string {
		if _, done := known[c]; !done {
			known[c] = slices.DeleteFunc(slices.Collect(target.RegisterNames()), func(name string) bool {
				r := mir.Physical(mir.Intern(name))
				return !c.Contains(r) || target.Reserved(r) || m.printer == "x86" && unusualRegister.MatchString(name) || name == "v0" && c.Name.String() != "vmv0"
			})
		}
		return known[c]
	}
	var templates []string
	for name := range target.OpcodeNames("") {
		if op := target.Opcode(mir.Intern(name)); keep(name) && s.Available(op) {
			templates = append(templates, template(s, op, members))
		}
	}
	eachFunction(t, m.file(templates), func(s *targets.Subtarget, f *mir.Function) {
		for i := range f.Instrs() {
			lines = append(lines, variants(s, f, i)...)
		}
	})
	return lines
}

// variants gives each immediate of i in turn its extreme values.
func variants(s *targets.Subtarget, f *mir.Function, i *mir.Instr) (lines []string) {
	accepts := func(k int, value int64) bool {
		f.SetOperand(&i.Ops[k], mir.Operand{Kind: mir.Immediate, Imm: value})
		f.Commit()
		_, err := s.Check(f, i)
		return err == nil
	}
	var immediates []int
	for k := range i.Explicit() {
		if i.Ops[k].IsInt() {
			immediates = append(immediates, k)
		}
	}
	for _, k := range immediates { // find a start, if 0 is none
		if !accepts(k, 0) && !slices.ContainsFunc(edges, func(value int64) bool { return accepts(k, value) }) {
			accepts(k, 0)
		}
	}
	if _, err := s.Check(f, i); err != nil {
		return nil
	}
	lines = append(lines, f.InstrString(i))
	for _, k := range immediates {
		for _, order := range []func([]int64) iter.Seq2[int, int64]{slices.All[[]int64], slices.Backward[[]int64]} {
			for _, value := range order(edges) {
				if accepts(k, value) {
					lines = append(lines, f.InstrString(i))
					break
				}
			}
		}
	}
	return slices.Compact(lines)
}

// disassemble runs a tool that writes an object file, and returns its instructions.
func disassemble(t *testing.T, input, program string, args ...string) []string {
	object := filepath.Join(t.TempDir(), "f.o")
	if _, complaints, err := tool.Try(input, program, append(args, "-filetype=obj", "-o", object)...); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, complaints)
	}
	text := tool.Run(t, "", "llvm-objdump-22", "-d", "--no-show-raw-insn", "--no-leading-addr", object)
	_, text, _ = strings.Cut(text, "<f>:")
	return strings.Split(allOnes.ReplaceAllString(comment.ReplaceAllString(text, ""), "$$-0x1"), "\n")
}

// x86Stride thins out X86's many opcodes, unless the tables are being checked.
func x86Stride() int {
	if os.Getenv("REWRITE_CHECK_TABLES") != "" {
		return 1
	}
	return 11
}

// The encoder drops the bits that a field cannot hold, but the assembler refuses
// them. So a value is right if it gives the same by way of text as it does directly.
func TestAcceptedImmediatesAssemble(t *testing.T) {
	tool.Need(t, "llc-22", "llvm-mc-22", "llvm-objdump-22")
	for _, m := range []machine{
		{"aarch64", "generic", "", "aarch64"},
		{"aarch64", "generic", everyExtension("aarch64"), "aarch64"},
		{"x86_64", "x86-64", everyExtension("x86"), "x86"},
		{"i686", "haswell", "", "x86"},
		{"riscv64", "sifive-p870", "", "riscv"},
		{"riscv32", "generic-rv32", "+m,+a,+d,+c,+b,+zkn", "riscv"},
	} {
		t.Run(m.triple, func(t *testing.T) {
			t.Parallel()
			seen := 0
			lines := m.extremes(t, func(name string) bool {
				seen++
				return !noSpelling.MatchString(name) && (m.printer != "x86" || seen%x86Stride() == 0)
			})
			start := "-start-before=" + m.printer + "-asm-printer"
			flags := []string{"-mcpu=" + m.cpu, "-mattr=" + m.features, "-x=mir", start}
			direct := disassemble(t, m.file(lines), "llc-22", flags...)
			text := tool.Run(t, m.file(lines), "llc-22", flags...)
			assembled := disassemble(t, text, "llvm-mc-22", "-triple="+m.triple, flags[0], flags[1])
			if len(lines) < 300 || len(direct) != len(assembled) {
				t.Fatalf("%d instructions gave %d lines directly and %d by way of text", len(lines), len(direct), len(assembled))
			}
			for k := range direct {
				if direct[k] != assembled[k] {
					t.Errorf("%s is encoded as %s", assembled[k], direct[k])
				}
			}
			t.Logf("%d instructions", len(lines))
		})
	}
}

var (
	comment = regexp.MustCompile(` *# .*`)
	// The assembler takes a shorter encoding for these, which is printed with a sign.
	allOnes = regexp.MustCompile(`\$0xffff(ffff)?\b`)
	// X86 has registers that not every opcode of their class can name.
	unusualRegister = regexp.MustCompile(`^([abcd]h|.[ip]h|h..|r\d+[bw]h|.iz|(r|[xyz]mm)([89]|\d\d)[bwd]?|k0)$`)
	// LLVM's assembler cannot read what its printer writes for these opcodes, or
	// wants particular registers or neighbours for them.
	noSpelling = regexp.MustCompile(`^(Insn\d+|MSRpstateImm.|MOVPRFX.*|SYSPxt_XZR|STSHH|` +
		`.*_PREFIX|MOV..sr|XCHG32ar|MOVPC32r|TLS.*|BSWAP16.*|MOV[SZ]X(16r.16|16r.32|32r.32)|(INS|OUTS|SCAS|STOS|LODS|MOVS|CMPS)[BWLQ]|` +
		`.*[rm]1(_NF)?_ND|VCMPBF16.*|VMINMAXS.r.i|PREFETCHIT.|(ENQCMDS?|MOVDIR64B)(16|32).*)$`)
)
