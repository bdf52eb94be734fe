package symbols

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// BenchmarkLargeProgram resolves 10,000 sites, spread over every unit of a
// program with over 100 MB of debug information. One unit is compiled, and
// linked many times.
func BenchmarkLargeProgram(b *testing.B) {
	const units, functions, structs = 500, 20, 1000
	var source strings.Builder
	for i := range structs {
		fmt.Fprintf(&source, "struct s%d { int a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t; };\n", i)
	}
	for i := range functions {
		fmt.Fprintf(&source, "__attribute__((used)) static int site%d(int n) { return n * %[1]d; }\n", i)
	}
	dir := b.TempDir()
	check(os.WriteFile(filepath.Join(dir, "unit.c"), []byte(source.String()), 0o600))
	run(b, dir, "gcc", "-c", "-g", "-fno-eliminate-unused-debug-types", "unit.c")
	run(b, dir, append([]string{"gcc", "-shared", "-o", "plain"}, slices.Repeat([]string{"unit.o"}, units)...)...)
	run(b, dir, "objcopy", "--compress-debug-sections=zlib", "plain", "zlib")

	for _, name := range []string{"plain", "zlib"} {
		b.Run(name, func(b *testing.B) {
			m := record(b, filepath.Join(dir, name))
			file := elfFile(b, m.Path)
			var sites []uint64
			for _, symbol := range must(file.Symbols()) {
				if strings.HasPrefix(symbol.Name, "site") {
					sites = append(sites, symbol.Value+symbol.Size/2)
				}
			}
			resolveAfresh(b, m, sites)
			b.ReportMetric(float64(len(sites)), "sites")
			b.ReportMetric(float64(file.Section(".debug_info").Size)/1e6, "debug-MB")
		})
	}
}

func BenchmarkSmallProgram(b *testing.B) {
	p := build(b, "app.c", "-O2 -g")
	var sites []uint64
	for _, probe := range p.probes {
		sites = append(sites, probe.address)
	}
	resolveAfresh(b, p.Module, sites)
}

func resolveAfresh(b *testing.B, m Module, sites []uint64) {
	b.ReportAllocs()
	for b.Loop() {
		r := New(nil)
		for _, site := range sites {
			if frames := r.Resolve(m, site); len(frames) == 0 || frames[0].Line == 0 {
				b.Fatalf("%#x: got %v, with warnings %q", site, frames, r.Warnings())
			}
		}
		r.Close()
	}
}
