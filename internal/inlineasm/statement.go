package inlineasm

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/internal/codeobject"
	"github.com/rewrite/rewrite/internal/lift"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/amdgpu"
	"github.com/rewrite/rewrite/targets/mir"
)

var facts amdgpu.MachineCode

// statement is one of inline assembly.
type statement struct {
	*mir.Instr
	text    string // with its operands filled in
	problem string // why it cannot be assembled
	line    int    // where its text starts in that of all
	nodes   []*node
	exit    *node // stands for what follows it
}

// node is an instruction of a statement.
type node struct {
	in     *statement
	instr  *lift.Instr // nil if the statement cannot be assembled
	succs  []*node
	isGoal bool // a branch leads here
	// anywhere says that it may jump to any block.
	anywhere bool

	faulty bool // rules want a change here that cannot be made
	tries  int  // how often padding for it was put around the statement
}

func (n *node) row() int {
	if n.instr == nil {
		return 0
	}
	return max(0, n.instr.Statement.Line-n.in.line)
}

// read assembles all statements as one text, since one may use another's labels and macros.
func (f *function) read(target mc.Target) error {
	var all []*statement
	for i := range f.Instrs() {
		if op := lift.Target.Opcode(i.Op); op == nil || !op.Is(targets.IsInlineAsm) {
			continue
		}
		st := &statement{Instr: i}
		st.exit = &node{in: st}
		if st.text, st.problem = f.fillIn(i); i.Bundled || i.Next != nil && i.Next.Bundled {
			f.fault(Fault{i, 0, lift.UnknownInstruction, "inline assembly in a bundle is not looked into", true})
		} else if st.problem != "" || !isBlank(st.text) {
			all = append(all, st)
		} else {
			f.empty[i] = true
		}
	}
	if len(all) == 0 {
		return nil
	}
	program, err := f.assemble(target, all)
	if err != nil {
		return err
	}
	if program != nil {
		f.distribute(program, all)
	}
	for _, st := range all {
		if st.problem != "" {
			st.nodes = []*node{{in: st, succs: []*node{st.exit}}}
			f.fault(Fault{st.Instr, 0, lift.UnknownInstruction, "this inline assembly is taken to conflict with all around it, since " + st.problem, true})
		} else if defines(st.text) {
			f.earlier += st.text + "\n"
		}
		if len(st.nodes) > 0 || st.exit.isGoal { // a label alone may be the goal of another statement's branch
			f.statements[st.Instr] = st
		} else {
			f.empty[st.Instr] = true
		}
	}
	return nil
}

// defines reports whether a text may change the macros or symbols that a later function's statements see.
func defines(text string) bool {
	return slices.ContainsFunc([]string{".macro", ".purgem", ".set", ".equ", ".include", "="}, func(word string) bool { return strings.Contains(text, word) })
}

// isBlank reports whether a text has only comments.
func isBlank(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != ';' && !strings.HasPrefix(line, "//") {
			return false
		}
	}
	return true
}

const sourceName = "<inline assembly>"

// assemble puts each statement between two marks. It leaves out those that the assembler refuses, and returns nil if that is all.
func (f *function) assemble(target mc.Target, all []*statement) (*lift.Program, error) {
	preamble := f.earlier
	if f.Preamble != nil {
		preamble = f.Preamble() + "\n" + preamble
	}
	for {
		var text strings.Builder
		var tried []*statement
		line := 1
		write := func(lines string) {
			text.WriteString(lines + "\n")
			line += strings.Count(lines, "\n") + 1
		}
		write(preamble + "\n.text")
		for _, st := range all {
			if st.problem == "" {
				write(facts.Text("entry-mark"))
				st.line, tried = line, append(tried, st)
				write(st.text + "\n" + facts.Text("exit-mark"))
			}
		}
		if len(tried) == 0 {
			return nil, nil
		}
		assembly, err := f.tools.Assemble(target, mc.Source{Name: sourceName, Text: text.String()})
		if rejection, ok := errors.AsType[mc.Rejection](err); ok {
			if !blame(string(rejection), tried) && preamble != "" {
				preamble = ""
			} else if !slices.ContainsFunc(tried, func(st *statement) bool { return st.problem != "" }) {
				tried[0].problem = "the assembler refuses it"
			}
			continue
		} else if err != nil {
			return nil, err
		}
		object, err := codeobject.Parse(assembly.Object)
		if err != nil {
			return nil, err
		}
		return lift.Read(f.tools, object, target, assembly.Statements)
	}
}

// blame gives each statement that a message names its problem, and reports whether there was one.
func blame(messages string, all []*statement) (blamed bool) {
	why := ""
	for _, m := range regexp.MustCompile(`(?m)^(.*?):(\d+):\d+: (error|warning|note): (.*)`).FindAllStringSubmatch(messages, -1) {
		if m[3] == "error" {
			why = "the assembler says: " + m[4]
		} else if m[3] == "warning" {
			why = ""
		}
		line, _ := strconv.Atoi(m[2])
		if st := holder(all, line); st != nil && m[1] == sourceName && why != "" && st.problem == "" {
			st.problem, blamed = why, true
		}
	}
	return blamed
}

// holder returns the statement whose text or marks have a line, or nil.
func holder(all []*statement, line int) *statement {
	k, _ := slices.BinarySearchFunc(all, line+2, func(st *statement, line int) int { return st.line - line })
	if k == 0 {
		return nil
	}
	return all[k-1]
}

// distribute gives each statement the instructions between its marks.
func (f *function) distribute(program *lift.Program, all []*statement) {
	all = slices.DeleteFunc(slices.Clone(all), func(st *statement) bool { return st.problem != "" })
	nodes := map[*lift.Instr]*node{}
	var open *statement
	for _, i := range program.Instrs {
		st := holder(all, i.Statement.Line)
		switch isOwn := st != nil && i.Statement.File == ""; {
		case isOwn && i.Statement.Line == st.line-1:
			open = st
		case isOwn && i.Statement.Line == st.line+strings.Count(st.text, "\n")+1:
			nodes[i], open = st.exit, nil
		case open != nil:
			nodes[i] = &node{in: open, instr: i, anywhere: i.Anywhere}
			open.nodes = append(open.nodes, nodes[i])
		}
	}
	for _, doubt := range program.Doubts {
		if n := nodes[doubt.At]; n != nil {
			f.fault(Fault{n.in.Instr, n.row(), doubt.Kind, doubt.Message, true})
		}
	}
	for _, gap := range program.Gaps() {
		if n := nodes[gap.At]; n != nil {
			f.fault(Fault{n.in.Instr, n.row(), lift.UnknownRegister, gap.Message, true})
		}
	}
	for _, st := range all {
		for k, n := range st.nodes {
			for _, succ := range n.instr.Succs {
				if to := nodes[succ]; to != nil {
					n.succs, to.isGoal = append(n.succs, to), to.isGoal || to != st.after(k)
				} else {
					n.anywhere = true
					f.fault(Fault{st.Instr, n.row(), lift.UnknownTarget, "this leaves the function's inline assembly, so it is taken to reach every block", true})
				}
			}
			if n.anywhere && !slices.Contains(n.succs, st.exit) {
				n.succs, st.exit.isGoal = append(n.succs, st.exit), true
			}
		}
	}
}

// after returns what follows node k in the text.
func (st *statement) after(k int) *node {
	if k+1 < len(st.nodes) {
		return st.nodes[k+1]
	}
	return st.exit
}
