package symbols

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestCompilerOptions(t *testing.T) {
	for source, options := range map[string][]string{
		"app.c": {
			"-g", "-O2 -g", "-O2 -g1", "-O2 -gdwarf-4", "-O2 -gdwarf-2", "-O2 -g -gdwarf64", "-O2 -g -no-pie",
			"-O2 -g -flto", "-O2 -g -gz=zlib", "-O2 -g -gz=zlib-gnu", "-O2 -g -Wl,--compress-debug-sections=zstd",
			"-O2 -g -gsplit-dwarf", "-O2 -gdwarf-4 -gsplit-dwarf", "-O2 -g -Wl,--build-id=none",
			"-O2 -g -ffunction-sections -Wl,--gc-sections", "-O2 -gdwarf-4 -ffunction-sections -Wl,--gc-sections",
		},
		"app.cc": {
			"-g", "-g1", "-O2 -g", "-O2 -gdwarf-4", "-O2 -g -flto", "-O2 -g -gsplit-dwarf",
			"-O2 -g -fdebug-types-section", "-O2 -g -fdebug-types-section -gsplit-dwarf",
		},
	} {
		for _, flags := range options {
			t.Run(source+" "+flags, func(t *testing.T) {
				t.Parallel()
				p, r := build(t, source, flags+" -fno-exceptions"), resolver(t)
				p.wantLines(t, r)
				wantWarning(t, r, "")
			})
		}
	}
}

func TestInlinedFrames(t *testing.T) {
	p := build(t, "app.c", "-O2 -g")
	want := []Frame{
		{"inner", p.source, 8, true, ""}, {"middle", p.source, 10, true, ""}, {"exported", p.source, 21, false, ""},
	}
	r := resolver(t)
	for range 2 {
		got := r.Resolve(p.Module, p.probes[0].address)
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		clear(got) // must not reach the cache
	}
}

func TestAgreesWithAddr2line(t *testing.T) {
	for _, source := range []string{"app.c", "app.cc"} {
		p, r := build(t, source, "-O2 -gdwarf-4 -fno-exceptions"), resolver(t)
		text := elfFile(t, p.Path).Section(".text")
		command := []string{"addr2line", "-a", "-i", "-e", p.Path}
		for address := text.Addr; address < text.Addr+text.Size; address += 1 + text.Size/2000 {
			command = append(command, fmt.Sprintf("%x", address))
		}
		compared := 0
		for _, answer := range strings.Split("\n"+run(t, "", command...), "\n0x")[1:] {
			var address uint64
			must(fmt.Sscanf(answer, "%x", &address))
			var got, want []string
			for _, place := range regexp.MustCompile(`(?m)^/.*:\d+`).FindAllString(answer, -1) {
				want = append(want, filepath.Clean(place))
			}
			for _, frame := range r.Resolve(p.Module, address) {
				if frame.File != "" {
					got = append(got, fmt.Sprintf("%s:%d", frame.File, frame.Line))
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%#x: got %v, want %v", address, got, want)
			}
			compared += len(want)
		}
		if compared < 100 {
			t.Errorf("compared only %d frames", compared)
		}
	}
}

func TestWithoutAranges(t *testing.T) {
	p := build(t, "app.c", "-O2 -g")
	p.run(t, "objcopy -R .debug_aranges app")
	p.wantLines(t, resolver(t))
}

func TestGoProgram(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app")
	run(t, "testdata/cgo", "go", "build", "-buildvcs=false", "-buildmode=exe", "-o", path, ".")
	p, r := load(t, path, must(filepath.Abs("testdata/cgo/main.go"))), resolver(t)
	p.wantLines(t, r)
	wantWarning(t, r, "")
	p.run(t, "strip -g app")
	frames := resolver(t).Resolve(p.Module, p.probes[2].address)
	if !slices.Equal(frames, []Frame{{Function: "main.cold", File: p.source, Line: p.probes[2].line}}) {
		t.Errorf("Go's own table gave %v", frames)
	}
}

func TestSymbolTableGivesTheSameNames(t *testing.T) {
	for _, source := range []string{"app.c", "app.cc"} {
		for _, flags := range []string{"-O0", "-O2 -fno-inline", "-O2 -fno-inline -flto"} {
			p, r := build(t, source, flags+" -fno-exceptions"), resolver(t)
			for _, probe := range p.probes {
				want := strings.Replace(probe.function, "inner", "exported", 1)
				got := r.Resolve(p.Module, probe.address)
				if len(got) != 1 || got[0] != (Frame{Function: want, Symbol: got[0].Symbol}) {
					t.Errorf("%s: got %v, want %v", flags, got, want)
				}
			}
		}
	}
}

func TestStrippedFunctionsDoNotBorrowANeighboursName(t *testing.T) {
	p, r := build(t, "app.c", "-rdynamic -s"), resolver(t)
	want := map[string][]Frame{
		"inner": {{Function: "exported"}}, "exported": {{Function: "exported"}}, "main": {{Function: "main"}},
	}
	for _, probe := range p.probes {
		if got := r.Resolve(p.Module, probe.address); !slices.Equal(got, want[probe.function]) {
			t.Errorf("%s: got %v", probe.function, got)
		}
	}
}

const (
	separate  = "objcopy --only-keep-debug app app.dbg; strip app; "
	debuglink = separate + "objcopy --add-gnu-debuglink=app.dbg app; "
	rebuild   = "(echo; cat src/app.c) > src/new.c; gcc -g -D_GNU_SOURCE -o app src/new.c src/probe.c; "
)

func (p program) installByBuildID(t *testing.T, file string) {
	dir := "debug/.build-id/" + p.BuildID[:2]
	p.run(t, fmt.Sprintf("mkdir -p %s; mv %s %[1]s/%[3]s.debug", dir, file, p.BuildID[2:]))
}

func TestDebugLink(t *testing.T) {
	for _, id := range []string{"sha1", "none"} {
		p := build(t, "app.c", "-O2 -g -Wl,--build-id="+id)
		p.run(t, debuglink)
		p.Module = record(t, p.Path)
		for _, move := range []string{
			":", "mkdir .debug; mv app.dbg .debug", `mkdir -p "debug$PWD"; mv .debug/app.dbg "debug$PWD"`,
		} {
			p.run(t, move)
			p.wantLines(t, resolver(t, p.dir+"/debug"))
		}
		p.run(t, "cp "+build(t, "app.c", "-g").Path+" app.dbg")
		p.wantNothing(t, resolver(t))
		p.wantLines(t, resolver(t, p.dir+"/debug"))
	}
}

func TestDebugFileByBuildID(t *testing.T) {
	p := build(t, "app.c", "-O2 -g")
	p.run(t, separate)
	p.installByBuildID(t, "app.dbg")
	for _, step := range [][2]string{{":", ""}, {rebuild, "rebuilt"}, {"rm app", "missing"}} {
		p.run(t, step[0])
		r := resolver(t, p.dir+"/debug")
		p.wantLines(t, r)
		wantWarning(t, r, step[1])
	}
}

func TestSharedDebugFile(t *testing.T) {
	p := build(t, "app.cc", "-O2 -g -fno-exceptions")
	p.run(t, separate+"cp app.dbg twin.dbg; mkdir -p debug/.dwz;"+
		"dwz -m debug/.dwz/shared.debug -M /usr/lib/debug/.dwz/shared.debug app.dbg twin.dbg;"+
		"objcopy --compress-debug-sections app.dbg")
	p.installByBuildID(t, "app.dbg")
	r := resolver(t, p.dir+"/debug")
	p.wantLines(t, r)
	wantWarning(t, r, "")

	p.run(t, "rm debug/.dwz/shared.debug")
	r = resolver(t, p.dir+"/debug")
	if frames := r.Resolve(p.Module, p.probes[0].address); len(frames) == 0 || frames[0].Line != p.probes[0].line {
		t.Errorf("without the shared file, got %v", frames)
	}
	wantWarning(t, r, "shared.debug")
}

func TestSplitFileGoneOrStale(t *testing.T) {
	for _, change := range []string{"rm *.dwo", "cp app-probe.dwo app-app.dwo; cp app-probe.dwo app.dwo"} {
		p := build(t, "app.c", "-O2 -g -gsplit-dwarf")
		p.run(t, change)
		p.probes = p.probes[1:] // the first is inlined
		r := resolver(t)
		p.wantLines(t, r)
		wantWarning(t, r, "split debug file")
	}
}

func TestSplitFileOfALaterBuildIsPassedOver(t *testing.T) {
	p := build(t, "app.c", "-O2 -g -gsplit-dwarf")
	p.run(t, "mkdir kept; cp app *.dwo kept; cp app-probe.dwo app-app.dwo")
	p.Path = filepath.Join(p.dir, "kept", "app")
	r := resolver(t)
	p.wantLines(t, r)
	wantWarning(t, r, "")
}

func TestUnusableModules(t *testing.T) {
	for _, test := range []struct{ flags, change, warning string }{
		{"-g", rebuild, "rebuilt"},
		{"-g -Wl,--build-id=none", "touch -d 2001-01-01 app", "rebuilt"},
		{"-g -Wl,--build-id=none", "cp -p app old; echo >> app; touch -r old app", "rebuilt"},
		{"-g", "rm app", "missing"},
		{"-g", "rm app; mkfifo app", "not a regular file"},
		{"-g", "truncate -s 5000 app", "damaged"},
	} {
		p, r := build(t, "app.c", test.flags), resolver(t)
		p.run(t, test.change)
		p.wantNothing(t, r)
		wantWarning(t, r, test.warning)
	}
}

func TestBuildIDOutranksSizeAndTime(t *testing.T) {
	p := build(t, "app.c", "-g")
	p.Size, p.ModTime = 1, 1
	p.wantLines(t, resolver(t))
}

func TestMemoryWithoutAFileIsNoProblem(t *testing.T) {
	r := resolver(t)
	for _, path := range []string{"", "[vdso]", "linux-vdso.so.1"} {
		program{Module: Module{Path: path}, probes: []probe{{address: 0x1000}}}.wantNothing(t, r)
	}
	wantWarning(t, r, "")
}

func TestSource(t *testing.T) {
	p := build(t, "app.c", "-g")
	script := filepath.Join(p.dir, "train.py")
	check(os.WriteFile(script, []byte("\t first \r\n"+strings.Repeat("é", 500)+"\nlast"), 0o600))
	p.run(t, "touch -d 2001-01-01 src/app.c; touch -d tomorrow src/probe.c; mkfifo fifo; echo x > huge; "+
		"truncate -s 1G huge")
	r := resolver(t)
	for _, test := range []struct {
		module Module
		file   string
		line   int
		want   string
	}{
		{p.Module, p.source, 21, "middle();"},
		{Module{Path: p.Path}, p.source, 21, "middle();"},
		{p.Module, p.dir + "/src/probe.c", 1, ""},
		{Module{Path: p.Path, BuildID: "0123"}, p.source, 21, ""},
		{Module{}, script, 1, "first"},
		{Module{}, script, 2, strings.Repeat("é", maxLineRunes) + "…"},
		{Module{}, script, 3, "last"},
		{Module{}, script, 4, ""},
		{Module{}, script, 0, ""},
		{Module{}, p.dir + "/fifo", 1, ""},
		{Module{}, p.dir + "/huge", 1, ""},
		{Module{}, p.dir + "/absent", 1, ""},
		{Module{}, "testdata/app.c", 1, ""},
	} {
		if got := r.Source(test.module, test.file, test.line); got != test.want {
			t.Errorf("%s:%d is %q, want %q", test.file, test.line, got, test.want)
		}
	}
}
