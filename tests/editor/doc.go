// Package editor tests what an editor uses: rewrite fmt, rewrite lsp through Neovim, and the TextMate grammar.
package editor
