//go:build integration

package compatibility_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

var quietDotnet = []string{
	"DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1",
	"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
}

// compileCamera returns the words that run testdata/Camera.cs. It calls the compiler itself, which needs no packages.
func compileCamera(t *testing.T) []string {
	root, folder := filepath.Join(harness.Conda(t, "dotnet", "dotnet-sdk=8"), "lib", "dotnet"), t.TempDir()
	dotnet := append(slices.Clone(quietDotnet), filepath.Join(root, "dotnet"))
	runtime, program := only(t, root+"/shared/Microsoft.NETCore.App/*"), filepath.Join(folder, "Camera.dll")
	words := slices.Concat(dotnet,
		[]string{only(t, root+"/sdk/*/Roslyn/bincore/csc.dll"), "-optimize", "-out:" + program, "testdata/Camera.cs"})
	for _, assembly := range []string{"System.Private.CoreLib", "System.Runtime", "System.Console"} {
		words = append(words, "-reference:"+filepath.Join(runtime, assembly+".dll"))
	}
	harness.Must(t, harness.Command(t, words...))
	config := fmt.Sprintf(`{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": %q}}}`,
		filepath.Base(runtime))
	if err := os.WriteFile(filepath.Join(folder, "Camera.runtimeconfig.json"), []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	return append(dotnet, program)
}

func TestDotnet(t *testing.T) {
	camera := compileCamera(t)
	// So many frames that the runtime compiles each method again, and replaces Main in the middle of its loop.
	const frames = 300000
	want := map[string]uint64{
		"Camera.Allocate Camera.Careless Camera.Main": frames, "Camera.Allocate Camera.Background": 1,
	}
	check := func(t *testing.T, mode harness.Mode, variables ...string) {
		result, r := harness.Trace(t, mode, slices.Concat(variables, camera, []string{fmt.Sprint(frames)})...)
		got := map[string]uint64{}
		for _, leak := range r.Leaks {
			own := functionsOf(leak.Stack, func(f *report.Frame) bool {
				return f.Language == "dotnet" && f.Owner == report.Own
			})
			got[strings.Join(own, " ")] += leak.Count
		}
		if !maps.Equal(got, want) || len(r.Leaks) != len(want) || result.Status != 23 ||
			result.Out != fmt.Sprintln(frames) {
			t.Errorf("%d sites with %v, want %v; %+v", len(r.Leaks), got, want, result)
		}
		if !regexp.MustCompile(`Camera.Careless +Camera.dll`).MatchString(result.Err) ||
			strings.Contains(result.Err, "IL_STUB") {
			t.Errorf("the text does not name the callers:\n%s", result.Err)
		}
	}
	t.Run("run", func(t *testing.T) {
		traces := t.TempDir()
		check(t, harness.ByRun, "CLTRACE_TRACE_DIR="+traces)
		if maps, _ := filepath.Glob(traces + "/*/*.map"); len(maps) > 0 {
			t.Errorf("it left %q", maps)
		}
	})
	t.Run("optimized from the start", func(t *testing.T) { check(t, harness.ByRun, "DOTNET_TieredCompilation=0") })
	t.Run("preload", func(t *testing.T) {
		check(t, harness.ByPreload, "DOTNET_PerfMapEnabled=3", "DOTNET_PerfMapJitDumpPath="+t.TempDir())
	})
	t.Run("with no map", func(t *testing.T) {
		result, r := harness.Trace(t, harness.ByRun,
			slices.Concat([]string{"DOTNET_PerfMapEnabled=0"}, camera, []string{"10"})...)
		var count uint64
		for _, leak := range r.Leaks {
			count += leak.Count
			if len(leak.Stack) > 0 && leak.Stack[0].Brief() != "unknown code" {
				t.Errorf("the call is put down to %+v", leak.Stack[0])
			}
		}
		if count != 11 {
			t.Errorf("%d leaked, want 11\n%s", count, result.Err)
		}
	})
}
