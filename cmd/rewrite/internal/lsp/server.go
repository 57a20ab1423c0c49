// Package lsp is the language server for rule files.
//
// It handles one message at a time, in order, on whole documents. A document is
// checked as it would be run: with other rule files, for which an editor's
// unsaved text counts, and with the embedded packs.
package lsp

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/rewrite/rewrite/dsl"
)

// Serve answers one client until it exits. rules are the paths that documents
// are checked with, as for -rules; with none, each has its directory and the embedded packs.
func Serve(ctx context.Context, stream io.ReadWriteCloser, rules []string) error {
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(stream), jsonrpc2.WithCodec(codec{}))
	s := &server{client: protocol.ClientDispatcher(conn), workspace: newWorkspace(rules), exited: make(chan struct{})}
	s.pause = time.AfterFunc(typingPause, func() { s.publish(ctx) })
	defer s.pause.Stop()
	handle := protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	conn.Go(ctx, func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		s.busy.Lock()
		defer s.busy.Unlock()
		var result any
		err := s.admit(request.Method())
		if err == nil {
			result, err = handle(ctx, request)
		}
		if !request.IsCall() {
			return nil, nil // a notification has no answer, and a bad one must not end the session
		}
		return result, err
	})
	select {
	case <-s.exited:
	case <-conn.Done():
		if err := conn.Err(); !errors.Is(err, io.EOF) {
			return err
		}
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	if s.state != shutDown {
		return ErrNoShutdown
	}
	return nil
}

// ErrNoShutdown is the error of Serve if the client has gone without asking for a shutdown.
var ErrNoShutdown = errors.New("the client did not ask for a shutdown")

// state is how far a session has come.
type state int

const (
	starting state = iota
	running
	shutDown
)

// methods are those that the server has, beside initialize and exit.
var methods = []string{
	protocol.MethodInitialized, protocol.MethodShutdown,
	protocol.MethodTextDocumentDidOpen, protocol.MethodTextDocumentDidChange, protocol.MethodTextDocumentDidSave, protocol.MethodTextDocumentDidClose,
	protocol.MethodTextDocumentCompletion, protocol.MethodTextDocumentHover, protocol.MethodTextDocumentDefinition, protocol.MethodTextDocumentFormatting,
}

// admit returns the protocol's error for a method that cannot be served now.
func (s *server) admit(method string) error {
	switch {
	case method == protocol.MethodExit, method == protocol.MethodInitialize && s.state == starting:
		return nil
	case s.state == starting:
		return jsonrpc2.Errorf(jsonrpc2.ServerNotInitialized, "%s comes before initialize", method)
	case s.state == shutDown:
		return jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "%s comes after shutdown", method)
	case method == protocol.MethodInitialize:
		return jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "%s comes twice", method)
	case !slices.Contains(methods, method):
		return jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "there is no method %s", method)
	}
	return nil
}

// codec reads and writes the protocol's union types.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// typingPause is how long after the last change the documents are checked.
const typingPause = 100 * time.Millisecond

type server struct {
	protocol.UnimplementedServer
	client protocol.Client
	pause  *time.Timer
	exited chan struct{}
	exit   sync.Once

	busy      sync.Mutex
	state     state
	workspace *workspace
}

func (s *server) Initialize(context.Context, *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.state = running
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "rewrite"},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:           &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: protocol.Boolean(true)},
			CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{".", "(", "$", `"`}},
			HoverProvider:              protocol.Boolean(true),
			DefinitionProvider:         protocol.Boolean(true),
			DocumentFormattingProvider: protocol.Boolean(true),
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.state = shutDown
	return nil
}

func (s *server) Exit(context.Context) error {
	s.exit.Do(func() { close(s.exited) })
	return nil
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.workspace.set(params.TextDocument.URI, params.TextDocument.Version, params.TextDocument.Text)
	s.pause.Reset(0)
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	for _, change := range params.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok {
			s.workspace.set(params.TextDocument.URI, params.TextDocument.Version, whole.Text)
		}
	}
	s.pause.Reset(typingPause)
	return nil
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.workspace.forget()
	s.pause.Reset(0)
	return nil
}

func (s *server) DidClose(ctx context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.workspace.close(params.TextDocument.URI)
	s.pause.Reset(0)
	return s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: params.TextDocument.URI, Diagnostics: []protocol.Diagnostic{}})
}

// publish sends the diagnostics of every open document, since an edit of one can mend or break another.
func (s *server) publish(ctx context.Context) {
	s.busy.Lock()
	defer s.busy.Unlock()
	for address, d := range s.workspace.open {
		params := &protocol.PublishDiagnosticsParams{URI: address, Version: protocol.NewOptional(d.version), Diagnostics: s.workspace.view(address).diagnostics()}
		if s.client.PublishDiagnostics(ctx, params) != nil {
			return // the connection has ended, which Serve reports
		}
	}
}

// at returns the open document and the offset of a request.
func (s *server) at(params protocol.TextDocumentPositionParams) (*view, int, error) {
	v := s.workspace.view(params.TextDocument.URI)
	if v == nil {
		return nil, 0, notOpen(params.TextDocument.URI)
	}
	return v, offsetAt(v.file.Text, params.Position), nil
}

func notOpen(address uri.URI) error {
	return jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s is not open", address)
}

func (s *server) Completion(_ context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	v, offset, err := s.at(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	return v.complete(offset), nil
}

func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	v, offset, err := s.at(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	m := v.meaning(offset)
	if m.summary == "" {
		return nil, nil
	}
	// Plain text, so that no comment is taken for markup.
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: m.String()}}, nil
}

func (s *server) Definition(_ context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	v, offset, err := s.at(params.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	pos := v.meaning(offset).declared
	if pos.File == nil {
		return nil, nil
	}
	address, err := s.workspace.address(pos.File)
	if err != nil {
		return nil, err
	}
	return &protocol.Location{URI: address, Range: wordRange(pos.File.Text, pos.Offset)}, nil
}

// Formatting leaves a document that does not parse as it is; its diagnostics say why.
func (s *server) Formatting(_ context.Context, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	d, ok := s.workspace.open[params.TextDocument.URI]
	if !ok {
		return nil, notOpen(params.TextDocument.URI)
	}
	formatted, err := dsl.Format(d.path, d.text)
	if err != nil || formatted == d.text {
		return []protocol.TextEdit{}, nil
	}
	return []protocol.TextEdit{{Range: protocol.Range{End: positionAt(d.text, len(d.text))}, NewText: formatted}}, nil
}
