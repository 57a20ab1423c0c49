package mir

import "strings"

const (
	makeMIR   = "write MIR with `llc -stop-before=PASS FILE.ll -o FILE.mir`"
	isDump    = "this is a dump of -print-after or -print-before, not MIR; write MIR with `llc -stop-after=PASS FILE.ll -o FILE.mir`, or with -stop-before"
	magicSize = 8 // enough of a file's start to tell its format
)

// otherBinaryFormat says what a file is that starts with head, if it is no UTF-8 text.
func otherBinaryFormat(head string) string {
	switch {
	case hasAnyPrefix(head, "BC\xc0\xde", "\xde\xc0\x17\x0b"):
		return "this is LLVM bitcode, not MIR; write MIR with `llc -stop-before=PASS FILE.bc -o FILE.mir`"
	case hasAnyPrefix(head, "\x7fELF", "\xcf\xfa\xed\xfe", "\x64\x86", "\x03\x02\x23\x07", "!<arch>"):
		return "this is an object file, not MIR; " + makeMIR
	case hasAnyPrefix(head, "\xff\xfe", "\xfe\xff"):
		return "this is UTF-16 text; convert it with `iconv -f UTF-16 -t UTF-8`"
	case hasAnyPrefix(head, "\x1f\x8b"):
		return "this is a gzip archive, not MIR; unpack it with `gunzip`"
	case strings.Contains(head[:min(len(head), magicSize)], "\x00"):
		return "this is binary data or UTF-16 text, not MIR; " + makeMIR
	case strings.Count(head, "\r") > 1 && !strings.Contains(head, "\n"):
		return "lines end in a carriage return alone; convert them with `tr '\\r' '\\n'`"
	}
	return ""
}

// otherTextFormat says what a file is whose first document is text, if that is another of LLVM's languages.
func otherTextFormat(text string) string {
	banner := false // of a dump; it is a comment, and may also stand above real MIR
	for line := range strings.Lines(strings.TrimPrefix(text, byteOrderMark)) {
		line = strings.TrimSpace(line)
		switch {
		case hasAnyPrefix(line, "name:", "body:"):
			return ""
		case hasAnyPrefix(line, "# *** IR Dump ", "# Machine code for function "):
			banner = true
		case hasAnyPrefix(line, "*** IR Dump ", "; *** IR Dump ", "Function Live Ins:", "Frame Objects:", "# End machine code for function "),
			banner && strings.HasPrefix(strings.TrimLeft(line, "0123456789B\t "), "bb."):
			return isDump
		case hasAnyPrefix(line, "; ModuleID", "source_filename", "target triple", "target datalayout", "define ", "declare "):
			return "this is LLVM IR, not MIR; " + makeMIR
		case hasAnyPrefix(line, ".text", ".file", ".section", ".globl", ".amdgcn_target", ".p2align", "s_endpgm", "OpCapability"):
			return "this is assembly, not MIR; " + makeMIR
		}
	}
	return ""
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
