package bare

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"cltrace/internal/follow"
	"cltrace/internal/stale"
	"cltrace/internal/trace/store"
)

// run follows the processes of a run for as long as any of them has a trace open. A run can have several such
// followers, one after the other, so all that they need of each other is in the run's folder.
type run struct {
	folder    string
	discovery *follow.Discovery
	followers sync.WaitGroup
	hasEnded  atomic.Bool // its first process has

	reporting sync.Mutex
	covered   map[string]int // the traces that a daemon's or a parent's report has covered, and its status
	wroteAt   time.Time

	mutex    sync.Mutex
	active   int
	finished int  // traces since the last pruning
	hasLeft  bool // a new process must start a follower of its own
}

const (
	// prunedEvery spreads the cost of pruning, which reads every trace, over this many of them.
	prunedEvery = 16
	// mostNeeded is how many traces a run keeps for its gate or its shared outputs.
	mostNeeded = 10_000
)

func followRun(folder string) {
	began, _ := store.Origin(folder)
	stale.Replace(runOptions(), nil, began)
	store.PruneOthers(folder)
	r := &run{folder: folder, discovery: follow.Discover(folder), covered: map[string]int{}, wroteAt: time.Now()}
	for r.update(0) {
		r.discovery.Wait(time.Minute) // a bare run is all on one machine
	}
	r.followers.Wait()
}

// expectMore notes that the run is more than the trace of its first process, unless that process has ended.
func (r *run) expectMore() {
	if !r.hasEnded.Load() && store.OriginIsRunning(r.folder) {
		_ = store.MarkUnfinished(r.folder) // where nothing can be written, neither can a further trace
	}
}

func (r *run) prune() {
	r.finished = 0
	entries, _ := os.ReadDir(r.folder)
	isNeeded := isGate() || len(sortOutputs(runOptions().Outputs).shared) > 0
	if !isNeeded || len(entries) > mostNeeded {
		store.PruneOwn(r.folder)
	}
}

// update counts off the processes that are done with, takes on new ones, and reports whether more may come.
func (r *run) update(done int) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.active -= done
	if !r.hasLeft {
		r.claim()
	}
	if r.finished += done; r.finished >= prunedEvery || r.finished > 0 && r.active == 0 {
		r.prune()
	}
	if r.active == 0 && !r.hasLeft {
		r.hasLeft = true
		store.ResignAsFollower(r.folder, os.Stderr)
		// A process makes its trace before it looks for a follower, so any that found this one is there by now.
		r.claim()
		r.discovery.Wake()
	}
	if r.active == 0 {
		store.RemoveIfEmpty(r.folder)
	}
	return !r.hasLeft
}

func (r *run) claim() {
	followers, failures := r.discovery.Claim()
	for _, follower := range followers {
		r.active++
		if follower.IsDescendant() {
			r.expectMore()
		}
		r.followers.Go(func() { r.follow(follower) })
	}
	if r.active == 0 && !r.hasLeft && len(failures) > 0 {
		fmt.Fprintln(os.Stderr, failures[0]) // the program tells this as the cause
	}
}
