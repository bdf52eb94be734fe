package advice

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/report"
)

// hints say how to get a better report. Each is given once, however many entries it would help.
func hints(r *report.Report) []string {
	if r.Listing.ByStack {
		return nil
	}
	_, causes := r.SplitLive()
	causes = slices.DeleteFunc(causes, (*report.Cause).IsKnown)
	all := append(symbolHints(r, causes), scanHint(r, causes), contextHint(r, causes))
	return slices.DeleteFunc(all, func(hint string) bool { return hint == "" })
}

func scanHint(r *report.Report, causes []*report.Cause) string {
	wasScanned := slices.ContainsFunc(report.Shown(r.Leaks), func(l *report.Finding) bool {
		return l.Lost != nil || l.Unscanned != ""
	})
	wouldHelp := slices.ContainsFunc(causes, func(c *report.Cause) bool {
		return c.Group == report.OneOff && r.EndedBy(c.Finding, report.Exited)
	})
	if wasScanned || !wouldHelp || runtime.GOOS == "android" { // the scan knows only glibc's allocator
		return ""
	}
	return "an object that leaks once may be kept on purpose: --scan tells kept from lost, " +
		"and --fail-on lost,error passes the kept"
}

// contextHint says what a context that outlives the program costs. A process that is cut short never gets to destroy
// its contexts, leak or no leak.
func contextHint(r *report.Report, causes []*report.Cause) string {
	isContext := func(hold report.Hold) bool { return hold.Kind == "context" }
	for _, c := range causes {
		if c.Leak != nil && (c.Kind == "context" || slices.ContainsFunc(c.Holds, isContext)) &&
			r.EndedBy(c.Finding, report.Exited) {
			return "a context is never destroyed, so a profiler that saves when it is destroyed loses its output"
		}
	}
	return ""
}

// symbolHints names the binaries that call OpenCL and have no lines.
func symbolHints(r *report.Report, causes []*report.Cause) []string {
	var own, installed tally.Of[string]
	for _, c := range causes {
		stack := c.Blame.Stack
		at := slices.IndexFunc(stack, frames.IsCode)
		if at < 0 || stack[at].Line > 0 || stack[at].Language != "" || stack[at].Module == "" ||
			r.SymbolsProblem(stack[at].Module) != "" {
			continue
		}
		switch name := filepath.Base(stack[at].Module); {
		case !frames.IsLibrary(stack[at]):
			own.Add(name, 1)
		case !isPythonBinding(stack, at):
			installed.Add(name, 1)
		}
	}
	var list []string
	if len(own.Keys()) > 0 {
		list = append(list, "there are no lines for "+plain.Some(own.LargestFirst())+
			": build with -g and do not strip, or give the debug files with --debug-dir")
	}
	if len(installed.Keys()) > 0 {
		list = append(list, "there are no lines for "+plain.Some(installed.LargestFirst())+
			": install the debug symbols (a -dbgsym or -debuginfo package), set DEBUGINFOD_URLS, or give --debug-dir")
	}
	return list
}

// isPythonBinding tells an extension module that calls OpenCL itself. Its Python caller says all that is needed.
func isPythonBinding(stack report.Stack, at int) bool {
	return frames.Lead(stack).Language == "python" && strings.Contains(stack[at].Module, "-packages/")
}
