package notes

import (
	"fmt"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/cause"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

const (
	liveSitesNamed = 3
	logLinesShown  = 8
)

// Shortage is a call that failed for want of memory, and what the process had the first time.
type Shortage struct {
	Call           string
	Times          uint64
	Status         calls.Status
	Size           uint64 // that was asked for, if the call has one
	Seconds        float64
	Live           report.Amount
	Queued, Device uint64            // bytes
	Largest        []*report.Finding // as cause.Parts takes them
}

// Words implements report.Facts.
func (n Shortage) Words(at string) string {
	text := fmt.Sprintf("%s at %s failed%s, giving %s", n.Call, at, times(n.Times), n.Status)
	if n.Size > 0 {
		text += " for " + plain.Bytes(n.Size)
	}
	text += fmt.Sprintf("\nlive at the first failure, after %.1f s: %s", n.Seconds, n.Live.Words("object"))
	if n.Queued > 0 {
		text += ", and " + plain.Bytes(n.Queued) + " released but still queued"
	}
	if n.Device > 0 {
		text += "; " + plain.Bytes(n.Device) + " of the device's memory was in use"
	}
	parts := cause.Parts(n.Largest)
	for _, part := range parts[:min(len(parts), liveSitesNamed)] {
		text += "\n  " + part.Words(report.Noun(part.Kind, part.Call)) + " made at " + part.Place.Where() + part.From()
	}
	return text
}

// FailedBuild is a call that failed to build a program.
type FailedBuild struct {
	Call  string
	Times uint64
	Log   string
}

// Words implements report.Facts.
func (n FailedBuild) Words(at string) string {
	var lines []string
	for line := range strings.Lines(strings.ToValidUTF8(n.Log, "")) {
		line = strings.TrimRight(line, " \t\r\n")
		if line != "" && len(lines) < logLinesShown {
			lines = append(lines, strings.ReplaceAll(line, "\t", "    "))
		}
	}
	text := fmt.Sprintf("%s at %s failed%s", n.Call, at, times(n.Times))
	if len(lines) == 0 {
		return text + ", and the driver gave no log"
	}
	return text + ". The log starts:\n" + strings.Join(lines, "\n")
}
