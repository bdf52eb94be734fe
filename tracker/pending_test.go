package tracker_test

import (
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
)

// PoCL 3.1 has no USM, and the commands of traces before version 3 can't be made any more. test/cases has the rest.
func TestBlockFreedUnderALaunch(t *testing.T) {
	const queue, kernel, block = 0x100, 0x200, 0x10000
	launch := site(at(4, "clEnqueueNDRangeKernel"))
	for name, c := range map[string]struct {
		free     string
		isOld    bool
		isWaited bool
		errors   int
	}{
		"pending":      {free: "clMemFreeINTEL", errors: 1},
		"waited for":   {free: "clMemFreeINTEL", isWaited: true},
		"blocking":     {free: "clMemBlockingFreeINTEL"},
		"an old trace": {free: "clMemFreeINTEL", isOld: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProgram(t)
			p.create(queue, at(1, "clCreateCommandQueue"), 0, 0)
			p.create(kernel, at(1, "clCreateKernel"), 0, 0)
			p.create(block, at(2, "clDeviceMemAllocINTEL"), 0, 64)
			p.write(record.TypeArgument, kernel, site(at(3, "clSetKernelArgMemPointerINTEL")),
				uint64(record.ValueSure)<<record.TagShift, block+8)
			if c.isOld {
				p.write(record.TypeCommand, queue, launch, 0, kernel, 0)
			} else {
				p.write(record.TypeEnqueued, queue, launch, 0, kernel, 0, 0)
			}
			p.reload()
			if c.isWaited {
				p.write(record.TypeSync, queue)
			}
			p.count(record.TypeRelease, block, at(5, c.free))
			p.reload()

			errors := p.table.Snapshot(0).Errors
			if len(errors) != c.errors {
				t.Fatalf("the errors are %+v", errors)
			}
			for _, e := range errors {
				if e.Fault != snapshot.FreedWhilePending || site(e.Command.CallSite) != launch || e.At != at(5, c.free) {
					t.Errorf("the error is %+v", e)
				}
			}
		})
	}
}
