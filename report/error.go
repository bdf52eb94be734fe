package report

import "fmt"

// Error is what is known of a misuse.
type Error struct {
	Type        string     `json:"type"` // the name of a row of ErrorTypes
	Created     Reference  `json:"created"`
	LastRelease *Reference `json:"released,omitempty"` // before the error
	Earlier     *Life      `json:"earlier,omitempty"`
	Argument    *Argument  `json:"argument,omitempty"` // of a use after release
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
