package frames

import (
	"os"
	"path/filepath"
	"strings"

	"cltrace/report"
)

// Locate does for a stack from another report what Assign does for the paths of a report's own frames.
func Locate(stack report.Stack, folder string) {
	for _, f := range stack {
		f.Opens = opensAs(f, folder)
	}
}

// opensAs finds report.Frame.Opens. A file outside the folder keeps its whole path, since ".." goes astray where the
// folder was reached through a link.
func opensAs(f *report.Frame, folder string) string {
	if f.Language == "java" {
		return JavaSource(f.File, folder)
	}
	return Relative(f.File, folder)
}

// Relative gives a path from a folder if it is below that, and otherwise as it is.
func Relative(path, folder string) string {
	if folder == "" {
		return path
	}
	return strings.TrimPrefix(path, folder+"/")
}

var javaSourceFolders = []string{".", "src", "src/main/java", "src/test/java"}

// JavaSource looks for a class's source below a folder, because a class knows only its package and its file's name.
// It returns the path from that folder, or "".
func JavaSource(file, folder string) string {
	for _, sources := range javaSourceFolders {
		path := filepath.Join(sources, file)
		if info, err := os.Stat(filepath.Join(folder, path)); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}
