package frames

import (
	"slices"
	"strings"

	"cltrace/report"
)

// MakingPackage finds the innermost line of an installed package, in the reader's language, that made an OpenCL call
// on their behalf. It is nil if they called a binding's function for that very call, and so got the bare handle.
func MakingPackage(stack report.Stack, call string) (innermost *report.Frame) {
	lead := LeadIndex(stack)
	for _, f := range slices.Backward(stack[:lead]) {
		if OwnerOf(f) != report.Library || f.Language != stack[lead].Language || f.Function == "" && f.Line == 0 {
			continue
		}
		isTheCall := strings.Contains(f.Function, call) || strings.Contains(f.Function, ".CL."+strings.TrimPrefix(call, "cl"))
		if innermost == nil && isTheCall {
			return nil
		}
		innermost = f
	}
	return innermost
}
