package report

import (
	"slices"
	"strings"

	"cltrace/internal/base/plain"
)

// Leak is what is known of the objects of one site that the program still owns.
type Leak struct {
	HostBytes     uint64 `json:"host_bytes"`     // the part of Bytes that is the program's own memory
	ImportedBytes uint64 `json:"imported_bytes"` // the part of Bytes that another API owns
	// Frees is what fixing this leak alone would free: its bytes that are neither
	// host-backed nor imported, and those of the objects that only it holds.
	Frees      uint64      `json:"frees"`
	References uint64      `json:"references"` // owed, over all the objects
	Made       uint64      `json:"made"`
	Released   uint64      `json:"released"`
	Unbalanced []Reference `json:"unbalanced"` // retains that have no release
	// Candidates are the other references that may be the unbalanced one, where the pairing is a guess.
	Candidates []Reference `json:"candidates"`
	History    []Reference `json:"history"` // every retain and release of these objects, by site
	Holds      []Hold      `json:"holds"`
	Objects    []Object    `json:"objects"` // the oldest few

	Kernels []NameCount `json:"kernels,omitempty"` // of the kernels and their events, the commonest first
	Names   []NameCount `json:"names,omitempty"`   // given through cltrace.h, the commonest first
	// Rising says that the objects of the leak's cause keep rising together, though no one site's do.
	Rising bool `json:"rising,omitempty"`
	// Early says that the site stopped making objects in the first half of a run that went on making others.
	Early bool `json:"early,omitempty"`
	// OnePerThread says that each object came from a thread of its own, and that those have ended.
	OnePerThread bool `json:"one_per_thread,omitempty"`
	// Live says that the objects' processes were cut short, and so might yet have released them.
	Live bool `json:"live,omitempty"`
	// LiveAtCrash says that those processes all crashed.
	LiveAtCrash bool `json:"live_at_crash,omitempty"`
	// SetAside is true of live objects, unless the gate has been told to judge them.
	SetAside bool `json:"-"`
	// Unconfirmed is set for the findings of Report.Unconfirmed.
	Unconfirmed bool `json:"-"`

	// Lost is how many of the objects have their handle nowhere in the program's reachable memory.
	// It is nil where no scan judged the leak.
	Lost   *uint64 `json:"lost,omitempty"`
	Holder string  `json:"holder,omitempty"` // the global or the module that keeps the others
	// Unscanned says why a scan that was asked for could not judge some of the objects.
	Unscanned string `json:"unscanned,omitempty"`

	Fate Fate `json:"fate,omitzero"`
	// LateRelease is a release of some of the objects that the OpenCL loader refused, because it had shut down.
	LateRelease *Use `json:"late_release,omitempty"`
}

// The holders that are not a variable or a module.
const (
	HolderStack         = "a living thread's stack"
	HolderThreadData    = "a living thread's own data"
	HolderRunningThread = "a thread that was still at work"
)

// The next five methods may be called on any finding. For one that is no leak, and so has a nil Leak, they give false
// or 0.

// IsLive is Live.
func (l *Leak) IsLive() bool { return l != nil && l.Live }

// IsSetAside is SetAside.
func (l *Leak) IsSetAside() bool { return l != nil && l.SetAside }

// IsKept reports whether a scan found the handle of every object.
func (l *Leak) IsKept() bool { return l != nil && l.Lost != nil && *l.Lost == 0 }

// IsLost reports whether a scan found no handle to some of the objects.
func (l *Leak) IsLost() bool { return l != nil && l.Lost != nil && *l.Lost > 0 }

// HeldBytes is the size of the released objects that the leak has a part in keeping alive.
func (l *Leak) HeldBytes() (total uint64) {
	if l == nil {
		return 0
	}
	for _, hold := range l.Holds {
		total += hold.Bytes
	}
	return total
}

// CreationsOwed is how many of the references owed came with the objects, and not from a retain.
func (l *Leak) CreationsOwed() uint64 {
	owed := l.References
	for _, retain := range l.Unbalanced {
		owed -= min(owed, retain.Count)
	}
	return owed
}

// Sizes words a leak's bytes by whose memory they are: "1.0 MiB and 64 B host-backed".
func (f *Finding) Sizes() string {
	var parts []string
	for i, bytes := range []uint64{f.Bytes - f.HostBytes - f.ImportedBytes, f.HostBytes, f.ImportedBytes} {
		if bytes > 0 {
			parts = append(parts, plain.Bytes(bytes)+[]string{"", " host-backed", " imported"}[i])
		}
	}
	return strings.Join(parts, " and ")
}

// NumberHeld gives each hold the index of its objects in Held.
func (r *Report) NumberHeld() {
	indexes := map[*Held]int{}
	for i, held := range r.Held {
		indexes[held] = i
	}
	for _, f := range slices.Concat(r.Leaks, r.Unconfirmed) {
		for i, hold := range f.Holds {
			f.Holds[i].Held = indexes[hold.Of]
		}
	}
}

// Hold is a leak's claim on released objects.
type Hold struct {
	Of   *Held  `json:"-"`
	Held int    `json:"held"` // the index of that in Report.Held
	Kind string `json:"kind"`
	Amount
	Shared bool `json:"shared"` // another leak holds some of them too
}

// Held is the released objects of one site that leaks keep alive.
type Held struct {
	Kind string `json:"kind"`
	Call string `json:"call"`
	Amount
	Stack Stack `json:"stack"`
}

// Object describes one leaked object.
type Object struct {
	Handle     string  `json:"handle"`
	PID        int     `json:"pid"`
	Thread     int     `json:"thread"`
	AgeSeconds float64 `json:"age_seconds"`
	References uint64  `json:"references"`
	Bytes      uint64  `json:"bytes"`
	Name       string  `json:"name,omitempty"` // given through cltrace.h
	// Details says what the object is, under the names of DetailOrder.
	Details map[string]string `json:"details"`
}

// DetailOrder is the order in which to show an object's details.
var DetailOrder = []string{
	"kernel", "command", "status", "region", "format", "shape", "flags", "origin", "source_size", "source_hash",
	"first_line", "build_options", "build_result", "kernels", "binary_sizes", "device", "devices", "platform",
	"properties", "context", "driver_references", "source",
}
