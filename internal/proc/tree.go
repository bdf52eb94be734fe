package proc

import "slices"

func byParent(leftOut []Process) map[int][]Stat {
	children := map[int][]Stat{}
	for _, pid := range PIDs() {
		if s := Of(pid).Stat(); s.PID != 0 && !slices.Contains(leftOut, s.Process) {
			children[s.Parent] = append(children[s.Parent], s)
		}
	}
	return children
}

// HasChild reports whether a process has a child besides some. One that waits to be reaped counts.
func HasChild(parent int, besides []Process) bool { return len(byParent(besides)[parent]) > 0 }

// Descendants returns the living processes below one, without some and all that is below those.
func Descendants(ancestor int, leftOut []Process) []Process {
	children := byParent(leftOut)
	var living []Process
	for queue := children[ancestor]; len(queue) > 0; queue = append(queue[1:], children[queue[0].PID]...) {
		if queue[0].IsAlive {
			living = append(living, queue[0].Process)
		}
	}
	return living
}

// RunningCopies returns the forked processes that have not called exec, and began after a time in nanoseconds
// since 1970.
func RunningCopies(after uint64) []int {
	return slices.DeleteFunc(PIDs(), func(pid int) bool {
		s := Of(pid).Stat()
		return !s.IsCopy || s.Birth()+uint64(Tick) < after
	})
}
