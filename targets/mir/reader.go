package mir

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"syscall"
	"unsafe"
)

const maxDocument = 1 << 30 // offsets are 32 bits wide

// Reader cuts a MIR file into its YAML documents as it reads.
type Reader struct {
	// ReuseText lets later documents overwrite the Text of a released one, and
	// so every string that came from it: those of instructions, operands and
	// registers, and what Header returned. Function.Name, the Module and errors
	// stay valid. It saves time and memory on a long file.
	ReuseText bool

	name   string
	input  io.Reader
	ended  bool
	failed error

	chunk  []byte // what was read and not yet returned; it lies in buffer
	buffer *buffer
	spare  chan []byte

	line       int32
	module     *Module
	sawContent bool
	marks      []mark
}

// mark is a line of a document that is indented no more than its first key.
type mark struct{ offset, line int32 }

// Document is a piece of a file: a function or the IR module with the comments
// before it, or only comments and markers.
type Document struct {
	File   string
	Line   int32
	Text   string
	Module *Module // the file's IR module as read so far; never nil
	// MoreHeader, if set, is asked for the values that Function.Header does not find in Text.
	MoreHeader func(path []string) (string, bool)

	content  span // without the markers; empty if there are only comments
	marks    []mark
	isModule bool
	function *Function
	buffer   *buffer // that Text lies in, if Release gives it up
}

// NewReader returns a reader of r. Errors call the file name.
func NewReader(name string, r io.Reader) *Reader {
	return &Reader{name: name, input: r, line: 1, module: &Module{}, spare: make(chan []byte, spareBuffers)}
}

// Next returns the next piece of the file, and io.EOF after the last. The
// pieces' texts add up to the file. It only finds where a piece ends, so that
// the rest can be done in parallel. What is not MIR at all gets an *Error.
func (r *Reader) Next() (*Document, error) {
	if r.failed != nil {
		return nil, r.failed
	}
	d, err := r.next()
	r.failed = err
	return d, err
}

// Functions yields the documents that hold a function, and last the error that stops it, if any.
func (r *Reader) Functions() iter.Seq2[*Document, error] {
	return func(yield func(*Document, error) bool) {
		for {
			d, err := r.Next()
			if err != nil && !errors.Is(err, io.EOF) {
				yield(nil, err)
			}
			if err != nil || d.IsFunction() && !yield(d, nil) {
				return
			}
		}
	}
}

func (r *Reader) next() (*Document, error) {
	d := &Document{File: r.name, Line: r.line}
	if err := r.cut(d); err != nil {
		return nil, err
	}
	if d.Line == 1 && r.ended && len(r.chunk) == 0 && strings.TrimSpace(strings.TrimPrefix(d.Text, byteOrderMark)) == "" {
		return nil, r.refuse("the file is empty, not MIR; " + makeMIR)
	}
	if d.Text == "" {
		return nil, io.EOF
	}
	inBuffer := true
	if content := d.Text[d.content.start:d.content.end]; content != "" {
		if d.isModule = content[0] == '|' || content[0] == '>'; d.isModule {
			if inBuffer = len(d.Text) > firstBuffer; !inBuffer { // a module lasts, and a short one must not keep its buffer from being used again
				d.Text = strings.Clone(d.Text)
				content = d.Text[d.content.start:d.content.end]
			}
			r.module = &Module{text: content[nextLine(content, 0):]}
		} else if !r.sawContent {
			if what := otherTextFormat(d.Text[:d.content.end]); what != "" {
				return nil, errorIn(d.File, d.Line, d.Text, int(d.content.start), what)
			}
		}
		r.sawContent = true
	}
	d.Module = r.module
	if !inBuffer {
		return d, nil
	}
	if r.buffer.users.Add(1); r.ReuseText && !d.isModule {
		d.buffer = r.buffer
	}
	return d, nil
}

// cut takes lines for d until a marker ends it.
func (r *Reader) cut(d *Document) error {
	at, searched, line := 0, 0, r.line
	opened, contentStart, contentEnd, indent := false, -1, -1, 0
	text, marks := r.pending(), r.marks[:0]
	for contentEnd < 0 {
		if contentStart >= 0 && indent == 0 && searched == at && at < len(text) && text[at] == ' ' {
			searched = pastIndented(text, at)
			line += int32(strings.Count(text[at:searched], "\n"))
			at = searched
		}
		end := lineEnd(text, searched) + 1
		if end > len(text) {
			if !r.ended {
				searched = len(text)
				if err := r.fill(); err != nil {
					return err
				}
				text = r.pending()
				continue
			}
			if end = len(text); at == end {
				contentEnd = at
				break
			}
		}
		if contentStart < 0 || text[at] > ' ' || indent > 0 && skipBlanks(text, at)-at <= indent {
			start := at
			if line == 1 && strings.HasPrefix(text, byteOrderMark) {
				start += len(byteOrderMark)
			}
			first := start
			if isMarker(text[start:end], "---") {
				if opened || contentStart >= 0 {
					contentEnd = at
					break
				}
				opened, first = true, start+3
			}
			first = skipBlanks(text[:end], first)
			switch {
			case isMarker(text[start:end], "..."):
				contentEnd = at
			case first == end || text[first] == '\n':
			case contentStart >= 0:
				marks = append(marks, mark{int32(first), line})
			case text[first] != '#' && (opened || !isDirective(text[first:end])):
				contentStart, indent = first, first-start
				marks = append(marks, mark{int32(first), line})
				if text[first] == '|' {
					indent = 0
				}
			}
		}
		at, searched = end, end
		line++
	}
	if contentStart >= 0 {
		d.content, d.marks = span{int32(contentStart), int32(contentEnd)}, slices.Clone(marks)
	}
	d.Text, r.chunk, r.line, r.marks = text[:at], r.chunk[at:], line, marks
	return nil
}

func isDirective(line string) bool {
	return strings.HasPrefix(line, "%YAML") || strings.HasPrefix(line, "%TAG")
}

func (r *Reader) pending() string { return unsafe.String(unsafe.SliceData(r.chunk), len(r.chunk)) }

// fill reads more of the input.
func (r *Reader) fill() error {
	if len(r.chunk) >= maxDocument {
		return r.refuse("a function or IR module is larger than the limit of 1 GiB")
	}
	atStart := r.buffer == nil
	if len(r.chunk) == cap(r.chunk) {
		r.changeBuffer()
	}
	least := 1
	if atStart {
		least = magicSize
	}
	n, err := io.ReadAtLeast(r.input, r.chunk[len(r.chunk):min(len(r.chunk)+usualBuffer, cap(r.chunk))], least)
	r.chunk = r.chunk[:len(r.chunk)+n]
	switch {
	case err == io.EOF || atStart && err == io.ErrUnexpectedEOF:
		r.ended = true
	case errors.Is(err, syscall.EISDIR):
		return r.refuse("this is a directory, not a MIR file; name the .mir files in it")
	case err != nil:
		return err
	}
	if atStart {
		if what := otherBinaryFormat(r.pending()); what != "" {
			return r.refuse(what)
		}
	}
	return nil
}

func (r *Reader) refuse(message string) *Error {
	line := r.line
	if len(r.chunk) == 0 {
		line = 1
	}
	return &Error{File: r.name, Line: int(line), Column: 1, Message: message}
}

// IsFunction is false for the IR module, and for only comments and markers.
func (d *Document) IsFunction() bool { return !d.isModule && d.content.end > d.content.start }

// Release says that the caller is done with d and its Function, whose blocks,
// instructions and registers may then be reused. Strings stay valid unless the
// reader has ReuseText. Calling it is optional.
func (d *Document) Release() {
	if f := d.function; f != nil {
		d.function = nil
		f.release()
	}
	if d.buffer != nil {
		d.buffer.leave()
		d.buffer, d.Text, d.content = nil, "", span{}
	}
}
