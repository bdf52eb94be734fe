package advice

import (
	"slices"
	"strings"

	"cltrace/internal/frames"
	"cltrace/report"
)

// crash sums up the processes that crashed, and what was merely live in them. It is nil if none did.
func crash(r *report.Report) *report.Crash {
	crashed := r.Crashed()
	if len(crashed) == 0 {
		return nil
	}
	live, total, _ := r.SplitMerelyLive()
	crash := &report.Crash{Fails: slices.ContainsFunc(live, func(c *report.Cause) bool { return c.Fails })}
	var texts, calls []string
	for _, p := range crashed[:min(len(crashed), report.CrashesShown)] {
		texts = append(texts, p.CrashText())
		for _, call := range p.InCall {
			crash.Stacks = append(crash.Stacks, report.TitledStack{Title: "in " + call.Call, Frames: call.Stack})
			calls = append(calls, call.Call+" "+frames.Lead(call.Stack).Function)
		}
	}
	crash.Text, crash.ID = strings.Join(texts, "; "), frames.Hash(calls, nil)
	if total.Count > 0 {
		crash.Text += ". Live at the crash, and not known to be leaks: " + total.Words("object")
	}
	return crash
}
