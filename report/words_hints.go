package report

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/finding"
)

// hints say how to get a better report. Each is given once, however many entries it would help.
func hints(r *Report, entries []finding.Entry) []string {
	if r.Listing.ByStack {
		return nil
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e finding.Entry) bool { return e.IsKnown() })
	return slices.DeleteFunc(slices.Concat(symbolHints(r, entries), []string{scanHint(r, entries)}),
		func(hint string) bool { return hint == "" })
}

func scanHint(r *Report, entries []finding.Entry) string {
	wasScanned := slices.ContainsFunc(r.Leaks, func(l Leak) bool { return l.Lost != nil || l.Unscanned != "" })
	wouldHelp := slices.ContainsFunc(entries, func(e finding.Entry) bool {
		return e.Group == finding.OneOff && finding.EndedBy(r, e.Finding, Exited)
	})
	if wasScanned || !wouldHelp || runtime.GOOS == "android" { // the scan knows only glibc's allocator
		return ""
	}
	return "an object that leaks once may be kept on purpose: --scan tells kept from lost, " +
		"and --fail-on lost,error passes the kept"
}

// symbolHints names the binaries that call OpenCL and have no lines.
func symbolHints(r *Report, entries []finding.Entry) []string {
	var own, installed tally[string]
	for _, e := range entries {
		stack := e.CauseStack()
		at := slices.IndexFunc(stack, func(f Frame) bool {
			owner := finding.OwnerOf(f)
			return owner == finding.Own || owner == finding.Library
		})
		if at < 0 || stack[at].Line > 0 || stack[at].Language != "" || stack[at].Module == "" ||
			isExplained(r, stack[at]) {
			continue
		}
		switch name := filepath.Base(stack[at].Module); {
		case !stack[at].IsLibrary():
			own.add(name, 1)
		case !isPythonBinding(stack, at):
			installed.add(name, 1)
		}
	}
	var list []string
	if len(own.keys()) > 0 {
		list = append(list, "there are no lines for "+someNames(own.largestFirst())+
			": build with -g and do not strip, or give the debug files with --debug-dir")
	}
	if len(installed.keys()) > 0 {
		list = append(list, "there are no lines for "+someNames(installed.largestFirst())+
			": install the debug symbols (a -dbgsym or -debuginfo package), set DEBUGINFOD_URLS, or give --debug-dir")
	}
	return list
}

// isExplained reports whether a note already says why the frame's binary has no symbols.
func isExplained(r *Report, f Frame) bool {
	return slices.ContainsFunc(r.Notes, func(n Note) bool {
		return n.Type == finding.NoteSymbols && strings.Contains(n.Message, f.Module)
	})
}

// isPythonBinding tells an extension module that calls OpenCL itself. Its Python caller says all that is needed.
func isPythonBinding(stack []Frame, at int) bool {
	return Lead(stack).Language == "python" && strings.Contains(stack[at].Module, "-packages/")
}

// someNames lists the first few names, and counts the rest.
func someNames(names []string) string {
	const shown = 3
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + " and " + plain.Number(len(names)-shown) + " more"
	}
	return strings.Join(names, ", ")
}
