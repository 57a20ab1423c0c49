// Package mc runs LLVM's assembler, disassembler and instruction printer for AMDGPU.
//
// They live in a small program that package plugin builds. It is started on first
// use, and answers these messages, in which TARGET is a triple, a CPU and features:
//
//	assemble TARGET NAME TEXT COUNT FOLDER* (SYMBOL VALUE)*   FAILED MESSAGES OBJECT STATEMENT*
//	decode TARGET BYTES                                       (SIZE INST | 0)*, where 0 stands for a word that is none
//	print TARGET OPCODE (KIND VALUE)*                         TEXT
//	expand IS-ZSTD SIZE BYTES                                 ERROR BYTES
//
// A STATEMENT has the fields of Statement. An INST is OPCODE COUNT (KIND VALUE)*. In a
// reply an opcode or register is a number, which its name follows the first time.
package mc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/rewrite/rewrite/internal/plugin"
)

// WordSize is the number of bytes of which each instruction's size is a multiple.
const WordSize = 4

// Target is what code is for.
type Target struct{ Triple, CPU, Features string }

// With returns t with more features, which override its own.
func (t Target) With(features string) Target {
	for feature := range strings.SplitSeq(features, ",") {
		if feature != "" && feature[0] != '+' && feature[0] != '-' { // llc turns such a one on, but the assembler would turn it off
			feature = "+" + feature
		}
		t.Features = strings.Trim(t.Features+","+feature, ",")
	}
	return t
}

func (t Target) request(verb string) *plugin.Message {
	return plugin.NewMessage(verb).Text(t.Triple).Text(t.CPU).Text(t.Features)
}

// Inst is an instruction, by LLVM's names for its encoding and registers.
type Inst struct {
	Opcode   string
	Operands []Operand
}

// Operand is a register or, with no name, a number. One that the linker has yet to fill in is Relocated.
type Operand struct {
	Register  string
	Value     int64
	Relocated bool
}

// The kinds of operand in a message.
const (
	immediate = iota
	register
	relocated
)

// Tools is the running program. The zero value is ready for one goroutine to use, and then to Close.
type Tools struct {
	LLVMConfig string // as for plugin.Build

	process   *exec.Cmd
	input     io.WriteCloser
	channel   *plugin.Channel
	stderr    bytes.Buffer
	opcodes   map[int]string
	registers map[int]string
	printed   map[string]string
	operands  []Operand // not yet given out
}

// Start builds and starts the program, unless it is running. The other methods call it.
func (t *Tools) Start() error {
	if t.process != nil {
		return nil
	}
	path, err := plugin.BuildAssembler(context.Background(), t.LLVMConfig)
	if missing, ok := errors.AsType[*plugin.UnbuildableError](err); ok {
		return fmt.Errorf("cannot build the program that runs LLVM's assembler: %s; %s", missing.Why, missing.Remedy)
	} else if err != nil {
		return err
	}
	process := exec.Command(path)
	t.stderr.Reset()
	process.Stderr = &t.stderr
	if t.input, err = process.StdinPipe(); err != nil {
		return err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	t.process, t.opcodes, t.registers, t.printed = process, map[int]string{}, map[int]string{}, map[string]string{}
	t.channel = plugin.NewChannel(struct {
		io.Reader
		io.Writer
	}{output, t.input})
	return nil
}

// Close ends the program.
func (t *Tools) Close() error {
	if t.process == nil {
		return nil
	}
	defer func() { t.process = nil }()
	return errors.Join(t.input.Close(), t.process.Wait())
}

func (t *Tools) ask(request *plugin.Message) (*plugin.Message, error) {
	if err := t.Start(); err != nil {
		return nil, err
	}
	if t.channel.Send(request) == nil {
		if reply, err := t.channel.Receive(); err == nil {
			return reply, nil
		}
	}
	err := t.Close()
	return nil, fmt.Errorf("LLVM's assembler has ended (%v) %.2000s", err, strings.TrimSpace(t.stderr.String()))
}

func takeName(reply *plugin.Message, known map[int]string) string {
	number := reply.TakeInt()
	name, ok := known[number]
	if !ok {
		name = reply.TakeText()
		known[number] = name
	}
	return name
}

func (t *Tools) takeInst(reply *plugin.Message) Inst {
	opcode, count := takeName(reply, t.opcodes), reply.TakeInt()
	if len(t.operands) < count {
		t.operands = make([]Operand, max(count, 1024))
	}
	operands := t.operands[:count:count]
	t.operands = t.operands[count:]
	for k := range operands {
		if kind := reply.TakeInt(); kind == register {
			operands[k].Register = takeName(reply, t.registers)
		} else {
			operands[k] = Operand{Value: int64(reply.TakeInt()), Relocated: kind == relocated}
		}
	}
	return Inst{opcode, operands}
}

// Decode reads code from its start to its end, and calls found for each instruction.
// A word that starts none is given as one without an opcode.
func (t *Tools) Decode(target Target, code []byte, found func(offset, size int, inst Inst)) error {
	reply, err := t.ask(target.request("decode").Text(string(code)))
	for offset := 0; err == nil && !reply.Ended(); {
		size, inst := reply.TakeInt(), Inst{}
		if size > 0 {
			inst = t.takeInst(reply)
		}
		size = max(size, WordSize)
		found(offset, size, inst)
		offset += size
	}
	return err
}

// Print returns an instruction as assembly. Its registers may have the names of machine IR.
func (t *Tools) Print(target Target, inst Inst) (string, error) {
	key := fmt.Sprint(target, inst)
	if text, known := t.printed[key]; known {
		return text, nil
	}
	request := target.request("print").Text(inst.Opcode)
	for _, o := range inst.Operands {
		if o.Register != "" {
			request.Int(register).Text(o.Register)
		} else {
			request.Int(immediate, int(o.Value))
		}
	}
	reply, err := t.ask(request)
	if err != nil {
		return "", err
	}
	t.printed[key] = strings.TrimSpace(reply.TakeText())
	return t.printed[key], nil
}

// Expand undoes zlib's or zstd's compression of size bytes.
func (t *Tools) Expand(isZstd bool, size int, compressed []byte) ([]byte, error) {
	reply, err := t.ask(plugin.NewMessage("expand").Bool(isZstd).Int(size).Text(string(compressed)))
	if err != nil {
		return nil, err
	} else if why := reply.TakeText(); why != "" {
		return nil, errors.New(why)
	}
	return bytes.Clone(reply.TakeBytes()), nil
}
