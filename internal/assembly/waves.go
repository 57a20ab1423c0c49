package assembly

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/codeobject"
	"github.com/rewrite/rewrite/internal/lift"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets"
)

// leavesWaveOpen reports whether a target's CPU has two sizes of wave, and its features name neither.
func leavesWaveOpen(target mc.Target, subtarget *targets.Subtarget) bool {
	return subtarget.Has("gfx10-plus") && !subtarget.Has("gfx1250-insts") &&
		!strings.Contains(target.Features, "+wavefrontsize") && !strings.Contains(target.Features, "-wavefrontsize64")
}

// assembleForItsWave takes the size that the text declares, or else the one for which its lane masks assemble, or else 32.
func (c *Checker) assembleForItsWave(source mc.Source, target mc.Target) (*text, error) {
	declares := func(pattern string) bool { return findLine(source.Text, "wavefront_size", pattern) != nil }
	waves := []string{codeobject.Wave32, codeobject.Wave64}
	declared := declares(`\.amdhsa_wavefront_size32\s+0\b|\.wavefront_size:\s*64\b|wavefront_size\s*=\s*6\b`)
	if declared {
		slices.Reverse(waves)
	}
	t, err := c.assemble(source, target.With(waves[0]))
	if rejection, ok := errors.AsType[mc.Rejection](err); ok {
		other, otherErr := c.assemble(source, target.With(waves[1]))
		if second, ok := errors.AsType[mc.Rejection](otherErr); !ok || !declared && len(second) < len(rejection) {
			return other, otherErr
		}
	}
	if err != nil || declared || t.NamesWave32Mask() || declares(`\.amdhsa_wavefront_size32\s+1\b|\.wavefront_size:\s*32\b|wavefront_size\s*=\s*5\b`) {
		return t, err
	}
	t.asWave64, err = c.assemble(source, target.With(codeobject.Wave64))
	if _, ok := errors.AsType[mc.Rejection](err); ok {
		return t, nil
	}
	return t, err
}

// compareWaves warns if code that was taken for wave32, with the given findings, has others as wave64.
func (c *Checker) compareWaves(found []Finding, asWave64 *lift.Program, place func(*lift.Instr) Place, result *Result) error {
	if c.Options.Limit != nil { // a run that is cut short shows nothing
		return nil
	}
	quiet, wide := c.quiet(), &Result{Report: new(rewriter.Report)}
	if _, _, err := quiet.run(asWave64, place, wide); err != nil {
		return err
	}
	how := "as wave64 it has a finding here"
	f := firstNotIn(wide.Findings, found)
	if f == nil {
		f, how = firstNotIn(found, wide.Findings), "as wave64 it does not have this finding"
	}
	if f != nil {
		result.warn(f.Place, fmt.Sprintf("nothing states the size of a wave, so the code is read as wave32, but %s (%s); give -mattr=%s or -mattr=%s",
			how, f.Rule, codeobject.Wave32, codeobject.Wave64))
	}
	return nil
}

func firstNotIn(findings, others []Finding) *Finding {
	has := map[string]bool{}
	for _, f := range others {
		has[f.String()] = true
	}
	if k := slices.IndexFunc(findings, func(f Finding) bool { return !has[f.String()] }); k >= 0 {
		return &findings[k]
	}
	return nil
}
