package semantics

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
	"github.com/rewrite/rewrite/tests/internal/tool"
)

var effort = flag.Int("effort", 1, "try this many times the usual number of instructions")

// record is that of testdata/harness.c, in words.
type record [28]uint64

// Where the parts of a record start, and where it lies.
const (
	vectorsAt, flagsAt, numberAt, memoryAt = 6, 10, 11, 12

	recordAddress = 0x10000000
	memoryStart   = recordAddress + 8*memoryAt
	memoryEnd     = recordAddress + 8*uint64(len(record{}))
	memoryMiddle  = (memoryStart + memoryEnd) / 2

	inputsPerSample = 16
)

// trial is a run of a sample, with the bits that the semantics define after it.
type trial struct {
	*sample
	given, want, defined record
}

// isDefined reports whether at least the low halves of the integers, and all of memory, are compared.
func (t *trial) isDefined() bool {
	return !slices.ContainsFunc(t.defined[:vectorsAt], func(bits uint64) bool { return ^uint32(bits) != 0 }) &&
		!slices.ContainsFunc(t.defined[memoryAt:], func(bits uint64) bool { return ^bits != 0 })
}

// locate gives the word and the bit of a record at which a register starts, or -1.
func (m *model) locate(r mir.Reg) (word, bit int) {
	holds := func(whole mir.Reg) bool { return m.set.Target.Overlap(whole, r) }
	part, _ := m.set.PartOf(r)
	if at := slices.IndexFunc(m.vectors, holds); at >= 0 {
		return vectorsAt + 2*at, 0
	} else if holds(m.flags) {
		return flagsAt, 0
	}
	return slices.IndexFunc(m.integers, holds), part.Offset
}

// run executes a sample on a record, and lists the words of memory that it touches.
func (m *model) run(s *sample, given *record) (state execute.State, touched []uint64) {
	state = execute.Run(s.program, execute.Given{
		Active: 1,
		Register: func(r mir.Reg, at, _ int) (v formula.Value) {
			if word, bit := m.locate(r); word >= 0 {
				v.Bits = given[word+at/64] >> bit
			}
			return v
		},
		Memory: func(_, address, _ uint64) (v formula.Value) {
			if touched = append(touched, address); address >= memoryStart && address < memoryEnd {
				v.Bits = uint64(uint32(given[(address-recordAddress)/8] >> (address % 8 * 8)))
			}
			return v
		},
	}, 100)
	return state, append(slices.Clone(touched), state.Stored()...)
}

// try draws inputs, and moves the base of an address so that the access stays in the record.
// It returns nil if the behaviour is undefined.
func (m *model) try(s *sample, index int, random *rand.Rand) *trial {
	t := &trial{sample: s}
	for k := range t.given {
		if t.given[k] = number(random); k > 0 && random.IntN(8) == 0 {
			t.given[k] = t.given[random.IntN(k)]
		}
	}
	t.given[flagsAt], t.given[numberAt] = random.Uint64()&m.flagBits, uint64(index)
	state, touched := m.run(s, &t.given)
	if len(touched) > 0 {
		base, _ := m.locate(s.base)
		t.given[base] += memoryMiddle - touched[0]
		state, touched = m.run(s, &t.given)
	}
	if !state.Finished() || slices.ContainsFunc(touched, func(a uint64) bool { return a < memoryStart || a >= memoryEnd }) {
		return nil
	}
	expect := func(word int, v formula.Value, mask uint64) {
		t.want[word], t.defined[word] = v.Bits, mask&^(v.Undefined|v.Poison)
	}
	for _, r := range m.state() {
		word, _ := m.locate(r)
		if m.target == "riscv" && word >= vectorsAt && m.set.Target.Overlap(r, s.result) {
			r = s.result // the ones that fill the rest of a float register are not modelled
		}
		for at, bits := 0, s.program.PhysicalShape(r).Bits; at < bits; at += 64 {
			expect(word+at/64, state.Register(r, at, 0), formula.Mask(bits))
		}
	}
	t.defined[flagsAt] &= m.flagBits
	for word := memoryAt; word < len(t.want); word++ {
		address := recordAddress + 8*uint64(word)
		expect(word, state.Memory(0, address, 0).Merge(state.Memory(0, address+4, 0).Left(32), ^formula.Mask(32)), formula.Mask(64))
	}
	return t
}

// build makes one program of all the samples.
func (m *model) build(t *testing.T, samples []*sample) string {
	dir := t.TempDir()
	var functions strings.Builder
	table := ".data\n.globl cases\ncases:\n"
	for k, s := range samples {
		name := fmt.Sprint("case", k)
		functions.WriteString(strings.Replace(instance.Document("", m.body(s, m.exit)), "instance", name, 1))
		table += ".dc.a " + name + "\n"
	}
	if err := os.WriteFile(filepath.Join(dir, "table.s"), []byte(table), 0o666); err != nil {
		t.Fatal(err)
	}
	llc := []string{"-x=mir", "-O0", "-mtriple=" + m.triple, "-mattr=" + m.features, "-start-after=prologepilog", "-filetype=obj", "-o", filepath.Join(dir, "cases.o")}
	tool.Run(t, functions.String(), "llc-22", llc...)
	tool.Run(t, "", "clang-22", append(slices.Clone(m.clang), "--target="+m.triple, "-O1", "-w", "-nostdlib", "-static", "-fuse-ld=lld",
		fmt.Sprintf("-Wl,--section-start=.record=%#x", recordAddress), "testdata/harness.c", filepath.Join(dir, "table.s"), filepath.Join(dir, "cases.o"),
		"-o", filepath.Join(dir, "program"))...)
	return filepath.Join(dir, "program")
}

// Every opcode that has an entry runs on edge and random values, and must leave the registers, the flags and memory as the entry says.
func TestEveryEntryAgreesWithTheMachine(t *testing.T) {
	for _, machine := range machines {
		t.Run(machine.triple, func(t *testing.T) {
			t.Parallel()
			if tool.Need(t, "llc-22", "clang-22", "ld.lld-22"); machine.runner != nil {
				tool.Need(t, machine.runner[0])
			} else if runtime.GOARCH != "amd64" {
				t.Skip("X86 code runs natively")
			}
			m := machine.model(t)
			samples, trials, opcodes := m.trials(t)
			m.compare(t, m.build(t, samples), trials)
			t.Logf("%d opcodes, %d instructions, %d runs", opcodes, len(samples), len(trials))
		})
	}
}

func (m *model) trials(t *testing.T) (samples []*sample, trials []*trial, opcodes int) {
	random, unrun := rand.New(rand.NewPCG(1, 0)), regexp.MustCompile("^("+m.unrun+")$")
	for name := range m.set.Target.OpcodeNames("") {
		op := m.set.Target.Opcode(mir.Intern(name))
		if !m.set.Describes(op.Name) || targets.Generic().Opcode(op.Name) != nil || !m.cpu.Available(op) || unrun.MatchString(name) {
			continue
		}
		before := len(trials)
		for _, s := range m.samples(op, random) {
			for range inputsPerSample {
				if trial := m.try(s, len(samples), random); trial != nil {
					trials = append(trials, trial)
				}
			}
			samples = append(samples, s)
		}
		if opcodes++; !slices.ContainsFunc(trials[before:], (*trial).isDefined) {
			t.Errorf("%s never ran to a defined result", name)
		}
	}
	return samples, trials, opcodes
}

func (m *model) compare(t *testing.T, program string, trials []*trial) {
	var input []byte
	for _, trial := range trials {
		for _, word := range trial.given {
			input = binary.LittleEndian.AppendUint64(input, word)
		}
	}
	line := append(slices.Clone(m.runner), program)
	text, _, err := tool.Try(string(input), line[0], line[1:]...)
	output, wrong := []byte(text), map[*targets.Opcode]bool{}
	for _, trial := range trials {
		if len(output) < 8*len(record{}) {
			t.Fatalf("%s on %x: %v", trial.line, trial.given, err)
		}
		for word, want := range trial.want {
			got := binary.LittleEndian.Uint64(output)
			if output = output[8:]; (got^want)&trial.defined[word] != 0 && !wrong[trial.op] {
				t.Errorf("%s on %x leaves %#x in word %d, and its entry %#x", trial.line, trial.given[:numberAt], got, word, want)
				wrong[trial.op] = true
			}
		}
	}
}
