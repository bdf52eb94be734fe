package conclude

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cltrace/internal/analyze"
	"cltrace/internal/symbols"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
	"cltrace/report"
	"cltrace/report/text"
)

// sketch is a process's table, with stacks written as "main:3 helper:10", outermost first.
// Its frames are Java's, which need no binary to be symbolized.
type sketch struct{ snapshot.Process }

func newSketch() *sketch {
	return &sketch{snapshot.Process{Exited: true, Table: snapshot.Table{Scripts: map[uint32]snapshot.Script{}}}}
}

func (s *sketch) callSite(call, stack string) snapshot.CallSite {
	var frames []uint64
	for _, word := range slices.Backward(strings.Fields(stack)) {
		colon := strings.LastIndex(word, ":")
		line, _ := strconv.ParseUint(word[colon+1:], 10, 32)
		id := uint32(len(s.Scripts))
		s.Scripts[id] = snapshot.Script{Function: word[:colon], File: "app", Line: line}
		frames = append(frames, record.ScriptModule<<48|uint64(id))
	}
	id := uint32(s.Stacks.Len())
	s.Stacks.Set(id, snapshot.Stack{Frames: frames})
	return snapshot.CallSiteOf(id, calls.Named(call))
}

func (s *sketch) site(stack string) uint32 {
	s.Sites = append(s.Sites, snapshot.Site{CallSite: s.callSite("clCreateBuffer", stack), Kind: calls.Buffer})
	return uint32(len(s.Sites) - 1)
}

func (s *sketch) leak(stack string, count, bytes uint64) *snapshot.Leak {
	s.Leaks = append(s.Leaks, snapshot.Leak{Site: s.site(stack), Count: count, Bytes: bytes, References: count})
	return &s.Leaks[len(s.Leaks)-1]
}

func buildSketches(sketches ...*sketch) *report.Report {
	resolver := symbols.New(nil)
	defer resolver.Close()
	var processes []*snapshot.Process
	for _, s := range sketches {
		processes = append(processes, &s.Process)
	}
	return new(Steps).Run(analyze.Snapshots(processes, resolver))
}

func sketchOf(stack report.Stack) string {
	var words []string
	for _, f := range slices.Backward(stack) {
		words = append(words, fmt.Sprintf("%s:%d", f.Function, f.Line))
	}
	return strings.Join(words, " ")
}

func TestPairing(t *testing.T) {
	for _, c := range []struct {
		name, created          string
		history                []string // "+N STACK" for retains and "-N STACK" for releases
		unbalanced, candidates string
		lead                   int
	}{
		{"the closest retain is paired", "main:1", []string{
			"+1 main:2 keep:10", "+1 main:3 borrow:20", "-1 main:3 borrow:21", "-1 main:4",
		}, "1 main:2 keep:10", "", 10},
		{"the creation is what leaks", "main:1", []string{"+1 main:2 borrow:20", "-1 main:2 borrow:21"}, "", "", 1},
		{
			"a tie goes to the creation, as a guess", "main:1", []string{"+1 main:2", "-1 main:3"},
			"1 main:2", "1 main:1", 2,
		},
		{
			"a tie of retains goes to the oldest", "main:1",
			[]string{"+1 main:2 a:10", "+1 main:3 b:20", "-2 main:4 c:30"}, "1 main:3 b:20", "1 main:2 a:10", 20,
		},
		{"a retain in a loop", "main:1", []string{
			"+1000000000 main:2 step:10", "-999999997 main:2 step:11", "-1 main:3",
		}, "3 main:2 step:10", "", 10},
		{"a release is not for a later retain", "main:1", []string{
			"+1 main:2 a:10", "-1 main:3 b:20", "+1 main:4 b:21", "-1 main:5",
		}, "1 main:4 b:21", "1 main:2 a:10", 21},
		{"a wrapper's leaked copy", "main:1 Mem::Mem:50", []string{
			"+1 main:2 keep:10 ns::Mem<T>::Mem:51", "+1 main:3 use:20 ns::Mem<T>::Mem:51",
			"-1 main:3 use:21 Mem::~Mem:52", "-1 main:4 Mem::~Mem:52",
		}, "1 main:2 keep:10 ns::Mem<T>::Mem:51", "", 10},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSketch()
			leak := s.leak(c.created, 1, 8)
			for i, step := range c.history {
				count, stack, _ := strings.Cut(step[1:], " ")
				n, _ := strconv.ParseUint(count, 10, 64)
				call := map[byte]string{'+': "clRetainMemObject", '-': "clReleaseMemObject"}[step[0]]
				leak.History = append(leak.History,
					snapshot.Step{CallSite: s.callSite(call, stack), Count: n, Reach: uint32(i + 1)})
			}
			list := func(references []report.Reference) (text string) {
				for _, r := range references {
					text += fmt.Sprint(r.Count, " ", sketchOf(r.Stack))
				}
				return text
			}
			got := buildSketches(s).Leaks[0]
			if list(got.Unbalanced) != c.unbalanced || list(got.Candidates) != c.candidates ||
				got.Blame.Place().Line != c.lead {
				t.Errorf("unbalanced %q, candidates %q, lead %d",
					list(got.Unbalanced), list(got.Candidates), got.Blame.Place().Line)
			}
		})
	}
}

func TestHeldBytesCountOnceAndRankWhatWouldBeFreed(t *testing.T) {
	s := newSketch()
	s.leak("sharerA:1", 1, 0)
	s.leak("sharerB:2", 2, 0)
	s.leak("holder:3", 1, 0)
	s.leak("plain:4", 1, 100)
	s.leak("host:5", 1, 500).Storage = snapshot.Host
	s.leak("many:6", 99, 0)
	s.Held = []snapshot.Held{
		{Site: s.site("shared:7"), Count: 1, Bytes: 800, Holders: []uint32{0, 1}},
		{Site: s.site("own:8"), Count: 1, Bytes: 200, Holders: []uint32{2}},
	}
	r := buildSketches(s)
	var got []string
	for _, leak := range r.Leaks {
		got = append(got, fmt.Sprint(leak.Stack[0].Function, " ", leak.Frees))
	}
	want := []string{"holder 200", "plain 100", "sharerB 0", "sharerA 0", "host 0", "many 0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	textHas(t, r, "keeping 1.1 KiB and 500 B host-backed alive\n")
}

func TestSitesMergeOverProcessesUnlessSightWasLost(t *testing.T) {
	sketches := []*sketch{newSketch(), newSketch(), newSketch()}
	for _, s := range sketches {
		s.leak("main:1", 2, 10)
	}
	sketches[2].Incomplete = "the disk was full"
	r := buildSketches(sketches...)
	if len(r.Leaks) != 1 || r.Leaks[0].Amount != (report.Amount{Count: 4, Bytes: 20}) || len(r.Leaks[0].Shares) != 2 ||
		len(r.Unconfirmed) != 1 || len(r.Doubts) != 1 {
		t.Errorf("leaks %+v\nunconfirmed %+v\ndoubts %q", r.Leaks, r.Unconfirmed, r.Doubts)
	}
}

func TestFingerprints(t *testing.T) {
	of := func(stacks ...string) (prints []string) {
		s := newSketch()
		for i, stack := range stacks {
			s.leak(stack, uint64(len(stacks)-i), 0)
		}
		for _, leak := range buildSketches(s).Leaks {
			prints = append(prints, leak.Fingerprint)
		}
		return prints
	}
	// Stored baselines hold such values: the first 8 bytes of the SHA-256 of "leak", kind, call and functions.
	const stored = "2264cc067622d43e"
	for _, stack := range []string{"main:1 load:2", "main:31 load:42", "main:1 load:5 load:5 load:2"} {
		if got := of(stack)[0]; got != stored {
			t.Errorf("%s has %s, want %s", stack, got, stored)
		}
	}
	got := of("main:1 load:9", "main:1 load:2", "main:1 save:2")
	if got[0] != stored+"-2" || got[1] != stored || strings.HasPrefix(got[2], stored) {
		t.Errorf("got %q", got)
	}
}

func TestOneScriptLineIsOneSiteWhateverTheInterpreterDoes(t *testing.T) {
	s := newSketch()
	s.Modules = map[uint32]snapshot.Module{1: {Path: "/no/such/python3"}}
	for address := range uint64(2) {
		id := s.Sites[s.leak("main:1", 1, 0).Site].Stack()
		s.Stacks.Set(id, snapshot.Stack{Frames: append([]uint64{1<<48 | address}, s.Stacks.Get(id, nil).Frames...)})
	}
	if r := buildSketches(s); len(r.Leaks) != 1 || r.Leaks[0].Count != 2 {
		t.Errorf("got %+v", r.Leaks)
	}
}

func TestTitlesOfOneHelperNameTheirCallers(t *testing.T) {
	s := newSketch()
	s.leak("main:1 helper:9", 1, 0)
	s.leak("main:2 helper:9", 1, 0)
	r := buildSketches(s)
	(&Steps{Listing: report.Listing{ByStack: true}}).Relist(r)
	textHas(t, r, "app:9: error: leak: 1 buffer, from app:1\n", "app:9: error: leak: 1 buffer, from app:2\n")
}

func TestTextAnnouncesWhatItLeavesOut(t *testing.T) {
	s := newSketch()
	for i := range 107 {
		s.leak(fmt.Sprintf("main:1 a:2 b:3 c:4 d:%d", 10+i), 2, 0)
	}
	r := buildSketches(s)
	r.Listing.Frames = 2
	textHas(t, r, "… and 7 more;", "… 3 more frames")
}

func textHas(t *testing.T, r *report.Report, parts ...string) {
	t.Helper()
	var written strings.Builder
	if err := text.Write(&written, r, text.Style{}); err != nil {
		t.Fatal(err)
	}
	for _, want := range parts {
		if !strings.Contains(written.String(), want) {
			t.Errorf("%q is missing", want)
		}
	}
}
