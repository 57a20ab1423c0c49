// Package show words the command's results for a person: explanations, traces,
// listings and diagnostics. Colour appears only on a terminal, and no control
// character of a user's file reaches it.
package show

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// Printer writes lines to one stream.
type Printer struct {
	w       io.Writer
	colours bool
}

// To returns the Printer for w.
func To(w io.Writer) *Printer {
	return &Printer{w, IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// IsTerminal reports whether w is one.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// The styles.
const (
	plain   = color.Reset
	strong  = color.Bold
	faint   = color.Faint
	bad     = color.FgRed
	good    = color.FgGreen
	doubt   = color.FgYellow
	heading = color.FgCyan
)

// paint makes text safe to print, and gives it a style.
func (p *Printer) paint(style color.Attribute, text string) string {
	if text = Printable(text); !p.colours || style == plain {
		return text
	}
	c := color.New(style)
	c.EnableColor()
	return c.Sprint(text)
}

// line prints painted parts, indented by depth.
func (p *Printer) line(depth int, parts ...string) {
	fmt.Fprintln(p.w, strings.Repeat("  ", depth)+strings.Join(parts, ""))
}

// Printable keeps a file's control characters from acting on the terminal.
func Printable(text string) string {
	return strings.Map(func(c rune) rune {
		if c < ' ' && c != '\t' || c >= 0x7f && c < 0xa0 {
			return '\uFFFD'
		}
		return c
	}, text)
}

// diffStyle is that of a line of a diff.
func diffStyle(line string) color.Attribute {
	switch {
	case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		return strong
	case strings.HasPrefix(line, "+"):
		return good
	case strings.HasPrefix(line, "-"):
		return bad
	case strings.HasPrefix(line, "@@"):
		return heading
	}
	return plain
}

// prose joins the lines of a comment.
func prose(comment string) string { return strings.Join(strings.Fields(comment), " ") }
