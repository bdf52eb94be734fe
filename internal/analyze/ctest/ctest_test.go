package ctest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestName(t *testing.T) {
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		fileName: {Data: []byte(`# add_test(comment "/b/app" "one")
add_test(one "/b/app" "one")
add_test([=[a [[name]] (with) spaces]=] "/b/app" "say \"hi\"\n" "\$x")
if("${CTEST_CONFIGURATION_TYPE}" MATCHES "^([Dd][Ee][Bb][Uu][Gg])$")
  add_test(script "/src/run.sh" "two")
else()
  add_test(script "/src/run.sh" "two")
endif()
subdirs("sub")
subdirs(".")
subdirs("missing")`)},
		"sub/" + fileName: {Data: []byte(`include("found.cmake")
add_test(launched "env" "A=1" "/b/app" "three")
add_test(twin-1 "/b/app") add_test(twin-2 "/b/app")
add_test(on-path "clinfo" "-l")`)},
		"sub/found.cmake": {Data: []byte(`add_test( Blur.Edges /b/suite [==[--gtest_filter=Blur.Edges]==])`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	var finder Finder
	for command, want := range map[string]string{
		"/b/app|one":                         "one",
		"/b/app|say \"hi\"\n|$x":             "a [[name]] (with) spaces",
		"/bin/sh|/src/run.sh|two":            "script",
		"/b/app|three":                       "launched",
		"/b/app":                             "twin-1 or twin-2",
		"/usr/bin/clinfo|-l":                 "on-path",
		"/b/suite|--gtest_filter=Blur.Edges": "Blur.Edges",
		"/elsewhere/app|one":                 "",
	} {
		got := finder.Name(strings.Split(command, "|"), "/nowhere", filepath.Join(root, "sub", "app"))
		if got != want {
			t.Errorf("%q: got %q, want %q", command, got, want)
		}
	}
}
