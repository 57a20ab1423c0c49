package code

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/rewriter/internal/bitflow"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/rewriter/internal/worklist"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Code is the function that is being rewritten. It answers questions and never edits.
// What it remembers follows the function's edits by itself.
type Code struct {
	dsl.Context
	worklist *worklist.Worklist
	// Semantics says what opcodes do to bits. Nothing of it is read until a rule asks.
	Semantics *semantics.Library
	model     *bitflow.Model
	perFunction
	// Opcodes are all that the function has had, or before it is parsed those that a scan has come to.
	Opcodes container.SymbolSet
}

// perFunction is the state that starts anew with each function.
type perFunction struct {
	module   *mir.Module
	hasDebug bool // it was read with debug instructions
	analyses *analysis.Function
	bits     bitAnalyses
	declared dsl.Value // what Declarations gave; nil once that is out of date
}

// New returns a Code that has no function yet. It tells w what each answer depends on.
func New(context dsl.Context, w *worklist.Worklist) *Code {
	return &Code{Context: context, worklist: w}
}

// Begin turns to a function, which need not be parsed.
func (c *Code) Begin(fn *mir.Function, module *mir.Module) {
	c.Fn, c.perFunction = fn, perFunction{module: module}
	fn.Module = cmp.Or(module, fn.Module)
	fn.Observe(func(e mir.Event) {
		if e.Kind != mir.Touched {
			return
		}
		if c.Opcodes.Add(e.Instr.Op); !c.declared.IsNil() && c.Is(e.Instr, targets.IsDeclaration) {
			c.declared = dsl.Value{}
		}
	})
}

// Parse reads the function whole.
func (c *Code) Parse() error {
	if err := c.Fn.Parse(c.Target); err != nil {
		return err
	}
	c.Opcodes.Clear()
	for i := range c.Fn.Instrs() {
		c.Opcodes.Add(i.Op)
		c.hasDebug = c.hasDebug || i.Debug
	}
	return nil
}

// HasDebug reports whether the function was read with debug instructions.
func (c *Code) HasDebug() bool { return c.hasDebug }

// Watch notes that the current attempt depends on r's class, definition or uses.
func (c *Code) Watch(r mir.Reg) { c.worklist.Watch(r) }

// WatchAll notes that the current attempt may depend on anything in the function.
func (c *Code) WatchAll() { c.worklist.WatchAll() }

// Watches counts the calls of Watch and WatchAll.
func (c *Code) Watches() int { return c.worklist.Watches }

// Analyses returns those of the current function.
func (c *Code) Analyses() *analysis.Function {
	if c.analyses == nil {
		c.analyses = analysis.New(c.Fn, c.Target).Within(c.module, c.Triple)
	}
	return c.analyses
}

// Module returns the IR of the current function's file.
func (c *Code) Module() *mir.Module { return c.module }

// Declarations returns the instructions whose position does not matter, in layout order.
func (c *Code) Declarations() dsl.Value {
	if c.declared.IsNil() {
		var elems []dsl.Value
		for i := range c.Fn.Instrs() {
			if c.Is(i, targets.IsDeclaration) {
				elems = append(elems, dsl.InstValue(i))
			}
		}
		c.declared = dsl.ListValue(elems)
	}
	return c.declared
}

// Users returns the instructions that use a virtual register, in layout order.
func (c *Code) Users(r mir.Reg) dsl.Value {
	c.Watch(r)
	users := make([]dsl.Value, 0, int(c.Fn.VRegs[r].NumUses))
	for use := range c.Fn.Uses(r) {
		if !use.Parent.Debug {
			users = append(users, dsl.InstValue(use.Parent))
		}
	}
	if c.Spend(len(users)); len(users) < 2 {
		return dsl.ListValue(users)
	}
	slices.SortFunc(users, func(a, b dsl.Value) int {
		if a.Instr().Before(b.Instr()) {
			return -1
		} else if b.Instr().Before(a.Instr()) {
			return 1
		}
		return 0
	})
	return dsl.ListValue(slices.CompactFunc(users, dsl.Value.Equal))
}

// Dominates reports whether a runs before b on every path.
func (c *Code) Dominates(a, b *mir.Instr) bool {
	if a.Block == b.Block {
		return a.Order < b.Order
	}
	return a.Block.Index == 0 || c.Analyses().Dominates(a.Block, b.Block)
}

var BundleOpcode = mir.Intern("BUNDLE")

// IsBundleHeader reports whether i only lists the registers of the bundle that it starts.
func (c *Code) IsBundleHeader(i *mir.Instr) bool { return i.Op == BundleOpcode }

// Is reports whether the opcode of i has a property.
func (c *Code) Is(i *mir.Instr, p targets.Property) bool { return builtin.Is(c.Target, i, p) }

// Describe spells an instruction for a message.
func (c *Code) Describe(i *mir.Instr) string { return c.Format(dsl.InstValue(i)) }

// RegName spells a register for a message.
func (c *Code) RegName(r mir.Reg) string { return c.Format(dsl.RegValue(r, 0)) }
