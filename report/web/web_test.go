package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"cltrace/report"
	"cltrace/report/reporttest"
)

const (
	hostile      = "\"'`</script><!--<b id=planted>&amp;{{.}}\x1b[31m\x00\u202e\xff"
	hostileShown = "\"'`</script><!--<b id=planted>&amp;{{.}}\\x1b[31m\\x00\\u202e\\xff"
)

func sampleStack(function, file string, line int, source string) report.Stack {
	return report.Stack{
		{Function: function, File: "/src/camera/" + file, Line: line, Source: source},
		{Function: "main", File: "/src/camera/main.c", Line: 31, Source: "run(&camera);"},
	}
}

// sample has one of everything.
func sample() *report.Report {
	slice := sampleStack("slice_weights", "model.c", 88,
		"view = clCreateSubBuffer(weights, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &err);")
	weights := sampleStack("load_weights", "model.c", 40,
		"weights = clCreateBuffer(context, CL_MEM_READ_ONLY, size, NULL, &err);")
	launch := sampleStack("process_frame", "camera.c", 57,
		"clEnqueueNDRangeKernel(queue, blur, 2, NULL, size, NULL, 0, NULL, &done);")
	retain := report.Reference{
		Call: "clRetainEvent", Count: 499, Stack: sampleStack("watch", "profile.c", 12, "clRetainEvent(done);"),
	}
	release := report.Reference{
		Call: "clReleaseKernel", Count: 1,
		Stack: sampleStack("teardown", "camera.c", 120, "clReleaseKernel(blur);"),
	}
	python := report.Stack{
		{Function: "pyopencl::create_buffer", Module: "/venv/_cl.so", Offset: 0x1a2b},
		{Function: "cfunction_call", Interpreter: true}, {Function: "_PyEval_EvalFrameDefault", Interpreter: true},
		{
			Function: "handle", File: "/src/serve.py", Line: 41, Language: "python",
			Source: "cache.append(cl.Buffer(ctx, flags, 1 << 20))",
		},
	}
	timeline := report.Timeline{
		Kinds: []report.Series{{Kind: "buffer"}},
		Sites: []report.Series{
			{Kind: "buffer", Label: "model.c:40"},
			{Kind: "buffer", Label: "serve.py:41", Fingerprint: "g1", Growing: true},
		},
	}
	for i := range uint64(49) {
		timeline.Seconds = append(timeline.Seconds, float64(i)/4)
		timeline.Resident = append(timeline.Resident, min(i, 1)*(100+2*i)<<20)
		add := func(s *report.Series, count, mebibytes uint64) {
			s.Count, s.Bytes = append(s.Count, count), append(s.Bytes, mebibytes<<20)
		}
		hoard := 2 * (i % 48)
		add(&timeline.Sites[0], min(i, 1), 64*min(i, 1))
		add(&timeline.Sites[1], hoard, hoard)
		add(&timeline.Kinds[0], min(i, 1)+hoard, 64*min(i, 1)+hoard)
	}
	return &report.Report{
		Listing: report.Listing{ByStack: true},
		Version: "1.0.0", Verdict: report.Findings, Reason: "1 error and 2 leaks fail the gate",
		Doubts: []string{"pid 4313 lost records: the disk is full"},
		Processes: []report.Process{{
			PID: 4312, Command: []string{"./camera", "--frames", "500"}, Complete: true, Host: "build", End: report.Exited,
			Seconds: 12, Launches: 500, Created: map[string]uint64{"buffer": 99, "event": 500}, Timeline: timeline,
			Peak: report.Peak{Amount: report.Amount{Count: 95, Bytes: 158 << 20}, Seconds: 11.75, Sites: []report.PeakSite{{
				Kind: "buffer", Call: "clCreateBuffer", Amount: report.Amount{Count: 94, Bytes: 94 << 20}, Stack: python,
			}}},
		}, {PID: 4313, Command: []string{"./worker"}, End: report.Killed, Signal: "SIGKILL", Rank: new(1)}},
		Errors: []*report.Finding{{
			Kind: "kernel", Call: "clReleaseKernel", Fingerprint: "e1", Summary: "a kernel released twice",
			Fix: "remove one of the releases", Fails: true, Amount: report.Amount{Count: 1},
			Stack: sampleStack("close_camera", "camera.c", 133, "clReleaseKernel(camera->blur);"),
			Error: &report.Error{
				Type: report.OverRelease, LastRelease: &release,
				Created: report.Reference{Call: "clCreateKernel", Count: 1, Stack: launch},
				Earlier: &report.Life{
					Kind: "kernel", Created: report.Reference{Call: "clCreateKernel", Count: 1, Stack: weights},
					Released: release,
				},
			},
		}},
		Leaks: []*report.Finding{{
			Kind: "buffer", Call: "clCreateSubBuffer", Fingerprint: "l1", Summary: "4 sub-buffers", Stack: slice,
			Fix: "release each with clReleaseMemObject", Baseline: report.New, Fails: true, StackCut: "no unwind table",
			Amount: report.Amount{Count: 4},
			Leak: &report.Leak{
				Frees: 64 << 20, Made: 4, References: 4,
				Holds: []report.Hold{{Kind: "buffer", Amount: report.Amount{Count: 1, Bytes: 64 << 20}, Shared: true}},
				Objects: []report.Object{{
					Handle: "0x55d0", PID: 4312, Name: "layer0", Details: map[string]string{"flags": "CL_MEM_READ_ONLY"},
				}},
			},
		}, {
			Kind: "event", Call: "clEnqueueNDRangeKernel", Fingerprint: "l2", Summary: `499 events of kernel "blur"`,
			Stack: launch, Fix: "call clReleaseEvent", Baseline: report.Grown, Was: &report.Amount{Count: 20}, Fails: true,
			Shares: []report.Share{{PID: 4312, Amount: report.Amount{Count: 499}}}, Amount: report.Amount{Count: 499},
			Leak: &report.Leak{
				Unbalanced: []report.Reference{retain}, History: []report.Reference{retain},
				Candidates: []report.Reference{{Call: "clEnqueueNDRangeKernel", Count: 499, Stack: launch}},
			},
		}},
		Held: []*report.Held{{
			Kind: "buffer", Call: "clCreateBuffer", Amount: report.Amount{Count: 1, Bytes: 64 << 20}, Stack: weights,
		}},
		Growth: []*report.Finding{{
			Kind: "buffer", Call: "clCreateBuffer", Fingerprint: "g1", Summary: "buffers pile up", Fix: "bound the cache",
			Stack: python, Amount: report.Amount{Count: 94, Bytes: 94 << 20},
			Growth: &report.Growth{PerSecond: 8, PerLaunch: 0.19},
		}},
		Unconfirmed: []*report.Finding{
			{Kind: "image", Fingerprint: "u1", Summary: "2 images", Amount: report.Amount{Count: 2, Bytes: 4096}},
		},
		Fixed: []*report.Finding{{
			Class: "leak", Kind: "queue", Fingerprint: "f1", Summary: "1 queue", Stack: weights,
			Amount: report.Amount{Count: 1},
		}},
		Suppressed: []report.Suppression{{
			Rule: "leak:libvendor.so", File: "cltrace.supp", Line: 3, Findings: 2, Amount: report.Amount{Count: 5, Bytes: 640},
		}},
		UnusedRules: []report.Suppression{{Rule: "leak:old_*"}},
		Notes: []report.Note{{
			Type: "queue", Message: "500 commands were queued with no wait", PID: 4312, Stack: launch,
		}},
	}
}

// hostileSample is the sample with hostile added to every string.
func hostileSample() *report.Report {
	var taint func(reflect.Value)
	taint = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.String:
			v.SetString(strings.TrimSuffix(v.String(), hostile) + hostile)
		case reflect.Pointer:
			taint(v.Elem())
		case reflect.Struct:
			for i := range v.NumField() {
				if v.Type().Field(i).IsExported() {
					taint(v.Field(i))
				}
			}
		case reflect.Slice:
			for i := range v.Len() {
				taint(v.Index(i))
			}
		}
	}
	r := sample()
	taint(reflect.ValueOf(r))
	r.Processes[0].Created[hostile] = 1
	r.Leaks[0].Objects[0].Details[hostile] = hostile
	return r
}

func largeSample(leaks int) *report.Report {
	r := &report.Report{Verdict: report.Findings}
	for i := range leaks {
		stack := sampleStack(fmt.Sprintf("stage_%d_", i), "stages.c",
			leaks-i, "buffer = clCreateBuffer(context, 0, size, NULL, &err);")
		for depth := range 18 {
			stack = append(stack,
				&report.Frame{Function: fmt.Sprintf("caller_%d", depth), File: "/src/callers.c", Line: 1 + i%50})
		}
		r.Leaks = append(r.Leaks, &report.Finding{
			Kind: "buffer", Call: "clCreateBuffer", Fingerprint: fmt.Sprint(i), Summary: fmt.Sprint("leak ", i),
			Stack: stack, Fails: true, Amount: report.Amount{Count: 1, Bytes: uint64(i)},
		})
	}
	return r
}

func written(t testing.TB, r *report.Report) string {
	t.Helper()
	return string(reporttest.Written(t, Write, r))
}

func TestHTMLStatesTheVerdictWithoutItsScript(t *testing.T) {
	exited := sample()
	exited.Processes[1].End, exited.Processes[1].Signal = report.Exited, ""
	for want, r := range map[string]*report.Report{
		`was killed by SIGKILL <span id="verdict" class="findings">Failed`:        sample(),
		`1 error, 2 leaks, 1 growing site, 1 unconfirmed site <span`:              exited,
		`<li>pid 4313 lost records: the disk is full</li>`:                        sample(),
		`No leaks <span id="verdict" class="clean">Passed`:                        {Verdict: report.Clean},
		`No unsuppressed leaks`:                                                   {Verdict: report.Clean, Suppressed: []report.Suppression{{}}},
		`This run cannot be judged <span id="verdict" class="unknown">No verdict`: {Verdict: report.Unknown},
	} {
		if !strings.Contains(written(t, r), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestHTMLKeepsHostileTextInert(t *testing.T) {
	page := written(t, hostileSample())
	if !utf8.ValidString(page) || strings.ContainsAny(page, "\x1b\x00\u202e") ||
		strings.Contains(page, "<b id=planted") {
		t.Error("hostile text reached the page as it was")
	}
	embedded := regexp.MustCompile(`(?s)type="application/json">(.*?)</script>`).FindStringSubmatch(page)[1]
	var data pageData
	if err := json.Unmarshal([]byte(embedded), &data); err != nil {
		t.Fatal(err)
	}
	if got, want := data.Findings[1].Summary, "4 sub-buffers"+hostileShown; got != want {
		t.Errorf("summary = %q, want %q", got, want)
	}
	if regexp.MustCompile(`[^\\]\\u001b`).MatchString(embedded) {
		t.Error("a string of the page's data has a control character that is not spelled out")
	}
}

func TestHTMLLeavesTheReportAlone(t *testing.T) {
	r := reporttest.Finished(hostileSample())
	if err := Write(io.Discard, r); err != nil || !reflect.DeepEqual(r, reporttest.Finished(hostileSample())) {
		t.Error("Write changed the report")
	}
}

func TestHTMLReturnsWriteErrors(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if err := Write(writer, reporttest.Finished(sample())); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("error = %v, want the writer's", err)
	}
}

func BenchmarkHTML10000Findings(b *testing.B) {
	r := largeSample(10000)
	size := 0
	for b.Loop() {
		size = len(written(b, r))
	}
	b.ReportMetric(float64(size)/1e6, "MB/page")
}
