package sarif

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cltrace/report"
)

// sourceTree finds the files of frames in a repository.
type sourceTree struct {
	root, realRoot string
	found          map[string]string   // by the name in the frame; "" for a file outside
	javaFiles      map[string][]string // by base name; nil until a Java frame needs it
}

func newSourceTree(root string) *sourceTree {
	t := &sourceTree{found: map[string]string{}}
	if root == "" {
		return t
	}
	if absolute, err := filepath.Abs(root); err == nil {
		t.root, t.realRoot = absolute, absolute
	}
	if resolved, err := filepath.EvalSymlinks(t.root); err == nil {
		t.realRoot = resolved
	}
	return t
}

// path returns the frame's file relative to the root, or "" if it is not in the repository.
func (t *sourceTree) path(f *report.Frame) string {
	if t.root == "" || f.File == "" {
		return ""
	}
	file, find := f.File, t.findFile
	if f.Language == "java" && !filepath.IsAbs(file) {
		file, find = javaSourceName(f), t.findJava
	}
	path, ok := t.found[file]
	if !ok {
		path = find(file)
		t.found[file] = path
	}
	return path
}

func (t *sourceTree) findFile(file string) string {
	if !filepath.IsAbs(file) {
		// The C library's files are relative too, so this one has to exist.
		if _, err := os.Stat(filepath.Join(t.root, file)); err != nil || !filepath.IsLocal(file) {
			return ""
		}
		return filepath.Clean(file)
	}
	resolved, _ := filepath.EvalSymlinks(file) // empty for a file that is gone
	for _, pair := range [][2]string{{t.realRoot, resolved}, {t.root, file}, {t.realRoot, file}} {
		if path, err := filepath.Rel(pair[0], pair[1]); err == nil && filepath.IsLocal(path) {
			return path
		}
	}
	return ""
}

// javaSourceName puts the package's folders before the file: a class file has only "Blur.java".
func javaSourceName(f *report.Frame) string {
	names := strings.Split(f.Function, ".")
	if strings.Contains(f.File, "/") || len(names) < 2 {
		return f.File
	}
	return filepath.Join(append(names[:len(names)-2], f.File)...)
}

// findJava returns the one file whose path ends in name. Of several, it does not guess.
func (t *sourceTree) findJava(name string) string {
	if t.javaFiles == nil {
		t.indexJava()
	}
	var match string
	for _, path := range t.javaFiles[filepath.Base(name)] {
		switch {
		case path == name:
			return path
		case !strings.HasSuffix(path, "/"+name):
		case match != "":
			return ""
		default:
			match = path
		}
	}
	return match
}

func (t *sourceTree) indexJava() {
	t.javaFiles = map[string][]string{}
	// A folder that cannot be read only means that its files are not found.
	_ = fs.WalkDir(os.DirFS(t.realRoot), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		switch filepath.Ext(path) {
		case ".java", ".kt", ".scala", ".groovy", ".clj":
			t.javaFiles[entry.Name()] = append(t.javaFiles[entry.Name()], path)
		}
		return nil
	})
}
