package show

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// patience is how long a run goes before it gets a bar.
const patience = 500 * time.Millisecond

// Work shows on standard error how much of some work is done, if that is a terminal and the work
// takes long. Any goroutine may report steps that are done or added. finish removes the bar.
func Work(name string) (report func(done, added int), finish func()) {
	var lock sync.Mutex
	var bar *progressbar.ProgressBar
	var count, size int
	start, isShown := time.Now(), IsTerminal(os.Stderr)
	report = func(done, added int) {
		lock.Lock()
		defer lock.Unlock()
		if count, size = count+done, size+added; bar == nil && isShown && done > 0 && time.Since(start) > patience {
			bar = progressbar.NewOptions(size, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(Printable(name)),
				progressbar.OptionSetWidth(20), progressbar.OptionThrottle(patience/5), progressbar.OptionClearOnFinish())
		}
		if bar != nil {
			bar.ChangeMax(size + 1) // more may be added, so only finish ends it
			_ = bar.Set(count)
		}
	}
	return report, func() {
		if bar != nil {
			_ = bar.Finish()
		}
	}
}

// Progress returns a reader of file that shows how much has been read, as Work does.
func Progress(file *os.File, name string) (_ io.Reader, done func()) {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || !IsTerminal(os.Stderr) {
		return file, func() {}
	}
	report, done := Work(name)
	report(0, int(info.Size()))
	return progress{file, report}, done
}

type progress struct {
	file   io.Reader
	report func(done, added int)
}

func (p progress) Read(into []byte) (int, error) {
	n, err := p.file.Read(into)
	p.report(n, 0)
	return n, err
}
