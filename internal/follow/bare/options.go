package bare

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"sync"

	"cltrace/internal/options"
	"cltrace/internal/output"
	"cltrace/internal/proc"
)

// runOptions are for what concerns the run and no one process, and must not be changed. The report tells of a bad one.
var runOptions = sync.OnceValue(func() *options.Options {
	o, _ := readOptions(0)
	return o
})

func isGate() bool { return runOptions().ExitCode != nil }

// readOptions reads the traced process's variables. Names such as /dev/fd/3 and /dev/tty mean that process's
// files and not the follower's, so they are reached through its pid. With a pid of 0 they are left out.
func readOptions(pid int) (*options.Options, error) {
	o := options.New()
	err := o.ReadEnvironment(os.Environ(), options.Run, func(string) bool { return false })
	for format, name := range o.Outputs {
		if fd, is := output.Descriptor(name); !is || fd != 1 && fd != 2 {
			o.Outputs[format] = reach(name, pid)
		}
	}
	maps.DeleteFunc(o.Outputs, func(_, name string) bool { return name == "" })
	for i, name := range o.Suppressions {
		o.Suppressions[i] = reach(name, pid)
	}
	o.Suppressions = slices.DeleteFunc(o.Suppressions, func(name string) bool { return name == "" })
	o.Baseline = reach(o.Baseline, pid)
	return o, err
}

// reach returns the name under which the follower can open a file of the process, or "".
func reach(name string, pid int) string {
	fd, isDescriptor := output.Descriptor(name)
	switch {
	case isDescriptor && pid == 0:
		return ""
	case isDescriptor:
		return proc.Of(pid).Descriptor(fd)
	case name == "/dev/tty":
		return cmp.Or(proc.Of(pid).Terminal(), name)
	}
	return name
}
