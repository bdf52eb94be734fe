package calls_test

import (
	"path/filepath"
	"testing"

	"cltrace/test/harness"
)

const loader = "libOpenCL.so.1"

// What work in loading.c does, and what simple.c does.
var (
	work = want{
		findings: []string{"buffer 1 512 work", "event 1 0 work"},
		created:  map[string]uint64{"context": 1, "queue": 1, "buffer": 2, "event": 1},
	}
	simple = want{findings: []string{"buffer 1 40 main"}, created: map[string]uint64{"context": 1, "buffer": 4}}
)

func loading(t *testing.T) string { return build(t, "loading", "loading.c") }

func plugin(t *testing.T, name, leak string, libraries ...string) string {
	return library(t, name, "plugin.c", append([]string{"-DLEAK=" + leak}, libraries...)...)
}

func TestLookups(t *testing.T) {
	scenarios := map[string]want{
		"with_no_layers": work, "in_default_scope": work, "in_next_scope": work, "in_program_scope": work,
		"missing_names": work,
	}
	each(t, scenarios, func(t *testing.T, scenario string, w want) {
		t.Run("loader", func(t *testing.T) { w.check(t, icd(mock(t)), loading(t), scenario, loader) })
		t.Run("vendor", func(t *testing.T) { w.check(t, loading(t), scenario, looseMock(t)) })
	})
}

func TestDlvsym(t *testing.T) {
	t.Parallel()
	work.check(t, icd(mock(t)), loading(t), "with_dlvsym", loader)
}

// Untraced, a private loader leaves the driver's table pointing at the driver. Traced, it points at the preload.
func TestDispatchTableBoundToThePreload(t *testing.T) {
	t.Parallel()
	driver := icd(looseMock(t))
	t.Run("dlsym", func(t *testing.T) { work.check(t, driver, loading(t), "with_dlsym", loader) })
	t.Run("no layers", func(t *testing.T) {
		work.check(t, driver, loading(t), "with_no_layers", loader)
	})
	t.Run("plugin", func(t *testing.T) {
		first := plugin(t, "first.so", "first", "-lOpenCL")
		finds("buffer 4 128 first").check(t, driver, loading(t), "plugins_together", first, first)
		finds("buffer 1 32 first").check(t, driver, loading(t), "deep_bound_plugin", first)
	})
}

func TestLoaderClosedAndReopened(t *testing.T) {
	t.Parallel()
	finds("buffer 3 1536 work", "event 3 0 work").in(allModes...).check(t, icd(mock(t)), loading(t), "reopened", loader)
}

func TestStubLibrary(t *testing.T) {
	each(t, map[string]string{"by another name": "libstub.so", "by the loader's name": "libOpenCL-stub.so"},
		func(t *testing.T, _, name string) {
			program := build(t, "simple."+name, "simple.c", library(t, name, "stub.c"))
			t.Run("loader", func(t *testing.T) { simple.check(t, icd(mock(t)), "STUB_TARGET="+loader, program) })
			t.Run("vendor", func(t *testing.T) { simple.check(t, "STUB_TARGET="+mock(t), program) })
			t.Run("loose vendor", func(t *testing.T) { simple.check(t, "STUB_TARGET="+looseMock(t), program) })
		})
}

func TestStubsInsideTheirUser(t *testing.T) {
	t.Parallel()
	program := build(t, "stub_user", "stub_user.c", library(t, "libstubbed.so", "stub.c", "-DWITH_USER"))
	result, r := harness.Trace(t, harness.ByRun, icd(mock(t)), "STUB_TARGET="+loader, program)
	if len(r.Leaks) != 1 || r.Leaks[0].Bytes != 64 || len(r.Errors) > 0 {
		t.Errorf("%+v", result)
	}
}

// The mock driver aborts if it is given the other one's handle.
func TestPrivatePluginsWithDifferentLibraries(t *testing.T) {
	t.Parallel()
	first, second := plugin(t, "first.mock.so", "first", mock(t)), plugin(t, "other.loose.so", "other", looseMock(t))
	finds("buffer 2 64 first", "buffer 2 64 other").check(t, loading(t), "plugins_together", first, second)
}

func TestPluginLooksUpItsPrivateLibrary(t *testing.T) {
	t.Parallel()
	finds("buffer 2 32 look_up").check(t, loading(t), "plugin_looks_up", plugin(t, "first.mock.so", "first", mock(t)))
}

func TestDeepBoundPlugin(t *testing.T) {
	t.Parallel()
	finds("buffer 1 32 first").in(allModes...).check(t, icd(mock(t)), loading(t), "deep_bound_plugin",
		plugin(t, "first.so", "first", "-lOpenCL"))
}

func TestPluginsAtOneAddress(t *testing.T) {
	t.Parallel()
	first, second := plugin(t, "first.so", "first", "-lOpenCL"), plugin(t, "other.so", "other", "-lOpenCL")
	finds("buffer 3 96 first", "buffer 2 64 other").check(t, icd(mock(t)), loading(t), "plugins_in_turn", loader,
		first, second)
}

func TestLookAlikeLibraryIsLeftAlone(t *testing.T) {
	t.Parallel()
	work.check(t, loading(t), "look_alike", mock(t), plugin(t, "first.mock.so", "first", mock(t)))
}

func TestWeakReferenceWithNoLibrary(t *testing.T) {
	t.Parallel()
	for _, mode := range harness.Modes {
		result := harness.Run(t, mode.Words("CLTRACE_ALLOW_NO_OPENCL=1", loading(t), "weak_reference")...)
		if result.Status != 0 || result.Out != "no OpenCL\n" {
			t.Errorf("%s: %+v", mode, result)
		}
	}
}

func TestBesideAnotherLayer(t *testing.T) {
	t.Parallel()
	other, program := library(t, "libother.so", "layer.c", "-O2"), linked(t, "simple.c")
	simple.check(t, icd(mock(t)), "OPENCL_LAYERS="+other, program)
	untraced, ours := harness.Run(t, icd(mock(t)), "OPENCL_LAYERS="+other, program), harness.Library()
	link := filepath.Join(t.TempDir(), "link.so")
	harness.Must(t, harness.Command(t, "ln", "-s", ours, link))
	for _, layers := range []string{other + ":" + ours, ours + ":" + other, link + ":" + other} {
		for _, mode := range allModes {
			result, r := harness.Trace(t, mode, icd(mock(t)), "env", "OPENCL_LAYERS="+layers, program)
			simple.judge(t, result, r)
			if result.Out == "" || result.Out != untraced.Out {
				t.Errorf("%s with %s: the other layer printed %q, but alone %q", mode, layers, result.Out, untraced.Out)
			}
		}
	}
}

// One of the layers calls its own functions, and the other jumps to them.
func TestBesideTwoLayersThatCallThemselves(t *testing.T) {
	t.Parallel()
	layers := library(t, "libcalling.so", "layer.c", "-O0") + ":" + library(t, "libother.so", "layer.c", "-O2")
	simple.check(t, icd(mock(t)), "OPENCL_LAYERS="+layers, linked(t, "simple.c"))
}
