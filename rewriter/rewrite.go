package rewriter

import (
	"cmp"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/engine"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Rewrite applies the rules to the MIR in src and writes the result to dst,
// function by function. name is the file's, for messages. After an error, what
// was written is incomplete.
func (r *Rules) Rewrite(dst io.Writer, name string, src io.Reader, options Options) (*Report, error) {
	return r.RewriteSource(dst, Open(name, src), options)
}

// RewriteSource is Rewrite for a file that has been opened ahead.
func (r *Rules) RewriteSource(dst io.Writer, src *Source, options Options) (*Report, error) {
	<-src.ready
	run, err := r.newRun(options)
	if err != nil {
		return nil, err
	}
	return run.stream(dst, src)
}

// run is one application of rules to one file.
type run struct {
	*Rules
	options Options
	config  *engine.Config
	warned  map[string]bool // about the target, which is said once for a file
	refuted bool

	// Tools of this package may narrow the phases, and look at each function when its phases have run.
	only     *dsl.Phase
	fallback *targets.Target // of a file that names none
	inspect  func(*mir.Document, *engine.Machine, *engine.Result) error
}

func (r *Rules) newRun(options Options) (*run, error) {
	config, err := r.configure(&options)
	return &run{Rules: r, options: options, config: config, warned: map[string]bool{}}, err
}

// batch is a run of documents that one worker takes. Small ones travel together.
type batch struct {
	documents []*mir.Document
	done      chan struct{}

	text               []byte
	events             []func()
	functions, changed int
	err                error
}

// batchBytes is the size from which a batch is full.
const batchBytes = 128 << 10

// stream reads, rewrites and writes at once, holding only a few batches.
func (r *run) stream(dst io.Writer, src *Source) (*Report, error) {
	threads := cmp.Or(max(0, r.options.Threads), runtime.GOMAXPROCS(0))
	if r.config.Budget != nil {
		threads = 1
	}
	<-src.ready
	src.reader.ReuseText = !r.foreign && r.inspect == nil
	work, ordered, buffers := make(chan *batch, threads), make(chan *batch, 2*threads), make(chan []byte, 4*threads)
	stop := make(chan struct{})
	var group sync.WaitGroup
	workers := make([]*worker, threads)
	for k := range workers {
		workers[k] = newWorker(r)
		group.Go(func() {
			for b := range work {
				select {
				case b.text = <-buffers:
				default:
				}
				workers[k].process(b)
				close(b.done)
			}
		})
	}
	group.Go(func() { read(src, work, ordered, stop) })

	report := new(Report)
	err := write(dst, ordered, buffers, report)
	close(stop)
	group.Wait()
	if err == nil && r.refuted {
		err = ErrRefuted
	}
	for _, w := range workers {
		for _, m := range w.machines {
			report.Triple = cmp.Or(m.Triple, report.Triple, m.Target.Triple())
			for c, counts := range m.Counts {
				report.count(c, (*Counts)(counts))
			}
			for phase, elapsed := range m.Elapsed {
				report.time(phase.Name, elapsed)
			}
		}
	}
	return report, err
}

func read(src *Source, work, ordered chan<- *batch, stop <-chan struct{}) {
	defer close(work)
	defer close(ordered)
	for more := true; more; {
		b := &batch{done: make(chan struct{})}
		for size := 0; more && size < batchBytes; {
			document, err := src.next()
			if more = err == nil; more {
				b.documents, size = append(b.documents, document), size+len(document.Text)
			} else if !errors.Is(err, io.EOF) {
				b.err = err
			}
		}
		select {
		case ordered <- b:
			work <- b
		case <-stop:
			return
		}
	}
}

func write(dst io.Writer, ordered <-chan *batch, buffers chan<- []byte, report *Report) error {
	for b := range ordered {
		<-b.done
		for _, event := range b.events {
			event()
		}
		if b.err != nil {
			return b.err
		}
		if _, err := dst.Write(b.text); err != nil {
			return err
		}
		report.Functions, report.Changed = report.Functions+b.functions, report.Changed+b.changed
		select {
		case buffers <- b.text[:0]:
		default:
		}
	}
	return nil
}

// firing gives a firing its public form.
func firing(file, function string, f engine.Firing) Firing {
	out := Firing{File: file, Line: int(f.Line), Function: function, Rule: f.Rule.Name, Reasons: f.Reasons, Changes: f.Changes}
	for _, c := range f.Cases {
		out.Cases = append(out.Cases, c.Name)
	}
	if len(out.Reasons) == 0 {
		sentence, _, _ := strings.Cut(strings.Join(strings.Fields(f.Rule.Pos.Doc()), " "), ". ")
		out.Reasons = []string{cmp.Or(strings.TrimSuffix(sentence, "."), "it matches here")}
	}
	return out
}
