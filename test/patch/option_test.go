package patch

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"cltrace/test/harness"
	"cltrace/test/schemas"
)

// One leak can be patched, and the global cannot.
const twoLeaks = `#include "case.h"
static cl_mem kept;
int main(int argc, char **argv) {
	cl_context context = new_context();
	cl_mem scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, 8, NULL, NULL);
	if (argc > 1) kept = clCreateBuffer(context, CL_MEM_READ_WRITE, 16, NULL, NULL);
	clReleaseContext(context);
	return 0;
}`

var mendedOnce = strings.Replace(twoLeaks, "\tclReleaseContext", "\tclReleaseMemObject(scratch);\n\tclReleaseContext", 1)

func TestTheDiffApplies(t *testing.T) {
	for tool, words := range map[string][]string{
		"git": {"git", "apply", "--whitespace=nowarn", "fix.diff"}, "patch": {"patch", "--binary", "-p1", "-i", "fix.diff"},
	} {
		t.Run(tool, func(t *testing.T) {
			// It has tabs, CRLF, no line end at its end, and a name that needs quotes.
			source := `my "src"/é main.c`
			p := newProject(t, source, strings.ReplaceAll(twoLeaks, "\n", "\r\n"))
			p.build()
			before := harness.Read(t, p.path(source))
			p.cltrace(23, "run", "--patch", "fix.diff", "--", "./app")
			if harness.Read(t, p.path(source)) != before {
				t.Fatal("the source was edited")
			}
			p.run(0, words...)
			if got := harness.Read(t, p.path(source)); got != strings.ReplaceAll(mendedOnce, "\n", "\r\n") {
				t.Errorf("the patched source is %q", got)
			}
			p.build()
			p.cltrace(0, "run", "--patch", "fix.diff", "--", "./app")
			if diff := harness.Read(t, p.path("fix.diff")); diff != "" {
				t.Errorf("a clean run left the diff %q", diff)
			}
		})
	}
}

// A report with no --patch has little work to spend, and one line must not take it once for each stack.
func TestACauseWithManyStacks(t *testing.T) {
	p := newProject(t, "main.c", `#include "case.h"
static void leak(cl_context context) {
	cl_mem scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, 8, NULL, NULL);
`+strings.Repeat("\tclGetMemObjectInfo(scratch, CL_MEM_SIZE, 0, NULL, NULL);\n", 200)+`}
static void branch(cl_context context, int depth) {
	if (depth == 0) leak(context);
	if (depth > 0) branch(context, depth - 1);
	if (depth > 0) branch(context, depth - 1);
}
int main(void) {
	cl_context context = new_context();
	branch(context, 12);
	clReleaseContext(context);
	return 0;
}`)
	p.build()
	harness.Has(t, p.cltrace(23, "run", "--", "./app").Err, "4,096 stacks", "would write the missing releases for 1 cause")
}

func TestAReleaseThatWouldStrandAUserEventIsRefused(t *testing.T) {
	p := newProject(t, "main.c", `#include "case.h"
int main(void) {
	cl_context context = new_context();
	cl_command_queue queue = new_queue(context);
	cl_event gate = clCreateUserEvent(context, NULL);
	clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL);
	return clReleaseCommandQueue(queue) | clReleaseContext(context);
}`)
	p.build()
	text := p.cltrace(23, "run", "--patch", "fix.diff", "--", "./app").Err
	harness.Has(t, text, "not patched: the event is never given a status", "patched 0 of 1 cause")
}

func TestEveryFormatShowsTheEdits(t *testing.T) {
	p := newProject(t, "main.c", twoLeaks)
	p.build()
	unasked := p.cltrace(23, "run", "--json", "r.json", "--", "./app", "both").Err
	harness.Has(t, unasked, "--patch FILE would write the missing releases for 1 cause.")
	harness.Lacks(t, unasked, "+    clRelease", "not patched")

	text := p.cltrace(23, "report", "--patch", "fix.diff", "--sarif", "r.sarif", "--html", "r.html", "r.json").Out
	harness.Has(t, text, "patch at main.c:7\n", "+    clReleaseMemObject(scratch);\n",
		"not patched: kept outlives main", "Call clReleaseMemObject(kept)", "patched 1 of 2 causes", "run again")
	harness.Has(t, harness.Read(t, p.path("r.html")), "+    clReleaseMemObject(scratch);", "not patched: kept outlives main")
	harness.Has(t, harness.Read(t, p.path("fix.diff")), "--- a/main.c\n+++ b/main.c\n", "\n+\tclReleaseMemObject(scratch);\n")

	harness.Check(t, schemas.CheckReport([]byte(harness.Read(t, p.path("r.json")))))
	harness.Check(t, schemas.CheckSARIF([]byte(harness.Read(t, p.path("r.sarif")))))
	var sarif struct {
		Runs []struct{ Results []struct{ Fixes []any } }
	}
	harness.Check(t, json.Unmarshal([]byte(harness.Read(t, p.path("r.sarif"))), &sarif))
	var fixes []any
	for _, result := range sarif.Runs[0].Results {
		fixes = append(fixes, result.Fixes...)
	}
	got, _ := json.Marshal(fixes)
	want := `[{"artifactChanges":[{"artifactLocation":{"uri":"main.c","uriBaseId":"%SRCROOT%"},"replacements":[{` +
		`"deletedRegion":{"endColumn":1,"endLine":7,"startColumn":1,"startLine":7},` +
		`"insertedContent":{"text":"\tclReleaseMemObject(scratch);\n"}}]}],"description":{"text":"Release the buffer"}}]`
	if string(got) != want {
		t.Errorf("SARIF's fixes are %s", got)
	}
}

func TestRefusedSources(t *testing.T) {
	later := time.Now().Add(time.Hour)
	for name, c := range map[string]struct {
		change func(p project) error
		flags  []string
		want   string
	}{
		"edited away from the leak's line": {
			change: func(p project) error { return os.WriteFile(p.path("main.c"), []byte(twoLeaks+"\n"), 0o666) },
			want:   "main.c has changed since the program was built",
		},
		"missing":     {change: func(p project) error { return os.Remove(p.path("main.c")) }, want: "main.c is missing"},
		"huge":        {change: func(p project) error { return os.Truncate(p.path("main.c"), 1<<30) }, want: "is larger than 4 MiB"},
		"a library's": {flags: []string{"--library-code", "*main.c"}, want: "main.c is a library's"},
		// As after a new checkout.
		"only touched": {
			change: func(p project) error { return os.Chtimes(p.path("main.c"), later, later) }, want: "patched 1 of 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "main.c", twoLeaks)
			p.build()
			p.cltrace(23, "run", "--json", "r.json", "--", "./app")
			if c.change != nil {
				harness.Check(t, c.change(p))
			}
			harness.Has(t, p.cltrace(23, append([]string{"report", "--patch", "fix.diff", "r.json"}, c.flags...)...).Out, c.want)
			if isEmpty := harness.Read(t, p.path("fix.diff")) == ""; isEmpty != (name != "only touched") {
				t.Errorf("the diff is empty: %t", isEmpty)
			}
		})
	}
}

func TestSourcesThatAreNotTheRuns(t *testing.T) {
	p := newProject(t, "main.c", twoLeaks)
	p.build()
	harness.Check(t, os.Mkdir(p.path("below"), 0o777))
	below := project{t: t, folder: p.path("below")}
	harness.Has(t, below.cltrace(23, "run", "--patch", "-", "--", "../app").Err, "is not below the current folder", "patched 0 of 1")

	later := time.Now().Add(time.Hour)
	harness.Check(t, os.Chtimes(p.path("main.c"), later, later))
	harness.Has(t, p.cltrace(23, "run", "--patch", "-", "--", "./app").Err, "main.c has changed since the program was built")
}

// No stack names the file that has the callee, nor the header that has the macro.
func TestOtherSourcesAreFoundThroughTheBinary(t *testing.T) {
	elsewhere := newProject(t, "look.c", "#include \"case.h\"\nvoid look(cl_mem m) { clGetMemObjectInfo(m, CL_MEM_SIZE, 0, NULL, NULL); }\n")
	elsewhere.write("look.h", "void look(cl_mem m);\n#define LOOK() look(scratch)\n")
	text := strings.NewReplacer("static cl_mem", "#include <look.h>\nstatic cl_mem", "\treturn 0", "\tLOOK();\n\treturn 0").Replace(twoLeaks)
	p := newProject(t, "main.c", text)
	p.build("-I"+elsewhere.folder, elsewhere.path("look.c"))
	harness.Has(t, p.cltrace(23, "run", "--patch", "-", "--", "./app").Out, " \tLOOK();\n+\tclReleaseMemObject(scratch);\n")
}

func TestMisuse(t *testing.T) {
	p := newProject(t, "main.c", twoLeaks)
	p.build()
	harness.Has(t, p.cltrace(125, "run", "--patch", "main.c", "--", "./app").Err, "would overwrite the source main.c")
	if harness.Read(t, p.path("main.c")) != twoLeaks {
		t.Error("the source was overwritten")
	}
	bare := harness.Run(t, harness.ByPreload.Words("CLTRACE_PATCH="+p.path("fix.diff"), p.path("app"))...)
	harness.Has(t, bare.Err, "give its JSON report to `cltrace report --patch FILE`")
}

func TestACalleeOfAnotherBuildIsFoundBesideItsHeader(t *testing.T) {
	p := newProject(t, "main.c", strings.NewReplacer("static cl_mem", "#include \"util/look.h\"\nstatic cl_mem",
		"\treturn 0", "#ifdef LOOK\n\tlook(scratch);\n#endif\n\treturn 0").Replace(twoLeaks))
	p.write("util/look.h", "void look(cl_mem m);\n")
	p.build()
	harness.Has(t, p.cltrace(23, "run", "--patch", "-", "--", "./app").Err, "scratch is passed to look, which may keep it")
	p.write("util/look.c", "void look(cl_mem m) { clGetMemObjectInfo(m, CL_MEM_SIZE, 0, NULL, NULL); }\n")
	harness.Has(t, p.cltrace(23, "run", "--patch", "-", "--", "./app").Out, " #endif\n+\tclReleaseMemObject(scratch);\n")
}
