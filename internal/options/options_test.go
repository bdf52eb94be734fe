package options

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func noFlags(string) bool { return false }

func TestVariablesSetOptions(t *testing.T) {
	got, want := New(), New()
	err := got.ReadEnvironment([]string{
		"CLTRACE_JSON=a=b.json", "CLTRACE_EXIT_CODE=0", "CLTRACE_FAIL_ON=Leak, growth", "CLTRACE_MAX_PEAK_BYTES=2KiB",
		"CLTRACE_SUPPRESSIONS=a.supp::builtin:opencv:b.supp", "CLTRACE_ALLOW_NO_OPENCL=ON", "CLTRACE_INTERVAL=0.5",
		"CLTRACE_BASELINE=", "CLTRACE_HOME=/opt", "CLTRACE_RUN=/tmp/run", "JSON=x",
	}, Run|Top, noFlags)
	want.Outputs["json"], want.ExitCode, want.FailOn, want.MaxPeakBytes = "a=b.json", new(0),
		[]string{"leak", "growth"}, new(uint64(2048))
	want.Suppressions, want.AllowNoOpenCL, want.Interval = []string{"a.supp", "builtin:opencv", "b.supp"},
		true, time.Second/2
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestVariablesYieldToFlagsAndToScope(t *testing.T) {
	o := New()
	err := o.ReadEnvironment([]string{"CLTRACE_EXIT_CODE=bad", "CLTRACE_INTERVAL=bad"}, Run, func(name string) bool {
		return name == "exit-code"
	})
	if err != nil || !reflect.DeepEqual(o, New()) {
		t.Errorf("got %+v, %v", o, err)
	}
}

func TestFailOnNoneIsNotTheDefault(t *testing.T) {
	o := New()
	if err := o.ReadEnvironment([]string{"CLTRACE_FAIL_ON=none"}, Run, noFlags); err != nil || o.FailOn == nil ||
		len(o.FailOn) > 0 {
		t.Errorf("got %#v, %v", o.FailOn, err)
	}
}

func TestBadVariablesAreNamed(t *testing.T) {
	for _, entry := range []string{
		"CLTRACE_EXIT_CODE=-1", "CLTRACE_FAIL_ON=leak,", "CLTRACE_MAX_LEAKED_OBJECTS=1.5",
		"CLTRACE_MAX_LEAKED_BYTES=-1",
		"CLTRACE_RELEASE_LEAKS=2", "CLTRACE_LOG_LEVEL=loud", "CLTRACE_INTERVAL=-1", "CLTRACE_ITERATIONS=x",
		"CLTRACE_SUPRESSIONS=x", "CLTRACE_EXITCODE=1", "CLTRACE_json=x",
	} {
		name, _, _ := strings.Cut(entry, "=")
		if err := New().ReadEnvironment([]string{entry}, Run|Top, noFlags); err == nil ||
			!strings.Contains(err.Error(), name) {
			t.Errorf("%s gave %v", entry, err)
		}
	}
}

func TestEachOptionIsDeclaredOnce(t *testing.T) {
	seen := map[string]bool{RunVariable: true}
	for _, option := range New().Table() {
		if seen[option.Variable()] || option.Help == "" || option.Scope == 0 || option.Set("") == nil {
			t.Errorf("%s is repeated, lacks help or a scope, or takes an empty value", option.Name)
		}
		seen[option.Variable()] = true
	}
}
