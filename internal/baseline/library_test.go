package baseline

import (
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

var libraryLeak = leak{functions: "lib.alloc lib.blur"}

func TestALibrarysLeakIsOneEntryWithNoLimit(t *testing.T) {
	s := suite{"a": {libraryLeak}, "b": {libraryLeak, {functions: "lib.alloc lib.sharpen helper"}}}
	content := fileAfter(t, "", s.runAll())
	if strings.Count(content, "- finding") != 1 || !strings.Contains(content, "allow: any inside the library") {
		t.Errorf("got\n%s", content)
	}
	b := opened(t, content)
	expectBlamed(t, "another test", b, s.with("c", leak{functions: "lib.alloc lib.erode"}).runAll(), "")

	// All of these have the entry's frames.
	for name, own := range map[string]leak{
		"a factory's name":     {functions: "lib.alloc lib.make_mask"},
		"a result":             {functions: "lib.alloc lib.mask", line: "cl_mem m = lib.mask();"},
		"a tidy fellow caller": {functions: "lib.alloc lib.mask", tidy: 2},
	} {
		expectBlamed(t, name, b, s.with("c", own).runAll(), "c")
	}
	used := suite{"c": {libraryLeak}}.runAll()
	used.Leaks[0].LastUse = &report.Use{Stack: reporttest.Stack("c")}
	expectBlamed(t, "the user's code has the handle", b, used, "c")
}

func TestALeakWithNoLimitMayGrow(t *testing.T) {
	s := suite{"a": {libraryLeak}}
	for holder, want := range map[string]string{"": "", "lib.KEPT": "?"} {
		r := s.runAll()
		r.Growth = []*report.Finding{{
			Kind: "buffer", Stack: r.Leaks[0].Stack, Amount: r.Leaks[0].Amount, Holders: []report.Holder{{Path: holder}},
		}}
		expectBlamed(t, "held by "+holder, stored(t, s.runAll()), reporttest.Placed(r), want)
	}
}

func TestWhatALibraryHandsOverKeepsItsLimit(t *testing.T) {
	lost := leak{functions: "lib.create"}
	s := suite{"a": {lost}}
	expectBlamed(t, "a second careless test", stored(t, s.runAll()), s.with("b", lost).runAll(), "b")
}

func TestAReportLiftsNoLimit(t *testing.T) {
	s := suite{"a": {libraryLeak}}
	old := s.runAll()
	old.Causes = []*report.Cause{}
	expectBlamed(t, "another test", Of(old), s.with("b", libraryLeak).runAll(), "b")
}

func TestLinesThatAskForAnObject(t *testing.T) {
	for _, c := range []struct {
		line, function, kind string
		want                 bool
	}{
		{"blur(queue, image);", "blur", "buffer", false},
		{"for (int i = 0; i < n; i++) ok(blur(new_queue(), size=3));", "blur", "buffer", false},
		{"def test(): assert lib.upload(x) == 0", "upload", "buffer", false},
		{"status = CLBlastSgemm(&queue, &event);", "CLBlastSgemm", "program", false},
		{"CLBlastSgemm(&queue, &event);", "CLBlastSgemm", "event", true},
		{"auto m = (cl_mem)mask(3);", "mask", "buffer", true},
		{"return mask(3);", "mask", "buffer", true},
		{"libCreateMask(3);", "libCreateMask", "buffer", true},
		{"KEPT.append(cl.Buffer(context, 0, 64))", "", "buffer", true},
		{"cl.Program(context, text).build()", "build", "program", true},
		{"EXPECT_EQ(blur(queue), 0);", "blur", "buffer", false},
		{"masks.insert(key(3), lib::mask(3));", "mask", "buffer", true},
		{"keep(program.blur)", "__getattr__", "kernel", true},
		{"", "blur", "buffer", true},
		{"", "blur", "program", false},
		{"", "", "program", true},
	} {
		reporttest.Expect(t, c.line+" for a "+c.kind, asksFor(c.line, c.function, c.kind), c.want)
	}
}

func TestARetainInTheCallThatMadeTheObject(t *testing.T) {
	run := func(references uint64, tests ...string) *report.Report {
		s := suite{}
		for _, test := range tests {
			s[test] = []leak{{functions: "lib.all_kernels", kind: "kernel", line: "kernels = program.all_kernels()"}}
		}
		r := s.runAll()
		for _, f := range r.Leaks {
			f.References, f.Unbalanced = references, []report.Reference{{Count: 1, Stack: f.Stack}}
			if references == 1 {
				f.History = []report.Reference{{Call: "clReleaseKernel", Stack: f.Stack}}
			}
		}
		return r
	}
	b := stored(t, run(1, "a"))
	expectBlamed(t, "another test", b, run(1, "a", "b"), "")
	expectBlamed(t, "a test that never drops the kernels", b, run(2, "b"), "b")
}
