package main

import (
	"os"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/show"
	"github.com/rewrite/rewrite/rewriter"
)

func printError(err error) { show.To(os.Stderr).Error(err) }

func printWarning(warning *rewriter.Error) { show.To(os.Stderr).Warning(warning) }

func printable(text string) string { return show.Printable(text) }
