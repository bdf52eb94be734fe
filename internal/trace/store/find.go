package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cltrace/internal/proc"
	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
)

// Found is the result of a search.
type Found struct {
	Traces []string // folders, oldest run first
	// Earlier are the traces of the programs that running processes were before an exec.
	Earlier []string

	doubts  []Doubt  // about processes that left no trace
	doubted []string // the runs that those are about
}

// Doubts returns the reasons, each once, why the traces may not be the whole story.
func (f Found) Doubts(allowNoOpenCL bool) []string {
	var texts []string
	for _, doubt := range f.doubts {
		if !(doubt.NoOpenCL && allowNoOpenCL) && !slices.Contains(texts, doubt.Text) {
			texts = append(texts, doubt.Text)
		}
	}
	return texts
}

// Find finds the traces that some paths and pids name. With none, it finds those below
// the trace folder, or else those of the latest private run.
func Find(names []string, traceDir string) (all Found, err error) {
	if len(names) == 0 && traceDir == "" {
		return latest()
	}
	if len(names) == 0 {
		names = []string{traceDir}
	}
	for _, name := range names {
		found, err := named(name, traceDir)
		if err != nil {
			return all, err
		}
		all.Traces, all.Earlier = append(all.Traces, found.Traces...), append(all.Earlier, found.Earlier...)
		all.doubts, all.doubted = append(all.doubts, found.doubts...), append(all.doubted, found.doubted...)
	}
	all.Traces = slices.Compact(slices.Sorted(slices.Values(all.Traces)))
	all.Earlier = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(all.Earlier))), func(trace string) bool {
		return slices.Contains(all.Traces, trace)
	})
	return all, nil
}

// named takes a name as a pid only if no file has it.
func named(name, traceDir string) (Found, error) {
	_, missing := os.Stat(name)
	if missing == nil {
		return Below(name)
	}
	pid, err := strconv.Atoi(name)
	if err != nil || pid <= 0 {
		return Found{}, fmt.Errorf("cannot read traces from %s: %w", name, errors.Unwrap(missing))
	}
	root, err := Root(traceDir)
	if err != nil {
		return Found{}, err
	}
	return ofProcess(pid, root)
}

// ownHidden matches a trace that is being made or removed, and a folder with a link to the library.
var ownHidden = regexp.MustCompile(`^\.(\d+-[[:alnum:]]{6}|link-[[:xdigit:]]{16})$`)

func isOwnHidden(folder string) bool {
	parent := filepath.Base(filepath.Dir(folder))
	return ownHidden.MatchString(filepath.Base(folder)) &&
		(strings.HasPrefix(parent, record.RunPrefix) || strings.HasPrefix(parent, record.PrivatePrefix))
}

func isTrace(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, record.JournalFile))
	return err == nil || strings.HasSuffix(folder, record.FolderSuffix)
}

// IsInTrace reports whether a file is one of a trace's, and so stands for that trace.
func IsInTrace(file string) bool {
	target, err := filepath.EvalSymlinks(file)
	return err == nil && isTrace(filepath.Dir(target))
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
			return found, fmt.Errorf("%s is not a cltrace trace: a trace is a folder whose name ends in %s", path,
				record.FolderSuffix)
		}
		path = filepath.Dir(path)
	}
	err = filepath.WalkDir(path, func(at string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist): // a run that has just ended
		case err != nil:
			found.doubts = append(found.doubts, Doubt{Text: fmt.Sprintf("traces may be missing: %v", err)})
		case !entry.IsDir():
		case at != path && isOwnHidden(at):
			return fs.SkipDir
		case isTrace(at):
			found.Traces = append(found.Traces, at)
			return fs.SkipDir
		default:
			if doubts := doubtsIn(at); len(doubts) > 0 {
				found.doubts, found.doubted = append(found.doubts, doubts...), append(found.doubted, at)
			}
		}
		return nil
	})
	return found, err
}

// latest finds the traces of the newest private run.
func latest() (Found, error) {
	root, err := PrivateRoot()
	if err != nil {
		return Found{}, err
	}
	runs, err := os.ReadDir(root)
	for _, run := range slices.Backward(runs) {
		// A run that has only doubts must not be passed over for an older, clean one.
		if run.IsDir() {
			if found, _ := Below(filepath.Join(root, run.Name())); len(found.Traces)+len(found.doubts) > 0 {
				return found, nil
			}
		}
	}
	return Found{}, err
}

// ofProcess finds the traces of a process. A running one is asked where its trace is,
// wherever that may be; a finished one is looked for below the root. The pid of a
// `cltrace run`, or of a shell, stands for its descendants.
func ofProcess(pid int, root string) (Found, error) {
	var found Found
	add := func(pid int) {
		if trace := journal.WrittenBy(pid); trace != "" {
			found.Traces, found.Earlier = append(found.Traces, trace), append(found.Earlier, earlierImages(pid, trace)...)
		}
	}
	if add(pid); len(found.Traces) == 0 {
		for _, child := range proc.Descendants(pid, nil) {
			add(child.PID)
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
		err = fmt.Errorf("no trace of pid %d: it is not traced, has not called OpenCL, "+
			"or has ended and left none in %s", pid, root)
	}
	return found, err
}

// earlierImages finds what a running process traced before it called exec. Under bare LD_PRELOAD that
// is in other runs, where only the time and the host tell it from another holder of the pid.
func earlierImages(pid int, current string) []string {
	process := proc.Of(pid).Stat()
	until, host := origin(current)
	if process.PID == 0 {
		return nil
	}
	root := filepath.Dir(filepath.Dir(current))
	ownPID, _, _ := strings.Cut(filepath.Base(current), "-") // it differs in a container
	return slices.DeleteFunc(glob(root, record.RunPrefix+"*/"+ownPID+"-*"+record.FolderSuffix), func(trace string) bool {
		started, where := origin(trace)
		return where != host || started < process.Birth() || started >= until
	})
}

// origin returns when and where a trace began, or nothing if it cannot be read.
func origin(trace string) (started uint64, host string) {
	reader, err := journal.Open(trace, nil)
	if err != nil {
		return 0, ""
	}
	defer reader.Close()
	return reader.Header.Started, reader.Host()
}
