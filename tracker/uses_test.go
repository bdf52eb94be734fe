package tracker_test

import (
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

const (
	aKernel = 0x10000
	aBuffer = 0x20000
	aBlock  = 0x30000
)

func newKernelProgram(t testing.TB) *program {
	p := newProgram(t)
	p.create(aKernel, at(1, "clCreateKernel"), 0, 0)
	return p
}

func (p *program) set(stack uint32, value uint64, sort record.Value) {
	p.write(record.TypeArgument, aKernel, site(at(stack, "clSetKernelArg")), uint64(sort)<<32, value)
}

func (p *program) launch() { p.write(record.TypeUse, site(at(5, "clEnqueueTask")), 0, aKernel) }

func (p *program) query(handle uint64) {
	p.write(record.TypeUse, site(at(6, "clGetMemObjectInfo")), handle)
}

func (p *program) fill(pointer, sure uint64) {
	p.write(record.TypeUsePointer, site(at(7, "clEnqueueSVMMemFill")), 2, pointer, sure)
}

func (p *program) allocate(pointer, size uint64) { p.create(pointer, at(1, "clSVMAlloc"), 0, size) }

func (p *program) free(pointer uint64) { p.count(record.TypeRelease, pointer, at(2, "clSVMFree")) }

func TestALaunchBlamesTheObjectThatWasSet(t *testing.T) {
	p := newKernelProgram(t)
	p.create(aBuffer, at(9, "clCreateBuffer"), 0, 64)
	p.set(4, aBuffer, record.ValueUnsure)
	p.count(record.TypeRelease, aBuffer, at(10, "clReleaseMemObject"))
	for handle := range uint64(2 * deadKept) {
		p.cycle(aBuffer + handle%2*handle*16)
	}
	p.create(aBuffer, made, 0, 64)
	p.reload()
	p.launch()
	p.expect(2, snapshot.UseAfterRelease)
	s := p.table.Snapshot(0)
	e := s.Errors[0]
	if s.Sites[e.Life.Site-1].Stack() != 9 || e.Life.Released.Stack() != 10 || e.Argument.Set.Stack() != 4 {
		t.Errorf("the error is %+v", e)
	}
}

// The driver has not told the kernel's parameters.
func TestADeadValueIsAHandleOnlyOnEvidence(t *testing.T) {
	p := newKernelProgram(t)
	p.cycle(aBuffer)
	p.set(1, aBuffer, record.ValueUnsure)
	p.launch()
	p.expect(1)

	p.set(1, aBuffer, record.ValueRefused)
	p.expect(1, snapshot.UseAfterRelease)

	// It has been a handle now, and a refusal does not count the error again.
	p.set(2, aBuffer, record.ValueUnsure)
	p.set(2, aBuffer, record.ValueRefused)
	p.launch()
	p.expect(1, snapshot.UseAfterRelease, snapshot.UseAfterRelease)
}

// NVIDIA's driver takes a dead handle as an argument, and refuses the launch.
func TestADeadValueIsAHandleIfTheLaunchFails(t *testing.T) {
	launch := site(at(5, "clEnqueueTask"))
	for name, fail := range map[string]func(*program){
		"refusal": func(p *program) { p.write(record.TypeBadArguments, launch) },
		"death":   func(p *program) { p.table.DiedIn(record.Activity{Site: launch}) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newKernelProgram(t)
			p.cycle(aBuffer)
			p.set(1, aBuffer, record.ValueUnsure)
			p.set(2, 0, record.ValueUnsure)
			p.launch()
			fail(p)
			p.expect(1)

			p.set(3, aBuffer, record.ValueUnsure)
			p.launch()
			p.reload()
			p.write(record.TypeBadArguments, site(at(6, "clEnqueueTask")))
			p.expect(1)
			fail(p)
			p.expect(1, snapshot.UseAfterRelease)
			if e := p.table.Snapshot(0).Errors[0]; e.At.Stack() != 5 || e.Argument.Set.Stack() != 3 {
				t.Errorf("the error is %+v", e)
			}
		})
	}
}

func TestAnArgumentIsUnsetByARefusalOrAnUnknownCall(t *testing.T) {
	for name, unset := range map[string]func(*program){
		"refusal": func(p *program) { p.set(1, 0, record.ValueRefused) },
		"unknown call": func(p *program) {
			p.write(record.TypeUnknownCall, 1, aKernel)
			p.write(record.TypeUnknownCall, 1<<64-1, 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newKernelProgram(t)
			p.create(aBuffer, made, 0, 64)
			p.set(1, aBuffer, record.ValueUnsure)
			unset(p)
			p.count(record.TypeRelease, aBuffer, released)
			p.launch()
			p.expect(1)
		})
	}
}

func TestPointersIntoBlocks(t *testing.T) {
	p := newProgram(t)
	p.allocate(aBlock, 0x100)
	p.allocate(aBlock+0x100, 0x1000)
	p.free(aBlock + 0x100)
	p.reload()
	p.fill(aBlock+0x100, 1) // the end of the living block
	p.fill(aBlock+0x1100, 1)
	p.fill(aBlock+0x800, 0)
	p.expect(1)

	p.fill(aBlock+0x800, 1)
	p.expect(1, snapshot.UseAfterRelease)

	p.allocate(aBlock+0x700, 0x200)
	p.reload()
	p.fill(aBlock+0x800, 1)
	p.expect(2, snapshot.UseAfterRelease)
}

func TestACallbackMayUseItsHandleWhileItRuns(t *testing.T) {
	p := newProgram(t)
	p.cycle(aBuffer)
	p.write(record.TypeLend, aBuffer, uint64(record.LoanCallbackBegins))
	p.reload()
	p.query(aBuffer)
	p.expect(0)
	p.write(record.TypeLend, aBuffer, uint64(record.LoanCallbackEnds))
	p.query(aBuffer)
	p.expect(0, snapshot.UseAfterRelease)
}

func TestAGlobalVariableMayLieWhereABlockDid(t *testing.T) {
	p := newProgram(t)
	p.allocate(aBlock, 0x100)
	p.free(aBlock)
	p.write(record.TypeUse, site(at(1, "clGetDeviceGlobalVariablePointerINTEL")), 0, 0)
	p.fill(aBlock+8, 1)
	p.expect(0)
}

func TestAKernelMadeInACallbackHoldsItsProgram(t *testing.T) {
	const built = 0x40000
	p := newProgram(t)
	p.create(built, at(1, "clCreateProgramWithSource"), 0, 0)
	p.count(record.TypeRelease, built, at(2, "clReleaseProgram"))
	p.write(record.TypeLend, built, uint64(record.LoanCallbackBegins))
	p.write(record.TypeUse, site(at(3, "clCreateKernel")), built)
	p.create(aKernel, at(3, "clCreateKernel"), built, 0)
	p.write(record.TypeLend, built, uint64(record.LoanCallbackEnds))
	p.write(record.TypeUse, site(at(4, "clGetProgramInfo")), built)
	p.expect(1)
}

func TestNothingIsAnErrorDuringAnUnknownCall(t *testing.T) {
	p := newProgram(t)
	p.write(record.TypeUnknownCall, 1, 0)
	p.cycle(aBuffer)
	p.reload()
	p.query(aBuffer)
	p.write(record.TypeUnknownCall, 1<<64-1, 0)
	p.reload()
	p.count(record.TypeRelease, aBuffer, released)
	p.expect(0)

	p.cycle(aBuffer)
	p.reload()
	p.query(aBuffer)
	p.expect(0, snapshot.UseAfterRelease)
}

func TestMemoryDoesNotFollowLaunches(t *testing.T) {
	p := newKernelProgram(t)
	measure := func() int {
		for range 20_000 {
			p.create(aBuffer, made, 0, 64)
			p.set(1, aBuffer, record.ValueUnsure)
			p.launch()
			p.count(record.TypeRelease, aBuffer, released)
		}
		return len(p.table.Handles())
	}
	if before, after := measure(), measure(); after != before || after > 4 {
		t.Errorf("the table went from %d records to %d", before, after)
	}
	p.expect(1)
}

func TestUsedBlocksAndKernelsTakeUnder200Bytes(t *testing.T) {
	const objects = 100_000
	for kind, work := range map[calls.Kind]func(p *program, handle uint64){
		calls.SVM: func(p *program, handle uint64) {
			p.allocate(handle, 64)
			p.fill(handle+8, 1)
		},
		calls.Kernel: func(p *program, handle uint64) {
			p.create(handle, at(1, "clCreateKernel"), 0, 0)
			p.describe(handle, record.KeyParameters, "mmn\x00in\x00out\x00\x00")
			for index := range uint64(2) {
				p.write(record.TypeArgument, handle, site(at(2, "clSetKernelArg")), index, 8)
			}
		},
	} {
		before, p := heap(), newProgram(t)
		p.create(8, made, 0, 64)
		for handle := range uint64(objects) {
			work(p, 64*(handle+1))
		}
		if each := (heap() - before) / objects; each > 200 {
			t.Errorf("%d bytes for each %v", each, kind)
		}
		p.expect(objects + 1)
	}
}

func TestACallbackMayUseTheQueueOfAForgottenEvent(t *testing.T) {
	const queue, event = 0x100, 0x200
	p := newProgram(t)
	p.create(queue, at(1, "clCreateCommandQueue"), 0, 0)
	p.write(record.TypeCommand, queue, site(at(2, "clEnqueueMarker")), event, 0, 0)
	p.count(record.TypeRelease, event, at(3, "clReleaseEvent"))
	for handle := range uint64(deadKept + 1) {
		p.cycle(aBuffer + handle*16)
	}
	p.count(record.TypeRelease, queue, at(4, "clReleaseCommandQueue"))
	p.write(record.TypeLend, event, uint64(record.LoanCallbackBegins))
	p.write(record.TypeUse, site(at(5, "clFlush")), queue)
	p.write(record.TypeLend, event, uint64(record.LoanCallbackEnds))
	p.expect(0)
	p.write(record.TypeUse, site(at(5, "clFlush")), queue)
	p.expect(0, snapshot.UseAfterRelease)
}

func TestACommandBufferUsesItsKernelsArguments(t *testing.T) {
	const commands = 0x100
	run := func(p *program) { p.write(record.TypeUse, site(at(5, "clEnqueueCommandBufferKHR")), commands) }
	p := newKernelProgram(t)
	p.create(commands, at(2, "clCreateCommandBufferKHR"), 0, 0)
	p.create(aBuffer, made, 0, 64)
	p.set(3, aBuffer, record.ValueUnsure)
	p.write(record.TypeRecordedLaunch, commands, aKernel)
	p.set(4, 0, record.ValueUnsure)
	run(p)
	p.count(record.TypeRelease, aBuffer, released)
	p.create(aBuffer, made, 0, 64)
	p.reload()
	p.expect(3)
	run(p)
	p.expect(3, snapshot.UseAfterRelease)

	p.write(record.TypeUse, site(at(6, "clUpdateMutableCommandsKHR")), commands)
	run(p)
	if e := p.table.Snapshot(0).Errors[0]; e.Count != 1 || e.Argument.Set.Stack() != 3 {
		t.Errorf("the error is %+v", e)
	}
}

// The first version has no record of a callback, in which such a retain is right.
func TestARetainThatSucceedsIsNoErrorInOldTraces(t *testing.T) {
	p := newProgram(t)
	p.table.TraceVersion = 1
	p.cycle(aBuffer)
	p.count(record.TypeRetain, aBuffer, at(3, "clRetainMemObject"))
	p.expect(1)
}
