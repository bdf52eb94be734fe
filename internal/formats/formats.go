// Package formats is the one table of output formats. Each row gives an option, a variable and a line of the manual.
package formats

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"cltrace/internal/baseline"
	"cltrace/internal/suppress"
	"cltrace/report"
	"cltrace/report/junit"
	"cltrace/report/pprof"
	"cltrace/report/sarif"
	"cltrace/report/text"
	"cltrace/report/web"
)

// Text is the name of the format that is written even if it is not asked for.
const Text = "text"

// Patch is the name of the format that only the command can write.
const Patch = "patch"

// Setting is what a format may need to know besides the report.
type Setting struct {
	Folder string // in which the report is being made
	Color  bool
	// Replaced is the path of the file that the output is to replace. It is empty for a stream or a pipe.
	Replaced string
}

// Format is a row of the table.
type Format struct {
	Name string
	Help string
	// NeedsRun is set for a format that says nothing of a comparison, so that diff does not take it.
	NeedsRun bool
	Write    func(io.Writer, *report.Report, Setting) error
}

// Table has every format.
var Table = []Format{
	{Name: Text, Write: writeText, Help: "Write the text report here. " +
		"By default it goes to standard error, or for report and diff to standard output"},
	{Name: "json", Write: anywhere(report.WriteJSON),
		Help: "Write the JSON report, which also serves as a baseline"},
	{Name: "sarif", Write: writeSARIF, Help: "Write SARIF 2.1.0 for code scanning"},
	{Name: "junit", Write: anywhere(junit.Write), Help: "Write JUnit XML"},
	{Name: "pprof", Write: anywhere(pprof.Write),
		NeedsRun: true,
		Help:     "Write a profile for go tool pprof"},
	{Name: "html", Write: anywhere(web.Write), Help: "Write a self-contained web page"},
	{Name: Patch, Write: writePatch, NeedsRun: true,
		Help: "Write a diff with the releases that C and C++ sources below the current folder lack"},
	{Name: "gen-suppressions", Write: anywhere(suppress.WriteRules), NeedsRun: true,
		Help: "Write suppressions that would make this run pass"},
	{Name: "gen-baseline", Write: writeBaseline, NeedsRun: true,
		Help: "Write this run's findings as a small baseline file, or update one and keep what did not run"},
}

// Named returns the row of a name that is in the table.
func Named(name string) Format {
	return Table[slices.IndexFunc(Table, func(f Format) bool { return f.Name == name })]
}

// anywhere adapts a format that is the same in every setting.
func anywhere(write func(io.Writer, *report.Report) error) func(io.Writer, *report.Report, Setting) error {
	return func(w io.Writer, r *report.Report, _ Setting) error { return write(w, r) }
}

func writeText(w io.Writer, r *report.Report, s Setting) error {
	return text.Write(w, r, text.Style{Color: s.Color})
}

func writeBaseline(w io.Writer, r *report.Report, s Setting) error {
	return baseline.Write(w, r, s.Replaced)
}

func writeSARIF(w io.Writer, r *report.Report, s Setting) error {
	return sarif.Write(w, r, repositoryOf(s.Folder))
}

func writePatch(w io.Writer, r *report.Report, _ Setting) error {
	if r.Patches.File == "" {
		return errors.New("the library cannot read sources; give its JSON report to `cltrace report --patch FILE`")
	}
	_, err := io.WriteString(w, r.Patches.Diff)
	return err
}

// repositoryOf returns the checkout that holds a folder, or else the folder.
func repositoryOf(folder string) string {
	for at := folder; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return folder
}
