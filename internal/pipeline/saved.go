package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// savedFiles are the functions of one stop, as the rules got them and as they left them.
type savedFiles struct{ before, after savedFile }

type savedFile struct {
	path string
	file *os.File // nil unless it is being saved
	err  error
}

// startFiles names the files of a stop after the module's source, and creates them if they are wanted.
// The modules of one command, such as those of a HIP file for several GPUs, get different names.
func (s *stop) startFiles(source string) error {
	base := filepath.Base(cmp.Or(s.options.Name, source))
	if s.options.WholeBuild && s.cpu != "" {
		base += "." + filepath.Base(s.cpu)
	}
	place := fmt.Sprintf(".%d.%s", slices.Index(s.stops, s)+1, s.Phases[0].Name)
	stem := base + place
	for n := 2; s.stems[stem]; n++ {
		stem = fmt.Sprintf("%s-%d%s", base, n, place)
	}
	s.stems[stem] = true
	stem = filepath.Join(s.options.SaveTemps, stem)
	s.saved.before.path, s.saved.after.path = stem+".before.mir", stem+".after.mir"
	if s.options.SaveTemps == "" {
		return nil
	}
	err := os.MkdirAll(s.options.SaveTemps, 0o777)
	for _, f := range []*savedFile{&s.saved.before, &s.saved.after} {
		if err == nil {
			f.file, err = os.Create(f.path)
		}
	}
	return err
}

func (f *savedFile) write(heading, function string) {
	if f.file != nil && f.err == nil {
		_, f.err = f.file.WriteString(heading + function)
	}
}

func (f *savedFiles) close() (err error) {
	for _, one := range []*savedFile{&f.before, &f.after} {
		if one.file != nil {
			err, one.file = errors.Join(err, one.err, one.file.Close()), nil
		}
	}
	return err
}
