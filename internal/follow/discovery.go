package follow

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
)

// Discovery claims the traces that appear in a run's folder.
type Discovery struct {
	// NotOurs are the traces that were left to another follower, or to none.
	NotOurs []string

	folder     string
	seen       map[string]bool
	events     *os.File // nil where there is no inotify
	woken      chan struct{}
	dispatcher *dispatcher
	isWatched  bool // by inotify, which misses only what other machines write
	mustRetry  atomic.Bool
}

// Discover starts watching a folder.
func Discover(folder string) *Discovery {
	d := &Discovery{
		folder: folder, seen: map[string]bool{}, woken: make(chan struct{}, 1), dispatcher: &dispatcher{folder: folder},
	}
	if fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK); err == nil {
		d.events = os.NewFile(uintptr(fd), "inotify")
		_, err = unix.InotifyAddWatch(fd, folder, unix.IN_MOVED_TO)
		d.isWatched = err == nil
		go d.relay()
	}
	return d
}

func (d *Discovery) relay() {
	for buffer := make([]byte, 4096); ; d.Wake() {
		if _, err := d.events.Read(buffer); err != nil {
			return
		}
	}
}

// Claim returns followers for the new traces. One that cannot be opened now, for want of
// descriptors say, gives an error and is tried again next time.
func (d *Discovery) Claim() (followers []*Follower, failures []error) {
	entries, err := os.ReadDir(d.folder)
	if err != nil {
		failures = append(failures,
			errors.New("the trace folder cannot be read, so a process may have gone unseen: "+err.Error()))
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), record.FolderSuffix) || d.seen[entry.Name()] {
			continue
		}
		folder := filepath.Join(d.folder, entry.Name())
		switch follower, err := claim(folder, d.dispatcher); {
		case err == nil:
			followers = append(followers, follower)
		case errors.Is(err, journal.ErrNotOurs):
			d.NotOurs = append(d.NotOurs, folder)
		default:
			failures = append(failures, err)
			continue
		}
		d.seen[entry.Name()] = true
	}
	d.mustRetry.Store(len(failures) > 0)
	return followers, failures
}

// Wait returns when it is time to call Claim again. A trace from another machine may go unnoticed for the longest time.
func (d *Discovery) Wait(longest time.Duration) {
	pause := 100 * time.Millisecond
	if d.isWatched && !d.mustRetry.Load() {
		pause = longest
	}
	select {
	case <-d.woken:
	case <-time.After(pause):
	}
}

// Wake ends a Wait, or the next one.
func (d *Discovery) Wake() { notify(d.woken) }

// Close stops the watching. It does not wait the several milliseconds that the kernel takes.
func (d *Discovery) Close() {
	if d.events != nil {
		go d.events.Close()
	}
}
