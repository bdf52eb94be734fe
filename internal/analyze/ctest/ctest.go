// Package ctest finds the name of a CTest test from its command. CTest does not tell a test its name,
// so this reads the CTestTestfile.cmake files that CMake wrote in the build folder.
package ctest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const fileName = "CTestTestfile.cmake"

type test struct {
	name    string
	command []string
}

// Finder reads each build folder once. The zero value is ready.
type Finder struct{ builds map[string][]test }

// Name returns the name of the test that has a command, or "". The build folder is looked for at and above
// each of some paths. Tests that have the same command cannot be told apart, and are all named.
func (f *Finder) Name(command []string, near ...string) string {
	for _, path := range near {
		root := buildFolder(path)
		if root == "" {
			continue
		}
		if _, known := f.builds[root]; !known {
			if f.builds == nil {
				f.builds = map[string][]test{}
			}
			f.builds[root] = readTests(filepath.Join(root, fileName), map[string]bool{})
		}
		if names := namesOf(f.builds[root], command); len(names) > 0 {
			return strings.Join(names, " or ")
		}
	}
	return ""
}

// buildFolder returns the outermost folder with tests that holds a path, or "".
func buildFolder(path string) (root string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(filepath.Join(path, fileName)); err == nil {
			root = path
		}
	}
	return root
}

// namesOf prefers the tests with just that command, then those that differ by words in front. An interpreter
// is put in front of a script, and a launcher such as env is gone once it has started the program.
func namesOf(tests []test, command []string) []string {
	var exact, near []string
	for _, t := range tests {
		switch {
		case len(t.command) == len(command) && endsWith(command, t.command):
			exact = append(exact, t.name)
		case endsWith(command, t.command) || endsWith(t.command, command):
			near = append(near, t.name)
		}
	}
	if len(exact) == 0 {
		exact = near
	}
	slices.Sort(exact)
	return slices.Compact(exact) // a test is listed once for each configuration
}

// endsWith lets a program's bare name stand for its path, since ctest looks it up.
func endsWith(long, short []string) bool {
	if len(short) == 0 || len(short) > len(long) {
		return false
	}
	end := long[len(long)-len(short):]
	sameProgram := end[0] == short[0] ||
		filepath.Base(end[0]) == filepath.Base(short[0]) && filepath.IsAbs(end[0]) != filepath.IsAbs(short[0])
	return sameProgram && slices.Equal(end[1:], short[1:])
}

// readTests follows subfolders, and the files in which gtest_discover_tests and its like list theirs.
func readTests(path string, seen map[string]bool) []test {
	if seen[path] {
		return nil
	}
	seen[path] = true
	text, _ := os.ReadFile(path) // a folder with no tests has no file
	resolve := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(filepath.Dir(path), name)
	}
	var tests []test
	for _, c := range parse(string(text)) {
		switch {
		case len(c.arguments) == 0:
		case c.name == "add_test":
			tests = append(tests, test{c.arguments[0], c.arguments[1:]})
		case c.name == "subdirs":
			tests = append(tests, readTests(filepath.Join(resolve(c.arguments[0]), fileName), seen)...)
		case c.name == "include":
			tests = append(tests, readTests(resolve(c.arguments[0]), seen)...)
		}
	}
	return tests
}
