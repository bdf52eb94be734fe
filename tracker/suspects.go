package tracker

import (
	"slices"

	"cltrace/internal/table/snapshot"
)

// suspects has the arguments that were set to the value of a dead handle, where the driver did not tell whether they
// take a handle or a number. Each becomes an error if the driver refuses a launch for its arguments, as NVIDIA's does,
// or if the process dies in the launch.
//
// The key is a kernel's index in Table.arguments. An error's At is the kernel's latest launch, or 0.
type suspects map[uint32][]snapshot.Misuse

func (l *argumentLists) addSuspect(kernel *object, misuse snapshot.Misuse) {
	if l.suspects == nil {
		l.suspects = suspects{}
	}
	l.of(kernel) // gives it an index
	l.suspects[kernel.arguments] = append(l.suspects[kernel.arguments], misuse)
}

// drop forgets an argument that is being set again.
func (s suspects) drop(list, index uint32) {
	s[list] = slices.DeleteFunc(s[list], func(misuse snapshot.Misuse) bool { return misuse.Argument.Index == index })
	if len(s[list]) == 0 {
		delete(s, list)
	}
}

func (s suspects) noteLaunch(list uint32, launch snapshot.CallSite) {
	for i := range s[list] {
		s[list][i].At = launch
	}
}

// confirmSuspects is told of a call that has refused its kernel's arguments, or in which the process has died.
func (t *Table) confirmSuspects(site uint64) bool {
	launch, valid := callSiteOf(site)
	for _, misuses := range t.arguments.suspects {
		for i, misuse := range misuses {
			if valid && misuse.At != 0 && misuse.At == launch {
				t.countError(misuse)
				misuses[i].At = 0
			}
		}
	}
	return valid
}
