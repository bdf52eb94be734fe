package stacks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"cltrace/report"
)

// jitLanguage marks a script frame whose function is a name from a perf map, or empty.
const jitLanguage = 3

// These leave out a function's tier of optimization, so that compiling it again makes no new site.
var (
	// "int32 [Assembly] Space.Class::Method(uint32)[QuickJitted]"
	dotnetName = regexp.MustCompile(` \[([^\]]+)\] (.+?)::(.+?)\(.*\)(?:\[\w+\])?$`)
	// "JS:*name /path/app.js:12:18". The line is where the function starts, not that of the call.
	v8Name = regexp.MustCompile(`^(?:JS|LazyCompile|Function|Script|Eval):[~^+*'?]*(.*?) (.+):\d+:\d+$`)
)

// jitFrame reads a name from a perf map. The runtime's own stubs are folded away like an interpreter's frames.
func jitFrame(name string) *report.Frame {
	if parts := dotnetName.FindStringSubmatch(name); parts != nil {
		if strings.HasPrefix(parts[3], "IL_STUB_") {
			return &report.Frame{Function: parts[3], Module: parts[1] + ".dll", Interpreter: true}
		}
		return &report.Frame{Function: parts[2] + "." + parts[3], Module: parts[1] + ".dll", Language: "dotnet"}
	}
	if parts := v8Name.FindStringSubmatch(name); parts != nil {
		function := cmp.Or(parts[1], "(anonymous)")
		if strings.HasPrefix(parts[2], "node:") {
			return &report.Frame{Function: function, Module: parts[2], Interpreter: true}
		}
		return &report.Frame{Function: function, Module: parts[2], Language: "jit"}
	}
	return &report.Frame{Function: name, Language: "jit"}
}

// withoutDotnetHost drops the frames outside the outermost one of .NET. They only start the runtime or a thread,
// and are lost once the runtime has replaced a method in the middle of its loop, which would split the site.
func withoutDotnetHost(stack report.Stack) report.Stack {
	for i, f := range slices.Backward(stack) {
		if f.Language == "dotnet" {
			return stack[:i+1]
		}
	}
	return stack
}
