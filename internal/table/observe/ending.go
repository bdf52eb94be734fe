package observe

import (
	"maps"
	"slices"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
)

// Ending has what explains a bad end: the calls that failed, and those that never returned.
type Ending struct {
	InCall []snapshot.Call
	Failed []snapshot.FailedCall // the latest last
	Fault  *snapshot.Signal

	// doubted has the values that calls were given for handles, and that the tracker does not know as such. They may be
	// objects from an untraced route, so one counts only once the driver refuses it, or the process dies in that call.
	doubted map[parameter]snapshot.BadHandle
}

type parameter struct {
	callSite snapshot.CallSite
	position uint8
}

// maxParameters is the most that any call has.
const maxParameters = 17

// Doubt is told of a parameter whose value is no object of the family that it takes.
func (e *Ending) Doubt(callSite snapshot.CallSite, bad snapshot.BadHandle) {
	if e.doubted == nil {
		e.doubted = map[parameter]snapshot.BadHandle{}
	}
	e.doubted[parameter{callSite, bad.Position}] = bad
}

// Forget drops the doubt about a parameter, as when a later call gives it a good handle.
func (e *Ending) Forget(callSite snapshot.CallSite, position uint8) {
	if len(e.doubted) > 0 {
		delete(e.doubted, parameter{callSite, position})
	}
}

// Doubted returns the first doubted value of the latest call from a call site. A family of None stands for any.
func (e *Ending) Doubted(callSite snapshot.CallSite, family calls.Kind) *snapshot.BadHandle {
	for position := range uint8(maxParameters + 1) {
		bad, found := e.doubted[parameter{callSite, position}]
		// A device or a queue is optional in some calls, so only the driver can say that a null one was wrong.
		isRecorded := calls.Table[callSite.Call()].Operation == calls.OpRecord
		isOptional := bad.Wanted == calls.Device || isRecorded && bad.Value == 0
		if found && (bad.Wanted == family || family == calls.None && !isOptional) {
			return &bad
		}
	}
	return nil
}

// AddFailure keeps a call that has failed, instead of the one before it from the same call site.
func (e *Ending) AddFailure(failed snapshot.FailedCall) {
	failed.Count = 1
	if at := slices.IndexFunc(e.Failed, func(f snapshot.FailedCall) bool {
		return f.CallSite == failed.CallSite && f.Status == failed.Status
	}); at >= 0 {
		failed.Count += e.Failed[at].Count
		e.Failed = slices.Delete(e.Failed, at, at+1)
	} else if len(e.Failed) == maxFailingCallSites {
		// A bad handle is reported however the run ends, so the oldest of the others makes room.
		isOther := func(f snapshot.FailedCall) bool { return f.Status.Blames() == calls.None }
		at = max(0, slices.IndexFunc(e.Failed, isOther))
		e.Failed = slices.Delete(e.Failed, at, at+1)
	}
	e.Failed = append(e.Failed, failed)
}

// Encode writes it all into a checkpoint.
func (e *Ending) Encode(w *wire.Writer) {
	wire.WriteList(w, e.InCall, func(c snapshot.Call) {
		w.Uints(uint64(c.CallSite), c.Millis, wire.Bit(c.InCallback), wire.Bit(c.RunsCallback), wire.Bit(c.IsOwn))
		wire.WriteOptional(w, c.Bad, func(bad snapshot.BadHandle) { encodeBad(w, bad) })
		wire.WriteList(w, c.UserEvents, func(site uint32) { w.Uint(uint64(site)) })
		wire.WriteOptional(w, c.Launch, func(l snapshot.Launch) {
			w.Uints(uint64(l.CallSite), l.Count)
			w.String(l.Kernel)
		})
	})
	wire.WriteList(w, e.Failed, func(f snapshot.FailedCall) {
		w.Uints(uint64(f.CallSite), f.Count, uint64(uint32(f.Status)), f.Position)
		wire.WriteOptional(w, f.Bad, func(bad snapshot.BadHandle) { encodeBad(w, bad) })
		EncodeContexts(w, f.Contexts)
	})
	wire.WriteOptional(w, e.Fault, func(s snapshot.Signal) { w.Uints(s.Number, uint64(s.Stack), wire.Bit(s.Stray)) })
	wire.WriteList(w, slices.Collect(maps.Keys(e.doubted)), func(p parameter) {
		w.Uint(uint64(p.callSite))
		encodeBad(w, e.doubted[p])
	})
}

func encodeBad(w *wire.Writer, bad snapshot.BadHandle) {
	w.Uints(bad.Value, uint64(bad.Position), uint64(bad.Wanted), uint64(bad.Is))
}

// Decode reads what Encode wrote.
func (e *Ending) Decode(d Decoder) {
	e.InCall = wire.ReadList(d.Reader, func() snapshot.Call {
		return snapshot.Call{
			CallSite: d.CallSite(), Millis: d.Uint(), InCallback: d.Bit(), RunsCallback: d.Bit(), IsOwn: d.Bit(),
			Bad: wire.ReadOptional(d.Reader, d.bad), UserEvents: wire.ReadList(d.Reader, d.Site),
			Launch: wire.ReadOptional(d.Reader, func() snapshot.Launch {
				return snapshot.Launch{CallSite: d.CallSite(), Count: d.Uint(), Kernel: d.String()}
			}),
		}
	})
	e.Failed = wire.ReadList(d.Reader, func() snapshot.FailedCall {
		return snapshot.FailedCall{
			CallSite: d.CallSite(), Count: d.Uint(), Status: calls.Status(d.Uint32()), Position: d.Uint(),
			Bad:      wire.ReadOptional(d.Reader, d.bad),
			Contexts: d.Contexts(),
		}
	})
	e.Fault = wire.ReadOptional(d.Reader, func() snapshot.Signal {
		return snapshot.Signal{Number: d.Uint(), Stack: uint32(d.Below(record.MaxID)), Stray: d.Bit()}
	})
	for range d.Len() {
		e.Doubt(d.CallSite(), d.bad())
	}
}

func (d Decoder) bad() snapshot.BadHandle {
	kind := func() calls.Kind { return calls.Kind(d.Below(uint64(calls.KindLimit))) }
	return snapshot.BadHandle{Value: d.Uint(), Position: uint8(d.Below(1 << 8)), Wanted: kind(), Is: kind()}
}

// EncodeContexts writes a list of objects with their contexts.
func EncodeContexts(w *wire.Writer, all []snapshot.InContext) {
	wire.WriteList(w, all, func(c snapshot.InContext) { w.Uints(uint64(c.Object), uint64(c.Context)) })
}

// Contexts reads what EncodeContexts wrote.
func (d Decoder) Contexts() []snapshot.InContext {
	return wire.ReadList(d.Reader, func() snapshot.InContext {
		return snapshot.InContext{Object: d.Site(), Context: d.Site()}
	})
}
