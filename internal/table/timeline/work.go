package timeline

import (
	"cmp"
	"math"
	"slices"
)

// The growth rule counts time in objects created, and that clock stands still while a program
// only computes. So a rise is checked against a second clock, the work given to the device:
// kernel launches, or commands of any sort in a process that launches nothing.

const (
	fewLaunches = 4 // say nothing about the pace of a run
	pauseShare  = 1.0 / 4
)

// mark is a position in the run by both clocks.
type mark struct{ created, work float64 }

func (p *profile) mark(m moment) mark {
	if p.now.launches > 0 {
		return mark{float64(m.created), float64(m.launches)}
	}
	return mark{float64(m.created), float64(m.commands)}
}

func (m mark) since(earlier mark) mark {
	return mark{m.created - earlier.created, m.work - earlier.work}
}

// marks returns the recorded moments of the rise in order, and then the end of the run.
func (r *rise) marks() []mark {
	var marks []mark
	for _, site := range r.sites {
		for _, s := range site.spans {
			if r.start() <= s.created && s.created < r.end() {
				marks = append(marks, r.mark(s.moment))
			}
		}
	}
	slices.SortFunc(marks, func(a, b mark) int {
		return cmp.Or(cmp.Compare(a.created, b.created), cmp.Compare(a.work, b.work))
	})
	return append(marks, r.mark(r.now))
}

// keepsUpWithWork says that the count goes on rising for as long as the program goes on working.
func (r *rise) keepsUpWithWork() bool {
	marks := r.marks()
	return !pauses(marks) && !slowsDown(marks, r.gain())
}

// pauses says that much of the work was done between two marks, as it is after start-up.
func pauses(marks []mark) bool {
	whole := marks[len(marks)-1].since(marks[0])
	for i := 1; i < len(marks); i++ {
		gap := marks[i].since(marks[i-1])
		expected := min(gap.created/whole.created, pauseShare)
		if gap.work > (expected+pauseShare)*whole.work+fewLaunches {
			return true
		}
	}
	return false
}

// slowsDown says that each object of the second half takes more work than one of the first,
// as in a cache that misses ever less often. A small gain is allowed more, for chance.
func slowsDown(marks []mark, gain float64) bool {
	first, last := marks[0], marks[len(marks)-1]
	middle := marks[slices.IndexFunc(marks, func(m mark) bool { return 2*m.created >= first.created+last.created })]
	early, late := middle.since(first), last.since(middle)
	if early.created == 0 {
		return false
	}
	expected := early.work * late.created / early.created
	return late.work > expected/slowest*math.Exp(2/math.Sqrt(gain))+fewLaunches
}

// isAmidWork says that the program launched kernels or released objects in both halves of the rise. One that is only
// loading its data does neither.
func (r *rise) isAmidWork() bool {
	const fewest = 2
	middle := r.start() + (r.end()-r.start())/2
	for _, half := range [][2]uint64{{r.start(), middle}, {middle, r.end() + 1}} {
		if first, last := r.within(half[0], half[1]); last.launches+last.releases < first.launches+first.releases+fewest {
			return false
		}
	}
	return true
}
