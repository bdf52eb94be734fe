package text

import (
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/internal/frames"
	"cltrace/report"
)

const editsShown = 6 // of a cause; the diff has all

// edits writes a cause's part of the diff, if that was asked for.
func (t *writer) edits(c *report.Cause) {
	if t.report.Patches.File == "" {
		return
	}
	some(t, bodyIndent, c.Edits(), editsShown, func(e report.Edit) {
		t.line(bodyIndent, "", "patch at %s:%d", frames.Relative(e.File, t.report.Listing.Folder), e.Line)
		for _, line := range e.Lines() {
			t.line(stackIndent, map[byte]string{'-': red, '+': green}[line[0]], "%s", strings.ReplaceAll(line, "\t", "    "))
		}
	})
}

// patches says what --patch did, or what it could do.
func (t *writer) patches() {
	switch p := t.report.Patches; {
	case p.File == "" && p.Patched > 0:
		t.line(0, "", "cltrace: --patch FILE would write the missing releases for %s.", plain.Count(p.Patched, "cause"))
	case p.File != "" && p.Patched > 0:
		t.line(0, "", "cltrace: patched %s of %s (--patch %s). Review the diff, apply it with `git apply`, and run again.",
			plain.Number(p.Patched), plain.Count(p.Tried, "cause"), p.File)
	case p.File != "":
		t.line(0, "", "cltrace: patched 0 of %s, so the diff is empty.", plain.Count(p.Tried, "cause"))
	}
}
