package baseline

import (
	"slices"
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
	both := suite{"c": {libraryLeak}}.runAll()
	both.Leaks = append(both.Leaks, used.Leaks[0])
	expectBlamed(t, "beside a leak of the library's with the same frames", b, reporttest.Placed(both), "c")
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
	mended := suite{"a": {{functions: "lib.create", released: true}}, "b": {lost}}
	expectBlamed(t, "it is fixed, and another is careless", stored(t, s.runAll()), mended.runAll(), "b")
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

func TestWhatALibraryKeepsForAllItsCallers(t *testing.T) {
	for _, c := range []struct {
		name, functions, kind string
		isUsedAgain           bool
		want                  string
	}{
		{"a buffer that later tests use", "lib.alloc lib.blur", "buffer", true, "each_process: 1 (64 bytes)"},
		{"a compiled program", "lib.alloc lib.blur", "program", true, "allow: any inside the library"},
		{"a buffer that it hands out", "lib.alloc lib.get", "buffer", true, "each_process: 1 (64 bytes)"},
		{"a context that it hands out", "lib.alloc lib.get", "context", false, "tests:"},
	} {
		l := leak{functions: c.functions, kind: c.kind, key: "kept", unused: !c.isUsedAgain}
		s := suite{"a": {l}, "b": {l}}
		content := fileAfter(t, "", s.runAll())
		_, after, _ := strings.Cut(content, "      - lib.alloc\n    called_from: a | ")
		if !strings.Contains(after, c.want) {
			t.Errorf("%s: got\n%s", c.name, content)
		}
		expectBlamed(t, c.name+", under another test", opened(t, content), s.run(words("b a")), "")
	}
}

func TestALibrarysCacheIsFilledByAnyTest(t *testing.T) {
	used, neverUsedAgain := cached("lib.build", 1), cached("lib.build", 2)
	s := suite{"a": {used}, "b": {used, neverUsedAgain}}
	b := stored(t, s.runAll())
	s["c"], s["d"] = s["b"], s["b"]
	expectBlamed(t, "more workers", b, s.run(words("c"), words("d")), "")
}

func TestTheFileNamesTheSameCallerInAnyOrder(t *testing.T) {
	s := suite{"a": {libraryLeak}, "b": {libraryLeak}}
	reversed := s.runAll()
	slices.Reverse(reversed.Leaks)
	reporttest.Expect(t, "the file", fileAfter(t, "", reversed), fileAfter(t, "", s.runAll()))
}

func TestARetainOfASharedContext(t *testing.T) {
	for function, want := range map[string]string{
		"lib.blur": "allow: any inside the library", // though the context is used again, each call adds a reference
		"lib.get":  "- a | lib.get();",              // the caller got the reference
	} {
		l := leak{functions: "lib.retain " + function, kind: "context", key: "shared", unused: function == "lib.get"}
		r := suite{"a": {l}, "b": {l}}.runAll()
		f := r.Leaks[0]
		f.References, f.Unbalanced = 1, []report.Reference{{Count: 1, Stack: f.Stack}}
		if content := fileAfter(t, "", reporttest.Placed(r)); !strings.Contains(content, want) {
			t.Errorf("%s: got\n%s", function, content)
		}
	}
}

func TestALibrarysCacheStaysOneForAllCallersAfterAnUpgrade(t *testing.T) {
	using := func(function string) suite {
		both := []leak{cached(function+" lib.gemm", 1), cached(function+" lib.gemm", 2)}
		return suite{"a": both, "b": both, "c": nil}
	}
	upgraded := using("lib.build2")
	b := opened(t, fileAfter(t, fileAfter(t, "", using("lib.build").runAll()), upgraded.run(words("a b"))))
	expectBlamed(t, "another test comes first", b, upgraded.run(words("b a c")), "")
}
