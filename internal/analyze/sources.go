package analyze

import (
	"os"

	"cltrace/report"
)

// digestSources notes what the leaks' C and C++ sources are like now. A frame has its line's text only if the file is
// a plain one of a modest size, and no newer than its binary.
func (a *Analysis) digestSources() {
	r := a.Report
	r.Sources = map[string]string{}
	for _, leak := range r.Leaks {
		for _, f := range leak.Stack {
			if f.Source == "" || r.Sources[f.File] != "" || !report.IsCOrCpp(f.File) {
				continue
			}
			if content, err := os.ReadFile(f.File); err == nil {
				r.Sources[f.File] = report.SourceDigest(content)
			}
		}
	}
	if len(r.Sources) == 0 {
		r.Sources = nil
	}
}
