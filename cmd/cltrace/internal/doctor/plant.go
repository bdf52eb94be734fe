package doctor

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"strings"

	"cltrace/cmd/cltrace/internal/probe"
	"cltrace/internal/base/plain"
	"cltrace/report"
)

// plant leaks a buffer on a platform under `cltrace run`, and expects a report of just that.
func (e *examination) plant(ctx context.Context, platform int, name, library, traceDir string) {
	const subject = "planted leak"
	leak := []string{"probe", strconv.Itoa(platform)}
	// An untraced run comes first, to tell the driver's faults from cltrace's.
	if _, err := e.cltrace(ctx, leak...); err != nil {
		e.fail(subject, "on "+name+", without cltrace, a program that creates a buffer "+err.Error(), isolateDriver)
		return
	}
	out, err := e.cltrace(ctx, append([]string{
		"run", "--library", library, "--trace-dir", traceDir, "--exit-code", "0",
		"--text", os.DevNull, "--json", "/dev/stdout", "--", e.CLI,
	}, leak...)...)
	r, unreadable := report.ReadJSON(bytes.NewReader(out))
	const reinstall = "unset any other LD_PRELOAD and OPENCL_LAYERS, and reinstall cltrace; if it still fails, " +
		"this is a bug in cltrace"
	switch {
	case unreadable == nil && len(r.Doubts) > 0 && !r.ProgramFailed():
		e.fail(subject, "on "+name+", the trace gives no verdict\n"+strings.Join(r.Doubts, "\n"),
			"if space is short, free some or give --trace-dir; otherwise "+reinstall)
	case err != nil:
		e.fail(subject, "on "+name+", only when traced, a program that creates a buffer "+err.Error(), reinstall)
	case unreadable != nil:
		e.fail(subject, "on "+name+", the report cannot be read: "+unreadable.Error(), reinstall)
	case !isPlanted(r):
		e.fail(subject, "on "+name+", one leaked buffer was expected, and the report has "+
			plain.Count(len(r.Leaks), "leak")+" and "+plain.Count(len(r.Errors), "error"), reinstall)
	default:
		e.line("ok", subject, "caught on "+name+": "+r.Leaks[0].Summary)
	}
}

func isPlanted(r *report.Report) bool {
	if len(r.Leaks) != 1 || len(r.Errors) > 0 {
		return false
	}
	leak := r.Leaks[0]
	return leak.Call == "clCreateBuffer" && leak.Count == 1 && leak.Bytes == probe.LeakedBytes && len(leak.Stack) > 0
}
