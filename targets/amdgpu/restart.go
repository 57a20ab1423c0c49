package amdgpu

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/targets/internal/view"
	"github.com/rewrite/rewrite/targets/mir"
)

// pattern is compiled on first use, to keep the program's start quick.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

var (
	scavengeSlot   = pattern(`(?m)^  scavengeFI:.*\n`)
	implicitVCCLo  = pattern(`(implicit(?:-def)? (?:[a-z-]+ )*\$vcc)_lo\b`)
	unsizedLDS     = pattern(`(?m)^  (@(?:"[^"]*"|[-\w.$]+)) = external .*addrspace\(3\) global (?:\[0 x |\{\})`)
	globalName     = pattern(`@(?:"[^"]*"|[-\w.$]+)`)
	irDefinition   = pattern(`(?ms)^  define [^@\n]*amdgpu_kernel [^@\n]*@("[^"]*"|[-\w.$]+)\((.*?)^  \}$`)
	workItemLiveIn = pattern(`(?m)^  - \{ reg: '(\$vgpr[012])', virtual-reg: '(%\d+)' \}$`)
	entryHeading   = pattern(`(?m)^body: +\|\n  bb\..*\n(?:    successors:.*\n)?(?:    liveins: .*\n)?(?: *\n)?`)
)

const noPreloadSGPRs = "\n  numKernargPreloadSGPRs: 0\n"

// prepareRestart edits what llc printed, so that llc reads it and goes on as though it had never stopped.
func prepareRestart(file *view.Printed) {
	for k := range file.Functions {
		f := &file.Functions[k]
		// Frame lowering leaves an index that the printed frame does not have.
		f.Text = scavengeSlot().ReplaceAllString(f.Text, "")
		f.Text = restoreUserSGPRs(f.Function, widenImplicitVCC(f.Text))
		if legalized, _ := f.Function.Property("legalized"); file.GlobalISel && !legalized {
			f.Text = restoreWorkItemTypes(f.Text)
		}
		// No register class holds the stand-in for the scratch descriptor.
		f.Unverifiable = f.Function.Mentions("private_rsrc_reg")
	}
	if strings.Contains(file.Module.Triple(), "amdhsa") {
		restoreDynamicLDS(file)
	}
}

// widenImplicitVCC names VCC as the opcodes' descriptions do. In wave32 the reader
// narrows it again, except in inline assembly, which has no description.
func widenImplicitVCC(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.Contains(line, "$vcc_lo") && !strings.Contains(line, "INLINEASM") {
			line = implicitVCCLo().ReplaceAllString(line, "$1")
		}
		out.WriteString(line)
	}
	return out.String()
}

// restoreWorkItemTypes keeps the type of the registers that are set aside for a kernel's
// work-item ids. It is printed only at a definition, and the legalizer makes that later,
// on demand. Without the type llc crashes. A copy that stays unused is deleted.
func restoreWorkItemTypes(text string) string {
	heading := entryHeading().FindStringIndex(text)
	if heading == nil || !strings.Contains(text, "\n  isEntryFunction: true\n") {
		return text
	}
	var liveIns, copies string
	for _, match := range workItemLiveIn().FindAllStringSubmatch(text[:heading[0]], -1) {
		if physical, virtual := match[1], match[2]; !strings.Contains(text[heading[1]:], " "+virtual+":") {
			liveIns += "    liveins: " + physical + "\n"
			copies += "    " + virtual + ":vgpr_32(s32) = COPY " + physical + "\n"
		}
	}
	return text[:heading[1]] + liveIns + copies + text[heading[1]:]
}

// userSGPRs has the size of each argument that the reader counts as user SGPRs.
var userSGPRs = []struct {
	name string
	size int
}{
	{"privateSegmentBuffer", 4}, {"dispatchPtr", 2}, {"queuePtr", 2}, {"kernargSegmentPtr", 2},
	{"dispatchID", 2}, {"flatScratchInit", 2}, {"implicitBufferPtr", 2},
}

// restoreUserSGPRs keeps the padding that some gfx11 kernels have after their user SGPRs.
// The reader only adds up the arguments, so the hardware would put the work-group id
// below the register that the code reads. It does count preloaded kernel arguments, and
// a CPU that pads has no preloading, so there the padding can pass as those.
func restoreUserSGPRs(f *mir.Function, text string) string {
	argument := func(name string) (string, bool) { return f.Header("machineFunctionInfo", "argumentInfo", name, "reg") }
	entry, _ := f.Header("machineFunctionInfo", "isEntryFunction")
	reg, _ := argument("workGroupIDX")
	firstSystem, err := strconv.Atoi(strings.TrimPrefix(reg, "$sgpr"))
	if entry != "true" || err != nil || !strings.Contains(text, noPreloadSGPRs) {
		return text
	}
	counted := 0
	for _, user := range userSGPRs {
		if _, ok := argument(user.name); ok {
			counted += user.size
		}
	}
	if counted >= firstSystem {
		return text
	}
	const arguments = "\n  argumentInfo:\n"
	text = strings.Replace(text, arguments, fmt.Sprintf("%s    firstKernArgPreloadReg: { reg: '$sgpr%d' }\n", arguments, counted), 1)
	return strings.Replace(text, noPreloadSGPRs, fmt.Sprintf("\n  numKernargPreloadSGPRs: %d\n", firstSystem-counted), 1)
}

// restoreDynamicLDS keeps the hidden argument that gives a kernel the size of its dynamic LDS.
// Instruction selection notes the use of an unsized array, and the note is not printed.
// The reader makes the same note for a kernel that has a global of a certain name.
func restoreDynamicLDS(file *view.Printed) {
	var unsized []string
	for _, match := range unsizedLDS().FindAllStringSubmatch(file.IR, -1) {
		unsized = append(unsized, match[1])
	}
	// GlobalISel makes no such note, and would take the global for one that has an address.
	if len(unsized) == 0 || file.GlobalISel {
		return
	}
	var markers strings.Builder
	for _, kernel := range irDefinition().FindAllStringSubmatch(file.IR, -1) {
		name := "llvm.amdgcn." + strings.Trim(kernel[1], `"`) + ".dynlds"
		uses := slices.ContainsFunc(globalName().FindAllString(kernel[2], -1), func(global string) bool { return slices.Contains(unsized, global) })
		if uses && !strings.Contains(file.IR, name) {
			fmt.Fprintf(&markers, "\n  @\"%s\" = external addrspace(3) global [0 x i8]", name)
		}
	}
	end := strings.LastIndex(file.IR, "\n  }\n") + len("\n  }")
	if markers.Len() > 0 {
		file.IR = file.IR[:end] + markers.String() + file.IR[end:]
	}
}
