package report

import "fmt"

// Error is what is known of a misuse.
type Error struct {
	Type string `json:"type"` // the name of a row of ErrorTypes
	// Created counts all that its site made in the process. For KindHost it is the enqueue that was given the memory.
	Created     Reference  `json:"created"`
	LastRelease *Reference `json:"released,omitempty"` // before the error; for a use after free, the free
	Earlier     *Life      `json:"earlier,omitempty"`
	Argument    *Argument  `json:"argument,omitempty"` // of a use after release
	Command     *Command   `json:"command,omitempty"`  // that was pending
	// Repeated says that the call of a use after release had also used the object before the release.
	Repeated bool `json:"repeated,omitempty"`
}

// Command is one that the program could not know to be complete, when its memory died or changed.
type Command struct {
	Use
	Queue      *Use `json:"queue,omitempty"` // where that was made, if the process made several
	HasEvent   bool `json:"has_event"`
	OutOfOrder bool `json:"out_of_order,omitempty"` // its queue is
	Again      *Use `json:"again,omitempty"`        // the later write that found the source changed
}

// EarlierCalls lists the calls that led to an error, other than the offending one.
func (e *Error) EarlierCalls() (calls []TitledStack) {
	add := func(title, call string, stack Stack) {
		calls = append(calls, TitledStack{Title: title + " " + call, Frames: stack})
	}
	switch c := e.Command; {
	case e.Type == FreedWhilePending && c != nil:
		add("with no wait for", c.Call, c.Stack)
	case c != nil && c.Again != nil:
		add("other bytes were then found there by", c.Again.Call, c.Again.Stack)
	case e.Type == UseAfterFree && e.LastRelease != nil:
		add("after its memory was given to", e.LastRelease.Call, e.LastRelease.Stack)
	case e.LastRelease != nil:
		add("after the last release, by", e.LastRelease.Call, e.LastRelease.Stack)
	}
	if e.Command == nil || e.Command.Call != e.Created.Call {
		add("created by", e.Created.Call, e.Created.Stack)
	}
	if e.Command != nil && e.Command.Queue != nil {
		add("the queue to wait for is that of", e.Command.Queue.Call, e.Command.Queue.Stack)
	}
	return calls
}

// Argument is how a call came by a released handle: as one of its own parameters, or as a kernel's argument.
type Argument struct {
	Parameter int  `json:"parameter,omitempty"` // of the call, from 1
	Inside    bool `json:"inside,omitempty"`    // the parameter is a list or a structure that has the handle

	Index  *uint32 `json:"index,omitempty"` // of the kernel's argument, from 0
	Kernel string  `json:"kernel,omitempty"`
	Name   string  `json:"name,omitempty"` // of the kernel's parameter, if the driver told it
	Set    *Use    `json:"set,omitempty"`  // the call that set it, if that is not the offending one
}

// Words names a kernel's argument: `argument 0 (pixels) of kernel "blur"`. It is empty for any other parameter.
func (a *Argument) Words() string {
	if a == nil || a.Index == nil {
		return ""
	}
	text := fmt.Sprint("argument ", *a.Index)
	if a.Name != "" {
		text += " (" + a.Name + ")"
	}
	if a.Kernel == "" {
		return text + " of the kernel"
	}
	return text + ` of kernel "` + a.Kernel + `"`
}

// Life is an earlier object at the same address, whose stale handle may be the true cause of an error.
type Life struct {
	Kind     string    `json:"kind"`
	Created  Reference `json:"created"`
	Released Reference `json:"released"`
}
