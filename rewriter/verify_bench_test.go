package rewriter_test

import (
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

func BenchmarkVerify(b *testing.B) {
	for name, path := range map[string]string{"dpp": "../rules/amdgpu/dpp", "i1": "../rules/amdgpu/i1", "generic": "../rules/generic"} {
		b.Run(name, func(b *testing.B) {
			rules, err := rewriter.Load(path)
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				verifier, _ := rewriter.NewVerifier(0)
				if _, err := rules.Verify(verifier, rewriter.VerifyOptions{Effort: 0.3}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
