package runner

import (
	"cmp"
	"context"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"go.uber.org/zap"

	"cltrace/internal/follow"
	"cltrace/internal/follow/daemon"
	"cltrace/internal/trace/journal"
)

// watcher gives each trace that appears in a run's folder a follower.
type watcher struct {
	Config
	command               int
	discovery             *follow.Discovery
	complaints            *complaints
	ending                context.Context
	end                   context.CancelFunc
	discoverer, followers sync.WaitGroup

	mutex     sync.Mutex
	processes daemon.Processes
}

func watch(c Config) *watcher {
	w := &watcher{
		Config: c, discovery: follow.Discover(c.Run.Folder), complaints: listen(c.Run.Folder, c.Library),
		processes: daemon.Processes{},
	}
	w.ending, w.end = context.WithCancel(context.Background())
	return w
}

// begin starts claiming traces, once the command's pid is known.
func (w *watcher) begin(command int) {
	w.command = command
	w.discoverer.Go(func() {
		for ; w.ending.Err() == nil; w.discovery.Wait(2 * time.Second) {
			w.claim()
		}
	})
}

func (w *watcher) claim() []error {
	followers, failures := w.discovery.Claim()
	for _, follower := range followers {
		w.Log.Debug("following", zap.String("trace", follower.Folder))
		if cmp.Or(follower.LocalPID, follower.PID()) == w.command {
			follower.MarkAsCommand()
		}
		w.followers.Go(func() { w.collect(follower) })
	}
	return failures
}

// collect keeps only a snapshot of a process that has ended, so that a run of thousands stays small.
func (w *watcher) collect(follower *follow.Follower) {
	defer follower.Close()
	stopped := make(chan struct{})
	cancelStop := context.AfterFunc(w.ending, func() {
		follower.Stop()
		close(stopped)
	})
	follower.Run(w.Handlers)
	if !cancelStop() {
		<-stopped
	}
	process := follower.Read()
	gap := follower.Trouble()
	if !process.Running && (w.Keep || w.ending.Err() == nil) {
		if err := follower.Seal(); err != nil {
			w.Log.Warn("cannot shrink a finished trace", zap.Error(err))
		} else {
			gap = nil // its last checkpoint has everything
		}
	}
	if gap != nil {
		level := zap.WarnLevel
		if w.Keep || process.Running {
			level = zap.ErrorLevel // a later report will need it
		}
		w.Log.Log(level, "the stored trace has a gap; this run's report is not affected",
			zap.String("trace", follower.Folder), zap.Error(gap))
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.processes[follower.Folder] = process
}

// finish reads every trace to its end, given the statuses that processes are known to have ended with.
func (w *watcher) finish(statuses map[int]syscall.WaitStatus) (processes daemon.Processes, doubts []string) {
	w.end()
	w.discovery.Wake()
	w.discoverer.Wait()
	w.discovery.Close()
	failures := w.claim()
	w.followers.Wait()
	for _, folder := range w.discovery.NotOurs {
		if t, err := follow.Open(folder); err != nil {
			failures = append(failures, err)
		} else {
			w.processes[folder] = t.Read()
			t.Close()
		}
	}
	for _, failure := range failures {
		doubts = append(doubts, failure.Error())
	}
	wasFound := func(trace string) bool { return w.processes[filepath.Join(w.Run.Folder, trace)] != nil }
	doubts = append(doubts, w.complaints.collect(wasFound)...)

	latest := map[int]string{} // a process that calls exec leaves a trace for each program
	for folder, p := range w.processes {
		if other, found := latest[p.PID]; !found || p.Started > w.processes[other].Started {
			latest[p.PID] = folder
		}
	}
	for pid, status := range statuses {
		switch folder, found := latest[pid]; {
		case found && status.Signaled():
			w.processes[folder].Signal = follow.SignalName(status.Signal())
			_ = journal.NoteSignal(folder, uint64(status.Signal())) // a later report would only say less
		case found && status.ExitStatus() == 0:
			w.processes[folder].EndedWell = true
		}
	}
	w.processes.HandOver()
	return w.processes, doubts
}
