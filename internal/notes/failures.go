package notes

import (
	"cmp"
	"fmt"
	"strings"

	"cltrace/internal/analyze/stacks"
	"cltrace/internal/base/plain"
	"cltrace/internal/base/tally"
	"cltrace/internal/cause"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/calls"
	"cltrace/report"
)

const (
	liveSitesNamed = 3
	logLinesShown  = 8
)

// shortages tells of each stack whose calls failed for want of memory, and what the process had the first time.
func (p *process) shortages(part Part) {
	for _, alike := range tally.Groups(p.Shortages, func(s snapshot.Shortage) stacks.Call { return p.Call(s.CallSite) }) {
		first := alike[0]
		for _, later := range alike[1:] {
			first.Count += later.Count
		}
		var largest []*report.Finding
		for _, level := range first.Largest {
			largest = append(largest, part(level.Site, report.Amount(level.Level)))
		}
		p.note(report.NoteAllocationFailed, p.Call(first.CallSite).Frames, func(at string) string {
			return shortageWords(first, at, cause.Parts(largest))
		})
	}
}

func shortageWords(s snapshot.Shortage, at string, largest []report.PeakSite) string {
	text := fmt.Sprintf("%s at %s failed%s, giving %s", s.Call(), at, times(s.Count), calls.Status(s.Status))
	if s.Size > 0 {
		text += " for " + plain.Bytes(s.Size)
	}
	text += fmt.Sprintf("\nlive at the first failure, after %.1f s: %s", float64(s.Millis)/1000,
		report.Amount(s.Live).Words("object"))
	if s.Queued > 0 {
		text += ", and " + plain.Bytes(s.Queued) + " released but still queued"
	}
	if device := s.Memory[timeline.Device]; device > 0 {
		text += "; " + plain.Bytes(device) + " of the device's memory was in use"
	}
	for _, part := range largest[:min(len(largest), liveSitesNamed)] {
		text += "\n  " + part.Words(report.Noun(part.Kind, part.Call)) + " made at " + part.Place.Where() + part.From()
	}
	return text
}

// failedBuilds tells of each stack whose calls failed to build a program.
func (p *process) failedBuilds() {
	callOf := func(build snapshot.FailedBuild) stacks.Call { return p.Call(build.CallSite) }
	for _, alike := range tally.Groups(p.FailedBuilds, callOf) {
		first := alike[0]
		for _, later := range alike[1:] {
			first.Count, first.Log = first.Count+later.Count, cmp.Or(first.Log, later.Log)
		}
		p.note(report.NoteBuildFailed, callOf(first).Frames, func(at string) string {
			return fmt.Sprintf("%s at %s failed%s%s", first.Call(), at, times(first.Count), logWords(first.Log))
		})
	}
}

func logWords(log string) string {
	var lines []string
	for line := range strings.Lines(strings.ToValidUTF8(log, "")) {
		line = strings.TrimRight(line, " \t\r\n")
		if line != "" && len(lines) < logLinesShown {
			lines = append(lines, strings.ReplaceAll(line, "\t", "    "))
		}
	}
	if len(lines) == 0 {
		return ", and the driver gave no log"
	}
	return ". The log starts:\n" + strings.Join(lines, "\n")
}
