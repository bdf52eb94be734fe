package tracker

// A command buffer keeps its kernels alive, but not their arguments. So each run of it uses the objects that those were
// set to when the kernel was recorded.

import (
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

var (
	runCommands    = calls.Named("clEnqueueCommandBufferKHR")
	updateCommands = calls.Named("clUpdateMutableCommandsKHR")
)

// recordedArgument pins its object's record, as a binding does.
type recordedArgument struct {
	object ref
	snapshot.Argument
}

func (t *Table) applyRecordedLaunch(l record.RecordedLaunch) {
	_, commands := t.existing(l.Commands)
	_, kernel := t.existing(l.Kernel)
	if commands == nil || kernel == nil || commands.kind != calls.CommandBuffer || kernel.kind != calls.Kernel {
		return
	}
	for index, b := range t.arguments.all[kernel.arguments].bound {
		if b.object != 0 {
			t.addRecorded(commands, recordedArgument{b.object, t.kernelArgument(kernel, uint32(index), b.set)})
		}
	}
}

func (t *Table) addRecorded(commands *object, a recordedArgument) {
	t.arguments.of(commands) // gives it an index
	if t.arguments.recorded[commands.arguments] == nil {
		t.arguments.recorded[commands.arguments] = map[recordedArgument]bool{}
	}
	if set := t.arguments.recorded[commands.arguments]; !set[a] {
		set[a] = true
		t.pin(a.object)
	}
}

// useCommandBuffer is told of each call that is given one.
func (t *Table) useCommandBuffer(commands *object, callSite snapshot.CallSite) {
	switch callSite.Call() {
	case updateCommands:
		t.dropArguments(commands) // we do not read which of them it replaces
	case runCommands:
		for a := range t.arguments.recorded[commands.arguments] {
			if o := t.objects.at(a.object); o.is(gone) {
				t.judgeUse(o, o.kind.Family(), callSite, a.Argument)
			} else {
				t.noteUse(o, callSite)
			}
		}
	}
}

func (t *Table) dropRecorded(list uint32) {
	for a := range t.arguments.recorded[list] {
		t.unpin(a.object)
	}
	delete(t.arguments.recorded, list)
}
