package builtin

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
)

var update = flag.Bool("update", false, "write docs/builtins.md")

const preface = `# Built-ins

These are the functions and members of [expressions](language.md#expressions). ` + "`x.f(y)` is another way to write `f(x, y)`" + `.
An instruction also has its opcode's members, and each named operand, such as ` + "`i.src0`" + `. An opcode has its target's
properties, such as ` + "`isMeta` and `mayStore`" + `, and relations, such as ` + "`e32`; `rewrite opcode NAME`" + ` shows them.

` + "`go test ./rewriter/internal/builtin -update`" + ` writes this page from the code.
`

func TestTheManualListsEveryBuiltin(t *testing.T) {
	topics := Topics()
	for _, name := range targets.Names() {
		if queries := dsl.Queries(targets.Lookup(name)); len(queries) > 0 {
			topics = append(topics[:len(topics):len(topics)], Topic{"Target " + name, queries})
		}
	}
	page := preface
	for _, topic := range topics {
		page += fmt.Sprintf("\n## %s\n\n| Signature | Meaning |\n|---|---|\n", topic.Title)
		for _, f := range topic.Functions {
			page += fmt.Sprintf("| `%s` | %s |\n", f.Signature(), strings.ReplaceAll(f.Doc, "|", `\|`))
		}
	}
	const path = "../../../docs/builtins.md"
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if have, _ := os.ReadFile(path); string(have) != page {
		t.Error("docs/builtins.md is stale; run this test with -update")
	}
}
