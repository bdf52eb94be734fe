package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"go.uber.org/zap"

	"cltrace/internal/conclude"
	"cltrace/internal/diag"
	"cltrace/internal/options"
	"cltrace/internal/output"
	"cltrace/internal/plain"
	"cltrace/internal/snapshot"
	"cltrace/internal/store"
	"cltrace/report"
)

// ending is the report under bare LD_PRELOAD. Go's threads don't have the program's
// descriptors, so what is to be printed goes back to C.
type ending struct {
	out, err  bytes.Buffer
	status    int // to exit with, or 0
	wroteFile bool
}

// report judges this process. Failure is why it has no trace, if it has none.
func (s *session) report(failure, folder string, onTerminal bool) *ending {
	end, o := &ending{}, options.New()
	process := s.finalState(failure)
	var plan *conclude.Plan
	err := o.ReadEnvironment(os.Environ(), options.Run, func(string) bool { return false })
	if err == nil {
		plan, err = conclude.Prepare(o, conclude.Setting{Streams: output.Streams{Out: &end.out, Err: &end.err}, Folder: folder, ErrIsTerminal: onTerminal})
	}
	if err == nil {
		diag.New(&end.err, o.LogLevel).Info("reporting", zap.String("trace", s.folder))
		judged := plan.Judge([]*snapshot.Process{process}, nil)
		if end.wroteFile, err = plan.Write(judged, os.Getpid()); judged.Verdict == report.Findings {
			end.status = plan.Status(judged)
		}
		s.keep = o.TraceDir != "" || judged.Verdict == report.Unknown
	}
	if err != nil {
		message := strings.ReplaceAll(err.Error(), "\n", "; ")
		if s.folder != "" {
			message += "; the trace is kept for `cltrace report " + s.folder + "`"
		}
		fmt.Fprintln(&end.err, "cltrace:", plain.Text(message))
		end.status, s.keep = conclude.StatusMisuse, true
	}
	if os.Getenv("CLTRACE_EXIT_CODE") == "" {
		end.status = 0
	}
	return end
}

func (s *session) finalState(failure string) *snapshot.Process {
	if s.folder != "" {
		err := s.open()
		if err == nil {
			return s.follower.Stop(true).Process(0)
		}
		failure = err.Error()
	}
	line, _ := os.ReadFile("/proc/self/cmdline") // it is only a label
	command := strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
	return &snapshot.Process{PID: os.Getpid(), Command: command, Exited: true, Incomplete: failure}
}

func (s *session) dispose(wentUnseen bool) {
	switch {
	case s.follower == nil:
	case s.keep || wentUnseen:
		_ = s.follower.Seal() // an unsealed trace is only larger
	default:
		store.Discard(s.folder)
	}
}
