package snapshot

import "cltrace/internal/table/trail"

// Argument says how a call came to use a released handle.
type Argument struct {
	Position uint8 // among the call's parameters, from 1; or 0 for an argument of a kernel
	Inside   bool  // the parameter is a list or a structure that has the handle

	Index        uint32   // of a kernel's argument, from 0
	Kernel, Name string   // of the kernel and of its parameter, where known
	Set          CallSite // the call that set it, if that is not the offending one

	Repeated bool // the call had also used the object before its release
}

// LastUse is how many objects of a group were last used at one call site, which is 0 for those never used.
type LastUse struct {
	Group    uint32
	CallSite CallSite
	Trail    trail.ID // in Table.Trails; only for owned objects
	Count    uint64
}
