package bare

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"strings"
	"syscall"
	"time"

	"cltrace/internal/output"
)

// outputs are the names of a run's outputs by their formats, sorted by whose report they take.
type outputs struct {
	perProcess map[string]string // names with %p
	shared     map[string]string // other files, which hold the whole run
	streams    map[string]string // these are added to, so every process can write its own
}

func sortOutputs(all map[string]string) outputs {
	sorted := outputs{map[string]string{}, map[string]string{}, map[string]string{}}
	streams := output.Streams{Out: io.Discard, Err: io.Discard}
	for format, name := range all {
		switch {
		case strings.Contains(name, "%p"):
			sorted.perProcess[format] = name
		case streams.Target(name, startFolder()).IsFile():
			sorted.shared[format] = name
		default:
			sorted.streams[format] = name
		}
	}
	return sorted
}

func joined(one, other map[string]string) map[string]string {
	both := maps.Clone(one)
	maps.Copy(both, other)
	return both
}

// dropChanged leaves out the files that have changed after a time, where a later run may have reported.
func (o outputs) dropChanged(after time.Time) {
	maps.DeleteFunc(o.shared, func(_, name string) bool {
		info, err := os.Stat(name)
		return err == nil && info.ModTime().After(after)
	})
}

// dropUnread leaves out the named pipes that nobody reads, since opening one would keep the follower for ever.
// It holds the others open until the function that it returns is called.
func (o outputs) dropUnread() (done func()) {
	var pipes []*os.File
	maps.DeleteFunc(o.streams, func(_, name string) bool {
		if info, err := os.Stat(name); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
			return false
		}
		pipe, err := os.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		pipes = append(pipes, pipe)
		return err != nil
	})
	return func() {
		for _, pipe := range pipes {
			pipe.Close()
		}
	}
}
