//go:build !cgo

package runner

// firstSignals knows nothing without cgo. The command then inherits only what Go leaves
// alone: an ignored SIGHUP or SIGINT, and the blocking of signals that Go does not need.
func firstSignals() (ignored, blocked uint64) { return 0, 0 }

// forkWitness cannot, so every signal is passed on.
func forkWitness(_, _ int) {}
