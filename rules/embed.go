// Package rules embeds the shipped rule packs, which "-rules builtin" names.
package rules

import "embed"

// Packs has a folder of .rules files for each target.
//
//go:embed *
var Packs embed.FS
