package observe

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/wire"
)

// Encode writes the scopes into a checkpoint.
func (s *Scopes) Encode(w *wire.Writer, encodeMisuse func(*wire.Writer, snapshot.Misuse)) {
	w.String(s.ctest)
	s.tests.encode(w)
	s.phases.encode(w)
	w.Uint(uint64(len(s.threads)))
	for id, thread := range s.threads {
		w.Uints(uint64(id), thread.extra, uint64(len(thread.open)))
		for _, name := range thread.open {
			w.String(name)
		}
		thread.spans.encode(w)
		w.Uint(thread.since)
	}
	w.Uint(uint64(len(s.ran)))
	for _, scope := range s.ran {
		w.String(scope.Test)
		w.String(scope.Own)
	}
	w.Uint(uint64(len(s.errors)))
	for misuse, marks := range s.errors {
		encodeMisuse(w, misuse)
		w.Uint(uint64(len(marks)))
		for _, mark := range marks {
			w.String(mark.test)
			w.Uint(mark.total)
		}
	}
}

func (s spans) encode(w *wire.Writer) {
	w.Uint(uint64(len(s)))
	for _, span := range s {
		w.Uints(span.from, span.to)
		w.String(span.name)
	}
}

// Decode reads what Encode wrote.
func (s *Scopes) Decode(d Decoder) {
	s.ctest, s.tests = d.String(), d.readSpans()
	if d.Version > 2 {
		s.phases.decode(d)
	}
	for range d.Len() {
		thread := s.thread(int(d.Uint32()))
		thread.extra = d.Uint()
		for range d.Below(maxScopeDepth + 1) {
			thread.open = append(thread.open, d.String())
		}
		thread.spans = d.readSpans()
		if d.Version > 2 {
			thread.since = d.Uint()
		}
	}
	s.findTestStart()
	for range d.Len() {
		s.noteRun(snapshot.Scope{Test: d.String(), Own: d.String()})
	}
	for range d.Len() {
		misuse := d.Misuse()
		for range d.Len() {
			s.addErrorMark(misuse, errorMark{test: d.String(), total: d.Uint()})
		}
	}
}

func (d Decoder) readSpans() (all spans) {
	for range d.Len() {
		all = append(all, span{from: d.Uint(), to: d.Uint(), name: d.String()})
	}
	return all
}
