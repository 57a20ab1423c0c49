package rewriter_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/rewrite/rewrite/rewriter"
)

func ExampleRules_Rewrite() {
	rules, err := rewriter.Load(rewriter.Builtin)
	if err != nil {
		log.Fatal(err)
	}
	input := strings.NewReader(`name: f
body: |
  bb.0:
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = IMPLICIT_DEF
    %2:vgpr_32 = V_MOV_B32_dpp %1, %0, 273, 15, 15, 1, implicit $exec
    %3:vgpr_32 = V_ADD_U32_e32 %2, %0, implicit $exec
`)
	report, err := rules.Rewrite(os.Stdout, "f.mir", input, rewriter.Options{Triple: "amdgcn", CPU: "gfx900"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Fired("fold-move"), "move folded")
	// Output:
	// name: f
	// body: |
	//   bb.0:
	//     %0:vgpr_32 = COPY $vgpr0
	//     %1:vgpr_32 = IMPLICIT_DEF
	//     %3:vgpr_32 = V_ADD_U32_dpp %1, %0, %0, 273, 15, 15, 1, implicit $exec
	// 1 move folded
}

func ExampleLoader_Register() {
	var loader rewriter.Loader
	loader.Register(rewriter.Function{
		Name:   "isHot",
		Doc:    "Whether a block is in a loop.",
		Params: []rewriter.Type{rewriter.Block},
		Result: rewriter.Bool,
		Body: func(c rewriter.Call, args []rewriter.Value) (rewriter.Value, error) {
			return rewriter.BoolValue(c.Analyses.LoopDepth(args[0].Block()) > 0), nil
		},
	})
	loader.AddText("hot.rules", `
target generic

rule no-trap-in-loops {
  match trap: G_DEBUGTRAP
  where isHot(trap.block)
  because "it would fire in each iteration of {trap.block}"
  erase trap
}`)
	rules, err := loader.Load()
	if err != nil {
		log.Fatal(err)
	}
	input := strings.NewReader(`name: f
body: |
  bb.0:
    G_DEBUGTRAP
  bb.1:
    G_DEBUGTRAP
    G_BR %bb.1
`)
	_, err = rules.Rewrite(io.Discard, "f.mir", input, rewriter.Options{OnFiring: func(f rewriter.Firing) {
		fmt.Printf("%s:%d: %s: %s\n", f.File, f.Line, f.Rule, f.Reasons[0])
	}})
	if err != nil {
		log.Fatal(err)
	}
	// Output: f.mir:6: no-trap-in-loops: it would fire in each iteration of bb.1
}
