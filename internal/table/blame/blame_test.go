package blame

import (
	"math/rand/v2"
	"slices"
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/trace/calls"
)

const kiB, miB = 1 << 10, 1 << 20

// step is a call in a program's loop. Each has a stack of its own.
type step struct {
	call          string
	inside, after int  // the bytes gained in the call, and before the next
	waits         bool // it takes long, and another thread makes its gain
}

// run measures three rounds of a loop, which begin and end anywhere in it.
func run(loop []step, seed uint64, pool timeline.Pool, onHeap bool) []snapshot.Measurement {
	random := rand.New(rand.NewPCG(seed, 5))
	var all []snapshot.Measurement
	now := snapshot.Measurement{Thread: 1, Faults: 1, Memory: timeline.Memory{1 << 40, 1 << 40}, Heap: 1 << 40}
	gain := func(bytes int) {
		now.Memory[pool] += uint64(bytes)
		if onHeap {
			now.Heap += uint64(bytes)
		}
		now.Micros += 50
	}
	next := 0
	for round := range uint64(3) {
		skipped, measured := 500*len(loop)+random.IntN(len(loop)), 4*len(loop)+random.IntN(50)
		for i := range skipped + measured {
			s := loop[next%len(loop)]
			now.CallSite, now.Round = snapshot.CallSiteOf(uint32(next%len(loop)), calls.Named(s.call)), round+1
			next++
			before := now
			gain(s.inside)
			if s.waits {
				now.Micros += 10000
			} else {
				now.Faults += uint64(max(0, s.inside/4096))
			}
			returned := now
			returned.Returned = true
			if i >= skipped {
				all = append(all, before, returned)
			}
			gain(s.after)
			now.Progress += 5
		}
	}
	return all
}

func TestFind(t *testing.T) {
	const create, release = "clCreateBuffer", "clReleaseMemObject"
	const launch, finish = "clEnqueueNDRangeKernel", "clFinish"
	type blamed struct{ step, bytes int }
	for _, c := range []struct {
		name  string
		loop  []step
		where Where
		calls []blamed
	}{
		{
			"a launch leaks", []step{{call: launch, inside: 4 * kiB}, {call: finish}}, InsideCalls,
			[]blamed{{0, 4 * kiB}},
		},
		{"a launch leaks beside larger temporaries", []step{
			{call: create, inside: 8 * miB}, {call: launch, inside: kiB, after: miB}, {call: finish, after: -miB},
			{call: release, inside: -8 * miB},
		}, InsideCalls, []blamed{{1, kiB}}},
		{"a launch leaks as much as a temporary takes", []step{
			{call: create, inside: miB}, {call: launch, inside: miB}, {call: release, inside: -miB},
		}, InsideCalls, []blamed{{1, miB}}},
		{"a launch leaks, and a wait frees the temporaries", []step{
			{call: create, inside: miB}, {call: launch, inside: kiB}, {call: release}, {call: finish, inside: -miB},
		}, InsideCalls, []blamed{{1, kiB}}},
		{"a release frees only a part of a build", []step{
			{call: "clCreateProgramWithSource"}, {call: "clBuildProgram", inside: 5 * miB},
			{call: "clReleaseProgram", inside: -4 * miB},
		}, InsideCalls, []blamed{{1, miB}}},
		{"two launches leak", []step{
			{call: create, inside: 10 * kiB}, {call: launch, inside: 4 * kiB}, {call: launch, inside: 6 * kiB},
			{call: release, inside: -10 * kiB},
		}, InsideCalls, []blamed{{2, 6 * kiB}, {1, 4 * kiB}}},
		{"the program leaks", []step{
			{call: create, inside: miB}, {call: launch, after: kiB}, {call: release, inside: -miB},
		}, BetweenCalls, nil},
		{"the program leaks, and a driver's thread frees as much", []step{
			{call: launch, inside: kiB, after: -kiB}, {call: finish, after: kiB},
		}, Unknown, nil},
		{"another thread leaks during a wait", []step{
			{call: launch}, {call: finish, inside: miB, waits: true},
		}, OtherThread, []blamed{{1, miB}}},
		{"nothing leaks", []step{{call: create, inside: miB}, {call: release, inside: -miB}}, Unknown, nil},
	} {
		for seed := range uint64(20) {
			answer := Find(run(c.loop, seed, timeline.Resident, seed%2 == 0), timeline.Resident)
			var got []blamed
			for _, call := range answer.Calls {
				got = append(got, blamed{int(call.Stack()), int(call.Bytes)})
			}
			if answer.Where != c.where || !slices.Equal(got, c.calls) {
				t.Errorf("%s, seed %d: got %v and %v, want %v and %v",
					c.name, seed, answer.Where, got, c.where, c.calls)
			}
		}
	}
}

func TestPoolsAreJudgedApart(t *testing.T) {
	measurements := run([]step{{call: "clCreateContext", inside: 500 * miB, waits: true}}, 1, timeline.Device, false)
	if answer := Find(measurements, timeline.Device); answer.Where != InsideCalls || answer.Calls[0].Bytes != 500*miB {
		t.Errorf("the device: got %+v", answer)
	}
	if answer := Find(measurements, timeline.Resident); answer.Where != Unknown {
		t.Errorf("resident memory: got %+v", answer)
	}
}

// A round that sees only the rising side of a large batch must not blame the batch.
func TestRoundUnlikeTheClimbIsIgnored(t *testing.T) {
	var measurements []snapshot.Measurement
	for round := range uint64(3) {
		m := snapshot.Measurement{CallSite: snapshot.CallSiteOf(1, calls.Named("clCreateBuffer")), Round: round + 1}
		m.Progress, m.Memory[timeline.Resident] = round*100000, round*50*miB
		for range 20 {
			returned := m
			returned.Returned = true
			returned.Memory[timeline.Resident] += miB
			measurements = append(measurements, m, returned)
			m.Memory, m.Progress = returned.Memory, m.Progress+7
		}
	}
	if answer := Find(measurements, timeline.Resident); answer.Where != Unknown {
		t.Errorf("got %+v", answer)
	}
}

func TestFirstTouch(t *testing.T) {
	for name, c := range map[string]struct {
		change func(m *snapshot.Measurement)
		want   Where
	}{
		"nothing is allocated": {func(m *snapshot.Measurement) { m.Writable = 1 << 41 }, FirstTouch},
		"mappings rise too": {
			func(m *snapshot.Measurement) { m.Writable = m.Memory[timeline.Resident] }, InsideCalls,
		},
		"another allocator": {func(m *snapshot.Measurement) { m.Writable, m.Heap = 1<<41, 0 }, Unknown},
	} {
		measurements := run([]step{{call: "clEnqueueReadBuffer", inside: miB}}, 1, timeline.Resident, false)
		for i := range measurements {
			c.change(&measurements[i])
		}
		if answer := Find(measurements, timeline.Resident); answer.Where != c.want {
			t.Errorf("%s: got %+v", name, answer)
		}
	}
}

func TestNoCallIsBlamedWithoutTheHeapsCount(t *testing.T) {
	measured := run([]step{{call: "clFlush", inside: 4 * kiB}, {call: "clFinish"}}, 1, timeline.Resident, false)
	for i := range measured {
		measured[i].Heap = 0
	}
	if answer := Find(measured, timeline.Resident); answer.Where != Unknown {
		t.Errorf("got %+v", answer)
	}
}
