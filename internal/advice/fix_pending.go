package advice

import (
	"fmt"
	"regexp"

	"cltrace/internal/trace/calls"
	"cltrace/report"
)

var canBlock = regexp.MustCompile(`^clEnqueue(Read|Write|Map)|Memcpy`)

// pending says which wait an error's command lacks, and what else would do.
func pending(s *subject) string {
	c := s.Command
	if c == nil {
		return ""
	}
	command, until := "this call", "before its function returns"
	switch s.Type {
	case report.FreedWhilePending:
		command, until = "the "+c.Call+" at "+where(c.Stack), "before this free"
		if hasPythonOwner(s.Stack) {
			until = "and keep a reference to the array until then"
		}
	case report.ChangedWhilePending:
		until = "before the source is changed"
	}

	text := "call clFinish on the queue of " + command
	if c.HasEvent {
		text += ", or wait for its event,"
	}
	text += " " + until
	switch {
	case s.Kind == calls.SVM.String():
		text += "; or free the block with clEnqueueSVMFree"
	case s.Kind == calls.USM.String():
		text += "; or free the block with clMemBlockingFreeINTEL"
	case s.Kind != report.KindHost:
		text += "; or " + copyInstead
	case canBlock.MatchString(c.Call):
		text += "; or make the call blocking"
	}
	if c.OutOfOrder {
		text += ". The queue is out of order, so a later command's end says nothing of this one"
	}
	if s.Type == report.FreedWhilePending && (c.OutOfOrder || c.Queue != nil) {
		text += ". Any earlier command that has the memory must be complete too"
	}
	return text
}

const copyInstead = "create the object with CL_MEM_COPY_HOST_PTR, which copies the memory at once"

func hostMemoryFreed(s *subject) string {
	if s.LastRelease == nil {
		return copyInstead
	}
	return fmt.Sprintf("keep the memory, which is freed at %s, until the object's last command is complete; or %s",
		where(s.LastRelease.Stack), copyInstead)
}
