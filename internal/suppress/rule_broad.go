package suppress

import (
	"fmt"
	"slices"

	"cltrace/internal/frames"
	"cltrace/report"
)

const noteBroadRule = "broad-rule"

// startFunctions begin a program, a thread or an interpreter's work, so every stack has one of them.
var startFunctions = []string{
	"_start", "__libc_start_main", "__libc_start_main_impl", "__libc_start_call_main", "start_thread",
	"clone", "clone3", "__clone", "__clone3", "Py_BytesMain", "Py_RunMain", "_PyEval_EvalFrameDefault", "JavaMain",
}

// noteBroadRules warns of each rule that matches a frame which every stack has. Such a rule passes any leak.
func noteBroadRules(rules []Rule, all []*report.Finding, r *report.Report) {
	r.DropNotes(noteBroadRule)
	if len(rules) == 0 {
		return
	}
	common := commonFrames(all)
	for _, rule := range rules {
		if len(rule.chain) > 1 || rule.chain[0].location != "" {
			continue
		}
		if at := slices.IndexFunc(common, rule.chain[0].Matches); at >= 0 {
			r.Notes = append(r.Notes, report.Note{Type: noteBroadRule, Message: fmt.Sprintf(
				"%s:%d: the rule %q matches %s, which is on every stack, so it hides new findings too; "+
					"delete it, or name a function nearer to the OpenCL call", rule.file, rule.line,
				rule.text, common[at])})
		}
	}
}

// commonFrames names the frames that every stack has: their functions and modules. Some are
// known even with no finding, so that a clean run gets the warning too.
func commonFrames(all []*report.Finding) []string {
	names := []string{"libc.so.6", "main", "__libc_start_main", "_start", "start_thread"}
	for _, f := range all {
		for _, frame := range f.Stack {
			isSystem := frames.IsRuntime(frame) || frame.Interpreter
			if !frames.IsMain(frame) && !(isSystem && slices.Contains(startFunctions, frame.Function)) {
				continue
			}
			for _, name := range []string{frame.Function, frame.Module, frame.File} {
				if !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}
