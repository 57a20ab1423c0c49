package main

import (
	"io"
	"os"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
)

// openInput opens a file, or standard input for "-", and returns its name for messages.
func openInput(path string) (name string, _ *os.File, _ error) {
	if path == "-" {
		return "<stdin>", os.Stdin, nil
	}
	file, err := os.Open(path)
	return path, file, err
}

// writeWhole writes a file, or standard output for "-", only if write succeeds.
func writeWhole(path string, write func(io.Writer) error) error {
	var outputs output.Set
	defer outputs.Discard()
	w, err := outputs.Open(path)
	if err == nil {
		err = write(w)
	}
	if err != nil {
		return err
	}
	return outputs.Commit()
}

// writeFiles writes all of the texts, by their paths, or none.
func writeFiles(texts map[string]string) error {
	var outputs output.Set
	defer outputs.Discard()
	for path, text := range texts {
		if err := put(&outputs, path, text); err != nil {
			return err
		}
	}
	return outputs.Commit()
}
