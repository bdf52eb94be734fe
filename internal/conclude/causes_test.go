package conclude

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/calls"
	"cltrace/report"
	"cltrace/report/reporttest"
)

// causesOf words each cause as its count and its place's function.
func causesOf(r *report.Report) string {
	var words []string
	for _, c := range r.Causes {
		words = append(words, fmt.Sprint(c.Count, " ", c.Place().Function))
	}
	return strings.Join(words, ", ")
}

// leakOf adds a leak of another kind than a buffer.
func (s *sketch) leakOf(kind calls.Kind, call, stack string, count uint64) *snapshot.Leak {
	leak := s.leak(stack, count, 0)
	s.Sites[leak.Site] = snapshot.Site{CallSite: s.callSite(call, stack), Kind: kind, Made: count}
	return leak
}

func TestCauses(t *testing.T) {
	for name, c := range map[string]struct {
		leaking, tidy []string
		want          string
	}{
		"one line by many paths": {[]string{"main:1 a:2 make:9", "main:2 b:3 make:9"}, nil, "2 make"},
		"a factory with a tidy user": {
			[]string{"main:1 bad:2 make:9", "main:2 bad:2 make:9"}, []string{"main:3 good:4 make:9"}, "2 bad",
		},
		"two careless users": {
			[]string{"main:1 a:2 make:9", "main:2 b:3 make:9"}, []string{"main:3 good:4 make:9"}, "1 a, 1 b",
		},
		"a tidy site elsewhere":      {[]string{"main:1 a:2 make:9"}, []string{"main:1 a:2 other:8"}, "1 make"},
		"only main tells them apart": {[]string{"main:1 a:2 make:9"}, []string{"main:2 a:2 make:9"}, "1 main"},
		"a library is never a place": {
			[]string{"main:1 a:2 org.jocl.x:5 make:9"}, []string{"main:1 b:3 org.jocl.x:6 make:9"}, "1 a",
		},
		"nor is a runner's bootstrap": {
			[]string{"main:1 org.junit.run:2 test:3"}, []string{"main:2 org.junit.run:2 test:3"}, "1 test",
		},
	} {
		s := newSketch()
		for _, stack := range c.leaking {
			s.leak(stack, 1, 8)
		}
		for _, stack := range c.tidy {
			s.site(stack)
		}
		if got := causesOf(buildSketches(s)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// The path that tells a leak from every tidy site, worked out the slow way on random stacks.
func TestPathsFollowTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		s, isLeaking := newSketch(), map[string]bool{}
		for range 12 {
			stack := "main:1"
			for range 4 {
				stack += fmt.Sprintf(" f:%d", 2+random.IntN(2))
			}
			if _, known := isLeaking[stack]; known {
				continue
			}
			isLeaking[stack] = random.IntN(3) > 0
			if isLeaking[stack] {
				s.leak(stack, 1, 8)
			} else {
				s.site(stack)
			}
		}
		want, got := map[string]uint64{}, map[string]uint64{}
		for stack, leaks := range isLeaking {
			frames := strings.Fields(stack)
			for length := 1; leaks; length++ {
				run, isShared := strings.Join(frames[len(frames)-length:], " "), false
				for other, otherLeaks := range isLeaking {
					isShared = isShared || !otherLeaks && strings.HasSuffix(other, run)
				}
				if !isShared {
					want[run]++
					break
				}
			}
		}
		for _, leak := range buildSketches(s).Leaks {
			got[sketchOf(leak.Blame.Path())] += leak.Count
		}
		reporttest.Expect(t, "counts by run", got, want)
	}
}

func TestTrampolines(t *testing.T) {
	for name, c := range map[string]struct{ buffer, sampler, want string }{
		"the caller chooses the function": {"main:1 load:2 call:9", "main:3 call:9", "1 load"},
		"through two layers":              {"main:1 load:2 new:8 call:9", "main:3 new:8 call:9", "1 load"},
		"one line makes both calls":       {"main:1 both:9", "main:1 both:9", "1 both"},
	} {
		s := newSketch()
		s.leak(c.buffer, 1, 8)
		s.Sites = append(s.Sites, snapshot.Site{CallSite: s.callSite("clCreateSampler", c.sampler), Kind: calls.Sampler})
		if got := causesOf(buildSketches(s)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOneRetainIsOneCauseWhereverTheObjectsWereMade(t *testing.T) {
	s := newSketch()
	for _, made := range []string{"main:1 a:2", "main:1 b:3"} {
		s.leak(made, 1, 8).History = []snapshot.Step{
			{CallSite: s.callSite("clRetainMemObject", "main:4 use:5 borrow:6 hold:9"), Count: 1, Reach: 1},
			{CallSite: s.callSite("clReleaseMemObject", "main:4 use:5 borrow:7"), Count: 1, Reach: 2},
			{CallSite: s.callSite("clRetainMemObject", "main:5 keep:8 hold:9"), Count: 1, Reach: 3},
			{CallSite: s.callSite("clReleaseMemObject", "main:6"), Count: 1, Reach: 4},
		}
	}
	reporttest.Expect(t, "causes", causesOf(buildSketches(s)), "2 keep")
}

func TestOrderAndFolding(t *testing.T) {
	s := newSketch()
	s.leak("main:1 kept:10", 9, 1<<30)
	s.leak("main:1 tiny:11", 1, 64)
	s.leakOf(calls.Context, "clCreateContext", "main:1 context:12", 1)
	s.leak("main:1 several:13", 3, 3000)
	s.leak("main:1 lost:14", 1, 8)
	s.leakOf(calls.Event, "clEnqueueMarker", "main:1 events:15", 2)
	s.Errors = []snapshot.Error{{Count: 1, Misuse: snapshot.Misuse{
		At: s.callSite("clReleaseMemObject", "main:1 twice:16"), Life: snapshot.Life{Site: s.site("main:2") + 1},
	}}}
	r := buildSketches(s)
	for i := range r.Leaks {
		switch leak := r.Leaks[i]; leak.Stack[0].Function {
		case "kept":
			leak.Lost, leak.Holder = new(uint64(0)), "pool"
		case "lost":
			leak.Lost = new(uint64(1))
		}
	}
	new(Steps).Relist(r)
	reporttest.Expect(t, "order", causesOf(r), "1 twice, 2 events, 1 lost, 3 several, 1 context, 1 tiny, 9 kept")
	textHas(t, r, "  app:15  2 events", "\napp:14: error: leak: 1 buffer (8 B) [lost]\n   created by",
		"\napp:12: error: leak: 1 context, from app:1\n   fix: ",
		"\napp:11: error: leak: 1 buffer (64 B), from app:1\n   fix: ",
		"at exit:\napp:10: error: leak: 9 buffers (1.0 GiB), from app:1 [kept by pool]\n")
}

func TestEveryFormatListsACauseOnce(t *testing.T) {
	s := newSketch()
	s.leak("main:1 a:2 make:9", 3, 300).Name = "weights"
	s.leak("main:2 b:3 make:9", 2, 200).Name = "biases"
	r := buildSketches(s)
	everyFormatHas(t, r, "5 buffers named", "biases", "reached along 2 stacks", "3 from app:2, 2 from app:3")
	count := func(format, part string) int {
		return bytes.Count(reporttest.Written(t, writers[format], r), []byte(part))
	}
	reporttest.Expect(t, "SARIF results", count("sarif", `"ruleId"`), 1)
	reporttest.Expect(t, "JUnit cases, with the run's own", count("junit", "<testcase"), 2)
	reporttest.Expect(t, "the findings are left as they were", []uint64{r.Leaks[0].Count, r.Leaks[1].Count},
		[]uint64{3, 2})
}

func TestAShortenedStackKeepsTheUsersFrames(t *testing.T) {
	s, stack := newSketch(), "main:100"
	for i := range 20 {
		stack += fmt.Sprintf(" own%d:%d org.jocl.f%d:1", i, 101+i, i)
	}
	s.leak(stack, 1, 8)
	r := buildSketches(s)
	for line := 100; line <= 120; line++ {
		textHas(t, r, fmt.Sprint("app:", line))
	}
	r.Listing.Frames = 2
	textHas(t, r, "own19  app:120\n     … 38 more frames; --frames all shows them\n     main   app:100\n")
	r.Listing.Frames = report.AllFrames
	textHas(t, r, "org.jocl.f0 ", "org.jocl.f19 ")
}

func TestOneMissingReleaseUnderRecursionIsOneCause(t *testing.T) {
	s := newSketch()
	s.site("main:1 walk:3")
	s.leak("main:1 walk:5 walk:3", 2, 0)
	s.site("main:1 walk:5 walk:5 walk:3")
	s.leak("main:1 walk:5 walk:5 walk:5 walk:3", 8, 0)
	s.site("main:1 walk:5 walk:5 walk:5 walk:5 walk:3")
	r, err := report.ReadJSON(bytes.NewReader(reporttest.Written(t, report.WriteJSON, buildSketches(s))))
	if err != nil {
		t.Fatal(err)
	}
	reporttest.Expect(t, "causes in JSON", causesOf(r), "10 walk")
}

func TestTheStackThatIsShownIsOneThatFails(t *testing.T) {
	old := reporttest.Leaking(reporttest.Leak("a", 9, 900, "make", "load"))
	r := reporttest.Leaking(reporttest.Leak("a", 9, 900, "make", "load"), reporttest.Leak("b", 1, 1, "make", "draw"))
	given{baseline: old}.judge(t, r)
	reporttest.Expect(t, "with a baseline", sketchOf(r.Causes[0].Stack), "draw:20 make:10")

	r.Leaks[0].Lost, r.Leaks[1].Lost = new(uint64(0)), new(uint64(1))
	r.Leaks[0].Baseline, r.Leaks[1].Baseline = "", ""
	given{}.judge(t, r)
	reporttest.Expect(t, "after a scan", sketchOf(r.Causes[0].Stack), "draw:20 make:10")

	r.Leaks[1].Lost = new(uint64(0))
	given{}.judge(t, r)
	reporttest.Expect(t, "or else the largest", sketchOf(r.Causes[0].Stack), "load:20 make:10")
}

func TestWhatTheStacksOfOneCauseHoldCountsOnce(t *testing.T) {
	s := newSketch()
	s.leak("main:1 a:2 make:9", 1, 0)
	s.leak("main:2 b:3 make:9", 1, 0)
	s.Held = []snapshot.Held{{Site: s.site("parent:7"), Count: 1, Bytes: 800, Holders: []uint32{0, 1}}}
	hold := buildSketches(s).Causes[0].Holds[0]
	reporttest.Expect(t, "amount", hold.Amount, report.Amount{Count: 1, Bytes: 800})
	reporttest.Expect(t, "shared with another cause", hold.Shared, false)
}

func TestStacksShareTheirFrames(t *testing.T) {
	s := newSketch()
	s.leak("main:1 make:9", 1, 0)
	s.leak("main:2 make:9", 1, 0)
	r := buildSketches(s)
	reporttest.Expect(t, "the same frame", r.Leaks[0].Stack[0] == r.Leaks[1].Stack[0], true)
}

func TestProcessesWithAboutAsMuchAreAlike(t *testing.T) {
	var fleet []*sketch
	for pid, count := range []uint64{4, 6, 300, 5, 5} {
		fleet = append(fleet, newSketch())
		fleet[pid].PID, fleet[pid].Command = pid, []string{"./worker"}
		fleet[pid].leak("main:1", count, 0)
	}
	fleet[4].Command = []string{"./other"}
	textHas(t, buildSketches(fleet...), "   300 in ./worker (pid 2)\n"+
		"   4 to 6 in each of 3 processes like ./worker (pid 1)\n   5 in ./other (pid 4)\n")
}

func TestAShortageNamesThePlacesOfTheCauses(t *testing.T) {
	s := newSketch()
	s.site("main:1 helper:9")
	leak := s.leak("main:2 helper:9", 1, 8)
	live := timeline.Level{Count: 1, Bytes: 8}
	s.Shortages = []snapshot.Shortage{{
		CallSite: s.callSite("clCreateBuffer", "main:3"), Count: 1,
		State: timeline.State{Live: live, Largest: []timeline.SiteLevel{{Site: leak.Site, Level: live}}},
	}}
	textHas(t, buildSketches(s), "app:2: error: leak", "1 buffer (8 B) made at app:2\n")
}
