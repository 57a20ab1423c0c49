package show

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

// patience is how long a run goes before it gets a bar.
const patience = 500 * time.Millisecond

// Progress returns a reader of file that shows on standard error how much has
// been read, if that is a terminal and the reading takes long. done removes the bar.
func Progress(file *os.File, name string) (_ io.Reader, done func()) {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || !IsTerminal(os.Stderr) {
		return file, func() {}
	}
	p := &progress{file: file, name: name, size: info.Size(), start: time.Now()}
	return p, func() {
		if p.bar != nil {
			_ = p.bar.Finish()
		}
	}
}

type progress struct {
	file       io.Reader
	name       string
	size, read int64
	start      time.Time
	bar        *progressbar.ProgressBar
}

func (p *progress) Read(into []byte) (int, error) {
	n, err := p.file.Read(into)
	if p.bar == nil && n > 0 && time.Since(p.start) > patience {
		p.bar = progressbar.NewOptions64(p.size, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(Printable(p.name)),
			progressbar.OptionSetWidth(20), progressbar.OptionThrottle(patience/5), progressbar.OptionClearOnFinish())
	}
	if p.read += int64(n); p.bar != nil {
		_ = p.bar.Set64(p.read)
	}
	return n, err
}
