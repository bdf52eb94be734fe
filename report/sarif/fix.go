package sarif

import (
	"strings"
	"unicode/utf8"

	"cltrace/report"
)

// fix returns a cause's edits, or nil if it has none that SARIF can hold.
func (s *writer) fix(c *report.Cause) object {
	var changes []object
	last := ""
	for _, edit := range c.Edits() {
		path := s.tree.path(&report.Frame{File: edit.File})
		if path == "" || !utf8.ValidString(edit.New) {
			return nil
		}
		if path != last {
			last, changes = path, append(changes, object{
				"artifactLocation": fileLocation(path, 0)["artifactLocation"], "replacements": []object{},
			})
		}
		region := object{"startLine": edit.Line, "startColumn": 1, "endLine": edit.Line + strings.Count(edit.Old, "\n")}
		// With no end column the region goes to the end of its line, which is right for a last line with no line end.
		if edit.Old == "" || strings.HasSuffix(edit.Old, "\n") {
			region["endColumn"] = 1
		}
		change := changes[len(changes)-1]
		change["replacements"] = append(change["replacements"].([]object),
			object{"deletedRegion": region, "insertedContent": object{"text": edit.New}})
	}
	if changes == nil {
		return nil
	}
	return object{"description": textOf("Release the " + c.Noun()), "artifactChanges": changes}
}
