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

// NVIDIA's driver gives a buffer's address to a new object before it has called the destructor callback.
func TestALateDestructorCallbackStillProvesTheEnd(t *testing.T) {
	const queue, address, source = 0x100, 0x200, 0x10000
	for _, c := range []struct {
		heir     string
		isCalled bool
		errors   int
	}{{"clCreateBuffer", true, 0}, {"clCreateUserEvent", true, 0}, {"clCreateUserEvent", false, 1}} {
		p := newProgram(t)
		setCallback := func() { p.write(record.TypeUse, site(at(3, "clSetMemObjectDestructorCallback")), address) }
		p.create(queue, at(1, "clCreateCommandQueue"), 0, 0)
		p.create(address, at(2, "clCreateBuffer"), 0, 64)
		setCallback()
		p.write(record.TypeEnqueued, queue, site(at(4, "clEnqueueWriteBuffer")), 0, 0, 0, 0,
			address, uint64(record.ItemObject), source, uint64(record.ItemSource)|64<<record.BytesShift)
		p.count(record.TypeRelease, address, at(5, "clReleaseMemObject"))
		p.create(address, at(6, c.heir), 0, 0)
		if c.heir == "clCreateBuffer" {
			setCallback()
		}
		p.reload()
		if c.isCalled {
			p.write(record.TypeLearned, address, source)
		}
		p.write(record.TypeFreed, source, 64, site(at(7, "free")))
		if errors := p.table.Snapshot(0).Errors; len(errors) != c.errors {
			t.Errorf("%+v: the errors are %+v", c, errors)
		}
	}
}
