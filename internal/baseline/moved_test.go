package baseline

import "testing"

func TestEdits(t *testing.T) {
	const line = "clCreateBuffer(context, 64);"
	old := leak{functions: "load", line: line}
	fixed := leak{functions: "load", line: "cl_mem kept = " + line, released: true}
	b := stored(t, suite{"a": {old}, "z": nil}.runAll())
	for _, c := range []struct {
		name   string
		leaks  []leak
		blamed string
	}{
		{"the line is edited", []leak{{functions: "load", line: "need(" + line + ")"}}, ""},
		{"the function is renamed", []leak{{functions: "load_all", line: line}}, ""},
		{"the line moves into a helper", []leak{{functions: "load_one load", line: line}}, ""},
		{"and is rewritten", []leak{{functions: "load_one load", line: "return clCreateBuffer(c, size);"}}, ""},
		{"and its caller is renamed", []leak{{functions: "load_one load_all", line: "return clCreateBuffer(c, size);"}}, ""},
		{"it leaks more after the move", []leak{{functions: "load_all", line: line},
			{functions: "load_all", line: line}}, "a"},
		{"it is copied", []leak{old, {functions: "save", line: line}}, "a"},
		{"it is fixed, and copied", []leak{fixed, {functions: "save", line: line}}, "a"},
		{"it is fixed, and a helper leaks", []leak{fixed, {functions: "helper load"}}, "a"},
		{"it is fixed, and the next line leaks",
			[]leak{{functions: "load", line: line, released: true}, {functions: "load"}}, "a"},
		{"its function makes other things now",
			[]leak{{functions: "load", kind: "event", released: true}, {functions: "save", line: line}}, "a"},
		{"another kind leaks", []leak{{functions: "load_all", line: line, kind: "image"}}, "a"},
	} {
		expectBlamed(t, c.name, b, suite{"a": c.leaks, "z": nil}.runAll(), c.blamed)
	}
	expectBlamed(t, "the same line in a shard without the old test", b,
		suite{"z": {{functions: "save", line: line}}}.runAll(), "z")
}

func TestTwoEqualLinesAreRenamedAtOnce(t *testing.T) {
	b := stored(t, suite{"a": {{functions: "load"}, {functions: "save"}}}.runAll())
	expectBlamed(t, "renamed", b, suite{"a": {{functions: "read"}, {functions: "write"}}}.runAll(), "")
}
