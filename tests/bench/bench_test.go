package main

import (
	"io"
	"os"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

// BenchmarkWorkloads is for profiling: go test ./tests/bench -bench . -cpuprofile cpu.prof -workloads DIR -files NAME
func BenchmarkWorkloads(b *testing.B) {
	if *workloads == "" {
		b.Skip("give -workloads")
	}
	for _, in := range readCases(*workloads) {
		b.Run(in.name(), func(b *testing.B) {
			for b.Loop() {
				file := must(os.Open(in.path))
				rules := must(rewriter.Load(rewriter.Builtin))
				must(rules.Rewrite(io.Discard, in.path, file, rewriter.Options{Triple: in.triple, CPU: in.cpu, Phases: []string{in.pass}}))
				file.Close()
			}
		})
	}
}
