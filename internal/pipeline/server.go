package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/internal/plugin"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets"
)

// Options adjust how rules run inside LLVM.
type Options struct {
	// Phases, if set, are the only ones to run; LLVM keeps the passes that the others
	// would replace. Triple, CPU and Features are ignored, since LLVM knows them.
	rewriter.Options
	Enable []string // phases to run beside the usual ones

	// WholeBuild says that the options serve modules of any target and optimisation level,
	// so a phase that they name need not suit each.
	WholeBuild bool
	// Name, if set, is the input's, for the names of saved files.
	Name string
	// SaveTemps, if set, is a directory that gets the MIR from before and after each stop.
	SaveTemps string
	// VerifyAll has LLVM's verifier judge the shipped rules too. It always judges a user's.
	VerifyAll bool
	// Resend sends every instruction back as an edit, which must change nothing. It tests the plug-in.
	Resend bool
	// LLVMConfig is as for plugin.Build. It is needed for inline assembly.
	LLVMConfig string
	// OnEnd, if set, is called when a module is done. Its error fails the compilation.
	OnEnd func() error
	// OnError, if set, is told of each error before the compiler is.
	OnError func(error)
}

// Server is the engine that the plug-in talks to. It serves any number of modules at once,
// and makes its callbacks one at a time.
type Server struct {
	rules   func() (*rewriter.Rules, error)
	options Options

	lock    sync.Mutex
	report  rewriter.Report
	modules int
	err     error
	stems   map[string]bool // of the names of saved files
}

// NewServer returns a server. It calls rules for each module, so they can load while the compiler starts.
func NewServer(rules func() (*rewriter.Rules, error), options Options) *Server {
	if options.Limit != nil {
		options.Limit = new(*options.Limit)
	}
	return &Server{rules: rules, options: options, stems: map[string]bool{}}
}

// Result returns what was done, to how many modules, and the first error. No module may be at work.
func (s *Server) Result() (_ *rewriter.Report, modules int, _ error) {
	return &s.report, s.modules, s.err
}

// Serve answers the plug-in until its module is done, something has failed or the compiler has gone.
func (s *Server) Serve(channel *plugin.Channel) {
	m := &module{Server: s, channel: channel, tools: mc.Tools{LLVMConfig: s.options.LLVMConfig}}
	defer m.close()
	for {
		request, err := channel.Receive()
		if err != nil {
			return
		}
		reply, err := m.answer(request)
		if err != nil {
			reply = plugin.NewMessage("fail").Text("the rules have failed")
		}
		if channel.Send(reply) != nil || err != nil {
			return
		}
	}
}

// module is the talk about one module.
type module struct {
	*Server
	channel  *plugin.Channel
	pipeline Pipeline
	target   *targets.Target // the shipped one for the triple
	cpu      string
	stops    []*stop
	refuted  bool
	tools    mc.Tools

	changed map[string]bool // by the function's name
}

func (m *module) answer(request *plugin.Message) (reply *plugin.Message, err error) {
	m.lock.Lock()
	defer m.lock.Unlock()
	reply = plugin.NewMessage("reply")
	switch verb := request.TakeText(); verb {
	case "pipeline":
		err = m.plan(request, reply)
	case "function":
		err = m.stops[request.TakeInt()].function(request, reply)
	case "matters":
		for screen := m.stops[request.TakeInt()].screen; !request.Ended(); {
			reply.Bool(screen.matters(request.TakeText()))
		}
	case "refused":
		err = m.stops[request.TakeInt()].refused(request.TakeText())
	case "end":
		err = m.end(request.TakeInt())
	default:
		err = fmt.Errorf("the plug-in asks for %q, which this rewrite does not know", verb)
	}
	if m.err = cmp.Or(m.err, err); err != nil && m.options.OnError != nil {
		m.options.OnError(err)
	}
	return reply, err
}

func (m *module) plan(request, reply *plugin.Message) error {
	if request.TakeText() != plugin.Source() {
		return errors.New("the plug-in was built by another version of rewrite; `rewrite plugin` prints the path of this one's")
	}
	m.modules++
	m.changed = map[string]bool{}
	m.pipeline, m.cpu = Pipeline{Triple: request.TakeText(), Held: map[int]string{}}, request.TakeText()
	m.target = targets.ForTriple(m.pipeline.Triple)
	for !request.Ended() {
		m.pipeline.Passes = append(m.pipeline.Passes, request.TakeText())
		m.pipeline.Held[len(m.pipeline.Passes)-1] = request.TakeText()
	}
	m.pipeline.IsPass = func(name string) bool { return m.channel.Ask(plugin.NewMessage("has-pass").Text(name)).TakeInt() != 0 }
	rules, err := m.rules()
	if err != nil {
		return err
	}
	if _, err := rules.Phases(m.options.Enable...); err != nil && m.options.WholeBuild {
		return err
	}
	places, err := Plan(rules, m.pipeline, &m.options)
	if err != nil {
		return err
	}
	for _, place := range places {
		s, err := m.newStop(rules, place)
		if err != nil {
			return err
		}
		m.stops = append(m.stops, s)
		reply.Int(place.To - 1).Bool(place.To > place.From).Bool(m.options.VerifyAll || s.hasUsersRules()).Bool(s.screen != nil)
		reply.Text(fmt.Sprintln("copiesLowered:", slices.Contains(m.pipeline.Passes[:place.To], copyLowering)) +
			fmt.Sprintln("pseudosPending:", place.To <= m.pipeline.expansion()))
	}
	if len(places) == 0 { // a wrong option is an error all the same
		_, err = rules.NewSession(m.options.Options)
	}
	return err
}

func (m *module) end(functions int) error {
	for _, s := range m.stops {
		report := s.session.Report()
		report.Functions, report.Changed = 0, 0
		m.report.Add(report)
		if err := s.saved.close(); err != nil {
			return err
		}
	}
	m.report.Triple = cmp.Or(m.report.Triple, m.pipeline.Triple)
	m.report.Functions, m.report.Changed = m.report.Functions+functions, m.report.Changed+len(m.changed)
	if m.refuted {
		return rewriter.ErrRefuted
	} else if m.options.OnEnd != nil {
		return m.options.OnEnd()
	}
	return nil
}

func (m *module) close() {
	_ = m.tools.Close()
	for _, s := range m.stops {
		_ = s.saved.close()
	}
}
