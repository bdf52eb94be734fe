package gate_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

func TestAFreeUnderAPendingCommand(t *testing.T) {
	eachWay(t, "upload.c", func(p *project) {
		o := p.gate("--gen-suppressions=old.supp --gen-baseline=old.yaml")
		p.equal("the errors", len(o.Errors), 1)
		e := o.Errors[0]
		p.equal("the free's line", e.Stack[0].Line, p.lineOf("void upload_old"))
		p.equal("the enqueue's line", e.Command.Stack[0].Line, p.lineOf("clEnqueueWriteBuffer"))
		p.contains("the fix", e.Fix, "clFinish", fmt.Sprint("app.c:", e.Command.Stack[0].Line), "blocking")
		for _, format := range []string{"text", "sarif", "junit", "html"} {
			p.contains(format, p.read("out."+format), report.FreedWhilePending, "with no wait for clEnqueueWriteBuffer")
		}

		p.keep("old.json")
		for flag, reason := range map[string]string{
			"--suppressions=old.supp": "1 error", "--baseline=old.yaml": "1 new error", "--baseline=old.json": "1 new error",
		} {
			p.equal("the status with "+flag, p.gate(flag).result.Status, 0)
			p.gate(flag, "both").fails(reason)
		}
		p.write("type.supp", report.FreedWhilePending+":upload_\n")
		p.gate("--suppressions=type.supp", "both").passes("2 findings are suppressed")
	})
}

func TestStopsAtEachErrorOfMemory(t *testing.T) {
	t.Parallel()
	for source, want := range map[string][2]string{
		"frees.c":   {report.FreedWhilePending, "free"},
		"svm.c":     {report.FreedWhilePending, "clSVMFree"},
		"locals.c":  {report.ReturnedWhilePending, "clFinish"},
		"changed.c": {report.ChangedWhilePending, "clEnqueueWriteBuffer"},
	} {
		program := harness.Compile(t, "../cases/testdata/pending/"+source, "-lOpenCL")
		result := harness.Run(t, harness.ByRun.Words("CLTRACE_STOP_ON_ERROR=1", program)...)
		before, _, _ := strings.Cut(result.Err, "raises SIGTRAP")
		if harness.Has(t, before, want[0], want[1]+" shows an error"); result.Status != 128+int(syscall.SIGTRAP) {
			t.Errorf("%s: status %d\n%s", source, result.Status, result.Err)
		}
	}
}
