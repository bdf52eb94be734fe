package report

import (
	"slices"

	"cltrace/internal/table/snapshot"
)

// Rule is one sort of thing that a report can say. SARIF lists the rules, and suppressions and baselines name them.
type Rule struct {
	Name    string
	Title   string
	Meaning string
	Help    string // what to do, in general
}

// ErrorType is the rule of a misuse.
type ErrorType struct {
	Rule
	// Deed ends the summary, after the object: "a buffer is used after its last release".
	Deed string
}

// The names of rules that the code tells apart.
const (
	OverRelease        = "over-release"
	RetainAfterRelease = "retain-after-release"
	UseAfterRelease    = "use-after-release"
	StrandedUserEvent  = "stranded-user-event"

	FreedWhilePending    = "freed-while-pending"
	ReturnedWhilePending = "returned-while-pending"
	ChangedWhilePending  = "changed-while-pending"
	UseAfterFree         = "use-after-free"

	RuleLive        = "live"
	RuleUnconfirmed = "unconfirmed"
	RuleEnding      = "ending"
	RuleBudget      = "budget"
)

// ErrorTypes has a row for each fault that the tracker knows. Every format, suppressions and baselines read it.
var ErrorTypes = [snapshot.FaultLimit]ErrorType{
	snapshot.OverRelease: {Rule{OverRelease, "OpenCL object released too often",
		"The program released an object to which it no longer owned a reference.",
		"Remove the extra release, or retain the object wherever a second owner keeps its handle."},
		"is released after its last release"},
	snapshot.RetainAfterRelease: {Rule{RetainAfterRelease, "OpenCL object retained after its last release",
		"The program retained an object to which it no longer owned a reference.",
		"Retain the object before its first owner releases it."},
		"is retained after its last release"},
	snapshot.StrandedUserEvent: {Rule{StrandedUserEvent, "User event never completed",
		"A user event was never given a status, so commands that wait for it never run.",
		"Call clSetUserEventStatus before releasing the event, on error paths too."},
		"is released, never completed, while a command waits for it"},
	snapshot.UseAfterRelease: {Rule{UseAfterRelease, "OpenCL object used after its last release",
		"The program gave a call an object that it had released, and that nothing else kept alive.",
		"Release the object after its last use, or retain it wherever a second owner keeps its handle."},
		"is used after its last release"},
	snapshot.FreedWhilePending: {Rule{FreedWhilePending, "Memory freed under a pending OpenCL command",
		"The program freed memory that a command uses, and could not know that the command was complete.",
		"Wait for the command before the free, or make the call blocking."},
		"is freed while a command may still use it"},
	snapshot.ReturnedWhilePending: {Rule{ReturnedWhilePending, "Local variable outlived by an OpenCL command",
		"A transfer was given a local whose function returned before the program knew that the transfer was complete.",
		"Wait for the transfer before the function returns, or make the call blocking."},
		"is a local, and its function returns while this command may still use it"},
	snapshot.ChangedWhilePending: {Rule{ChangedWhilePending, "Source changed under a pending OpenCL write",
		"The program changed the source of a write, and could not know that the write was complete.",
		"Wait for the write before the source is changed, or make the call blocking."},
		"is changed while this write may still read it"},
	snapshot.UseAfterFree: {Rule{UseAfterFree, "OpenCL memory object used after its host memory was freed",
		"A command was given a CL_MEM_USE_HOST_PTR object whose memory the program had freed.",
		"Keep the memory until the object's last command is complete, or use CL_MEM_COPY_HOST_PTR."},
		"is used after its host memory was freed"},
}

// ErrorTypeNamed returns the row of a type. A type of a later release gets one with its name alone.
func ErrorTypeNamed(name string) ErrorType {
	if at := slices.Index(ErrorTypeNames(), name); at >= 0 {
		return ErrorTypes[at]
	}
	return ErrorType{Rule: Rule{Name: name}, Deed: "is misused"}
}

// ErrorTypeNames lists the types of error.
func ErrorTypeNames() (names []string) {
	for _, row := range ErrorTypes {
		names = append(names, row.Name)
	}
	return names
}

// Rules lists every rule that a result in SARIF can have.
func Rules() []Rule {
	rules := []Rule{
		{ClassLeak, "OpenCL object leaked",
			"The program still owned a reference to the object when its process ended.",
			"Release the object once for its creation and once for each retain. If it is meant to live for good, " +
				"add a leak: rule to the file given to --suppressions."},
		{RuleLive, "OpenCL object live in a process that was cut short",
			"The program owned a reference to the object when it was stopped or reported on, so it may be no leak.",
			"To see which objects pile up, take two reports with --json and run cltrace diff."},
	}
	for _, row := range ErrorTypes {
		rules = append(rules, row.Rule)
	}
	return append(rules,
		Rule{ClassGrowth, "Live OpenCL objects keep rising",
			"The number of live objects from one place kept rising through the run, even if all were released at the end.",
			"Release each object when its work is done, or put a bound on the cache that keeps them."},
		Rule{RuleBudget, "OpenCL memory budget exceeded",
			"A process had more live bytes at its peak than --max-peak-bytes allows.",
			"Release objects sooner, or raise the budget. The JSON report lists the largest sites at each peak."},
		Rule{Unknown, "cltrace has no verdict",
			"No OpenCL call was seen, or a trace is incomplete, so there may be leaks that are not listed.",
			"Run cltrace doctor on the same machine to find out why."},
		Rule{NoteCrash, "A traced process crashed",
			"A process died of a fault. The objects that were live then are not known to be leaks.",
			"Look at the call that it died in, and at any use after release in the same run."},
		Rule{RuleEnding, "A traced process did not end well",
			"A process was killed, failed, skipped its exit handlers, or is still inside an OpenCL call.",
			"Look at the call that it was in, and at the last calls that failed."},
	)
}
