package bare

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"cltrace/internal/base/patient"
	"cltrace/internal/proc"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/store"
)

// outcome is what came of a process's report.
type outcome struct {
	status       int    // for a gate
	out, err     []byte // to be printed
	wroteFile    bool
	isRedirected bool     // the process has closed its standard error, or put another file there
	spent        []string // the traces that nobody needs once the report is out
}

// printAt prints a failing report where a redirected process's standard error was at its start, as /proc named that.
// Whoever sees the status looks there, and not in the process's own log. It returns whether anybody can have seen it.
func (o outcome) printAt(target string) bool {
	if !o.isRedirected || o.status == 0 || target == os.DevNull {
		return false
	}
	if !filepath.IsAbs(target) {
		target = proc.FindDescriptor(target) // a pipe has no name, but its reader has it open
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_APPEND|syscall.O_NOCTTY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	return writeWhileRead(file, o.err)
}

// writeWhileRead gives up on a reader that takes nothing for long, since it may be waiting for the process's end.
func writeWhileRead(file *os.File, data []byte) (wroteAll bool) {
	const pieceBytes = 4096
	for piece := range slices.Chunk(data, pieceBytes) {
		done := make(chan error, 1)
		go func() {
			_, err := patient.Writer{File: file}.Write(piece)
			done <- err
		}()
		select {
		case err := <-done:
			if err != nil {
				return false
			}
		case <-time.After(patient.Limit):
			return false
		}
	}
	return true
}

// tidy removes the traces of a run that is over, unless its report has reached nobody.
func (o outcome) tidy(run string, wasPrinted bool) {
	if len(o.spent) == 0 || !wasPrinted && !o.wroteFile {
		return
	}
	defer store.Lock(run)()
	os.Remove(filepath.Join(run, record.FailedFile))
	for _, trace := range o.spent {
		store.Discard(trace)
	}
}
