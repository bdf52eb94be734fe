package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cltrace/internal/journal"
)

// Found is the result of a search.
type Found struct {
	Traces []string // folders, oldest run first
	Doubts []string // about processes that left none
}

func isTrace(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, journal.FileName))
	return err == nil || strings.HasSuffix(folder, TraceSuffix)
}

// Below finds the traces in or below a folder. A journal file stands for its trace.
func Below(path string) (Found, error) {
	var found Found
	path, err := filepath.EvalSymlinks(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return found, err
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		if !isTrace(filepath.Dir(path)) {
			return found, fmt.Errorf("%s is not a cltrace trace: a trace is a folder whose name ends in %s", path, TraceSuffix)
		}
		path = filepath.Dir(path)
	}
	err = filepath.WalkDir(path, func(at string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist): // a run that has just ended
		case err != nil:
			found.Doubts = append(found.Doubts, fmt.Sprintf("traces may be missing: %v", err))
		case !entry.IsDir():
		case at != path && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case isTrace(at):
			found.Traces = append(found.Traces, at)
			return fs.SkipDir
		case doubtAbout(at) != "":
			found.Doubts = append(found.Doubts, doubtAbout(at))
		}
		return nil
	})
	return found, err
}

// Latest finds the traces of the newest run below a root.
func Latest(root string) (Found, error) {
	runs, err := os.ReadDir(root)
	for _, run := range slices.Backward(runs) {
		// A run that has only doubts must not be passed over for an older, clean one.
		if run.IsDir() {
			if found, _ := Below(filepath.Join(root, run.Name())); len(found.Traces)+len(found.Doubts) > 0 {
				return found, nil
			}
		}
	}
	return Found{}, err
}

// OfProcess finds the traces of a process. A running one is asked where its trace is,
// wherever that may be; a finished one is looked for below the root. The pid of a
// `cltrace run`, or of a shell, stands for its descendants.
func OfProcess(pid int, root string) (Found, error) {
	if trace := journal.WrittenBy(pid); trace != "" {
		return Found{Traces: []string{trace}}, nil
	}
	var found Found
	for _, child := range Descendants(pid, nil) {
		if trace := journal.WrittenBy(child.PID); trace != "" {
			found.Traces = append(found.Traces, trace)
		}
	}
	if len(found.Traces) > 0 {
		return found, nil
	}
	below, err := Below(root)
	for _, trace := range slices.Backward(below.Traces) {
		sameRun := len(found.Traces) == 0 || filepath.Dir(trace) == filepath.Dir(found.Traces[0])
		if sameRun && strings.HasPrefix(filepath.Base(trace), strconv.Itoa(pid)+"-") {
			found.Traces = append(found.Traces, trace)
		}
	}
	if err == nil && len(found.Traces) == 0 {
		err = fmt.Errorf("no trace of pid %d: it is not traced, has not called OpenCL, or has ended and left none in %s", pid, root)
	}
	return found, err
}

// Running finds the traces of this user's running processes.
func Running() []string {
	var traces []string
	for _, pid := range journal.ProcessIDs() {
		if trace := journal.WrittenBy(pid); trace != "" {
			traces = append(traces, trace)
		}
	}
	return traces
}
