package smt

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Answer is what a solver says of a query.
type Answer uint8

// The answers.
const (
	NoAnswer Answer = iota // in the time allowed
	None                   // no values make the condition true
	Some
)

// ErrRefused is the error of a query that the solver does not take.
var ErrRefused = errors.New("it refuses a query")

// Solver asks a program that reads SMT-LIB, over a pipe, and remembers its answers.
// It is safe for concurrent use, and runs one copy of the program for each query in flight.
type Solver struct {
	command []string
	isZ3    bool

	lock    sync.Mutex
	idle    []*process
	answers map[[sha256.Size]byte]reply
}

type reply struct {
	answer Answer
	values []*big.Int
	limit  time.Duration
}

// NewSolver finds a solver by its command line, which for "" is z3.
func NewSolver(command string) (*Solver, error) {
	words := strings.Fields(cmp.Or(strings.TrimSpace(command), "z3"))
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, fmt.Errorf("a proof needs an SMT solver, and there is no %s: install z3 (on Debian, apt install z3), or name another with -solver", words[0])
	}
	s := &Solver{command: words, isZ3: strings.HasPrefix(filepath.Base(words[0]), "z3"), answers: map[[sha256.Size]byte]reply{}}
	if s.isZ3 {
		s.command = append(words, "-in")
	}
	b := NewBuilder()
	x := b.Var("x", 8)
	if answer, m, err := s.Solve(Query{Condition: b.Equal(b.Add(x, b.Int(1, 8)), b.Int(3, 8))}, time.Minute); err != nil {
		return nil, err
	} else if answer != Some || m.Value(x).Int64() != 2 {
		return nil, fmt.Errorf("%s does not answer as an SMT solver does", words[0])
	}
	return s, nil
}

// Close ends the programs that are idle. The Solver can still be used.
func (s *Solver) Close() {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, p := range s.idle {
		p.stop()
	}
	s.idle = nil
}

// Solve answers a query within a time limit. The model is for the answer Some.
func (s *Solver) Solve(q Query, limit time.Duration) (Answer, Model, error) {
	if q.Condition.IsZero() {
		return None, Model{}, nil
	}
	script := newScript(q)
	key := sha256.Sum256([]byte(script.text.String()))
	s.lock.Lock()
	r, known := s.answers[key]
	s.lock.Unlock()
	if !known || r.answer == NoAnswer && r.limit < limit {
		var err error
		if r, err = s.ask(script, limit); err != nil {
			return NoAnswer, Model{}, fmt.Errorf("%s: %w", s.command[0], err)
		}
		s.lock.Lock()
		s.answers[key] = r
		s.lock.Unlock()
	}
	if r.answer != Some {
		return r.answer, Model{}, nil
	}
	return Some, script.model(r.values), nil
}

// lifetime is how long one process works. z3 keeps much of what it has made, and grows slow.
const lifetime = 500 * time.Millisecond

// process is a running solver.
type process struct {
	*exec.Cmd
	in  io.Writer
	out *bufio.Reader
	// busy is the time that it has worked.
	busy time.Duration
}

func (s *Solver) take() (*process, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		p := s.idle[last]
		s.idle = s.idle[:last]
		return p, nil
	}
	command := exec.Command(s.command[0], s.command[1:]...)
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	err := command.Start()
	if err == nil && s.isZ3 {
		_, err = io.WriteString(in, "(push)\n")
	}
	return &process{Cmd: command, in: in, out: bufio.NewReader(out)}, err
}

func (p *process) stop() {
	_ = p.Process.Kill() // it may have ended already
	_ = p.Wait()         // which reports the kill
}

// ask ends the solver if it has no answer in time, as that needs no option of any one solver.
func (s *Solver) ask(script *script, limit time.Duration) (reply, error) {
	p, err := s.take()
	if err != nil {
		return reply{}, err
	}
	type outcome struct {
		reply
		err error
	}
	done, start := make(chan outcome, 1), time.Now()
	go func() {
		r, err := p.converse(script, s.commands(script, limit))
		done <- outcome{r, err}
	}()
	select {
	case o := <-done:
		if o.limit, p.busy = limit, p.busy+time.Since(start); o.err == nil && p.busy < lifetime {
			s.lock.Lock()
			defer s.lock.Unlock()
			s.idle = append(s.idle, p)
		} else {
			p.stop()
		}
		return o.reply, o.err
	case <-time.After(limit + limit/4):
		p.stop()
		return reply{limit: limit}, nil
	}
}

var valueText = regexp.MustCompile(`(?:#x([0-9a-fA-F]+)|#b([01]+)|\(_ bv([0-9]+) [0-9]+\)|(true|false))\s*\)\s*\)\s*$`)

// commands starts afresh and asks a query. A reset takes z3 longer than most queries do, but after a
// push it solves bit vectors far more slowly, unless it is told which tactic to use. With its own
// time limit, it also ends if this process is killed.
func (s *Solver) commands(script *script, limit time.Duration) string {
	if !s.isZ3 {
		return "(reset)\n(set-option :produce-models true)\n(set-logic ALL)\n" + script.text.String() + "(check-sat)\n"
	}
	tactic := "qfbv"
	switch hasFunctions := len(script.declared) > 0; {
	case script.ForAll != nil || script.hasFloats && hasFunctions:
		tactic = "default"
	case script.hasFloats:
		tactic = "qffp"
	case hasFunctions:
		tactic = "qfufbv"
	}
	return fmt.Sprintf("(pop)\n(push)\n%s(check-sat-using (try-for %s %d))\n", &script.text, tactic, min(limit.Milliseconds()+1, math.MaxInt32))
}

func (p *process) converse(s *script, commands string) (r reply, err error) {
	line, err := p.say(commands)
	switch {
	case err != nil || line == "unknown":
		return r, err
	case line == "unsat":
		return reply{answer: None}, nil
	case line != "sat":
		return r, fmt.Errorf("%w: %s", ErrRefused, line)
	}
	for _, e := range s.wanted {
		if line, err = p.say("(get-value (" + s.names[e] + "))\n"); err != nil {
			return r, err
		}
		found := valueText.FindStringSubmatch(line)
		if found == nil {
			return r, fmt.Errorf("it gives the value %q", line)
		}
		value := new(big.Int)
		if found[4] == "true" {
			value.SetInt64(1)
		}
		for k, base := range []int{16, 2, 10} {
			if digits := found[k+1]; digits != "" {
				value.SetString(digits, base)
			}
		}
		r.values = append(r.values, value)
	}
	r.answer = Some
	return r, nil
}

// say sends commands, and reads the one expression that answers the last.
func (p *process) say(commands string) (answer string, err error) {
	_, err = io.WriteString(p.in, commands)
	for err == nil && (answer == "" || strings.Count(answer, "(") > strings.Count(answer, ")") && !strings.HasPrefix(answer, "(error")) {
		var line string
		line, err = p.out.ReadString('\n')
		answer = strings.TrimSpace(answer + " " + line)
	}
	if err != nil {
		err = errors.New("it ended without an answer")
	}
	return answer, err
}
