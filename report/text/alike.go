package text

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/base/tally"
	"cltrace/internal/frames"
	"cltrace/report"
)

// shareOf is "300 in ./worker (pid 17)", or "4 to 6 in each of 49 processes like ./worker (pid 18)".
func (t *writer) shareOf(alike report.Alike) string {
	byCount := func(a, b report.Share) int { return cmp.Compare(a.Count, b.Count) }
	least, most := slices.MinFunc(alike, byCount).Count, slices.MaxFunc(alike, byCount).Count
	text := plain.Number(most) + " in "
	if least < most {
		text = plain.Number(least) + " to " + text
	}
	if len(alike) > 1 {
		text += "each of " + plain.Count(len(alike), "process") + " like "
	}
	return text + t.report.Processes[alike[0].Process].Title()
}

// particulars matches what differs between like processes: numbers, and the command line before a pid.
var particulars = regexp.MustCompile(`^.*\((rank \d+, )?pid \d+[^)]*\)|\d[\d,.]*`)

// withoutRepeats keeps the first of the items that have the same key, and says in its text how many more there were.
func withoutRepeats[T any](items []T, key func(T) string, text func(*T) *string) (kept []T) {
	for _, alike := range tally.Groups(items, key) {
		if words := text(&alike[0]); len(alike) > 1 {
			first, rest, _ := strings.Cut(*words, "\n")
			first += " (and " + plain.Number(len(alike)-1) + " more like it)"
			*words = strings.TrimSuffix(first+"\n"+rest, "\n")
		}
		kept = append(kept, alike[0])
	}
	return kept
}

// distinctDoubts has one of the doubts that differ only in their processes, as those on a fleet's workers do.
func distinctDoubts(doubts []string) []string {
	return withoutRepeats(doubts, func(doubt string) string { return particulars.ReplaceAllString(doubt, "") },
		func(doubt *string) *string { return doubt })
}

// distinctNotes has one of the notes that several processes give on the same line of code.
func distinctNotes(all []report.Note) []report.Note {
	return withoutRepeats(all, func(n report.Note) string {
		if n.PID == 0 {
			return n.Message
		}
		return n.Type + frames.Lead(n.Stack).Path() + particulars.ReplaceAllString(n.Message, "")
	}, func(n *report.Note) *string { return &n.Message })
}
