package symbols

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"
)

func TestDamageCostsOnlySymbols(t *testing.T) {
	for seed, flags := range []string{
		"-g", "-gdwarf-4", "-g -gz", "-g -Wl,--compress-debug-sections=zstd", "-g -gsplit-dwarf",
	} {
		p := build(t, "app.cc", "-O2 -fno-exceptions "+flags)
		original := must(os.ReadFile(p.Path))
		targets := [][2]int{{0, 1024}, {int(le.Uint64(original[0x28:])), len(original)}} // the headers
		for _, s := range elfFile(t, p.Path).Sections {
			if s.FileSize > 0 && (s.Flags&elf.SHF_ALLOC == 0 || s.Type == elf.SHT_NOTE) {
				targets = append(targets, [2]int{int(s.Offset), int(s.Offset + s.FileSize)})
			}
		}
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		warned := 0
		for round := range 200 {
			check(os.WriteFile(p.Path, damage(random, original, targets[random.IntN(len(targets))]), 0o600))
			before := allocated()
			r := New(nil)
			for _, probe := range p.probes {
				r.Resolve(p.Module, probe.address)
			}
			warnings := r.Warnings()
			r.Close()
			// A memory fault is recovered here, but would be fatal in a traced program.
			if len(warnings) > 1 || strings.Contains(fmt.Sprint(warnings), "invalid memory address") {
				t.Fatalf("%s, round %d: %q", flags, round, warnings)
			}
			if used := allocated() - before; used > 64<<20 {
				t.Fatalf("%s, round %d: allocated %d bytes", flags, round, used)
			}
			warned += len(warnings)
		}
		if warned == 0 {
			t.Errorf("%s: no damage was noticed", flags)
		}
	}
}

func damage(random *rand.Rand, original []byte, target [2]int) []byte {
	data := bytes.Clone(original)
	part := data[target[0]:target[1]]
	for range 1 + random.IntN(4) {
		rest := part[random.IntN(len(part)):]
		fill := []byte{0, 0x7f, 0x80, 0xff, byte(random.Uint32()), byte(random.Uint32())}[random.IntN(6)]
		copy(rest, bytes.Repeat([]byte{fill}, []int{1, 1, 4, 8, 100}[random.IntN(5)]))
	}
	return data
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func TestDamagedDWARFLeavesTheSymbolTable(t *testing.T) {
	p, r := build(t, "app.c", "-g"), resolver(t)
	p.run(t, "echo nonsense > junk; objcopy --update-section .debug_info=junk app")
	last := p.probes[len(p.probes)-1]
	if frames := r.Resolve(p.Module, last.address); len(frames) != 1 || frames[0] != (Frame{Function: "main"}) {
		t.Errorf("got %v", frames)
	}
	wantWarning(t, r, "damaged")
}

func TestChangedWhileOpen(t *testing.T) {
	for change, warning := range map[string]string{
		"truncate -s 100 app":                           "damaged",
		"cp " + build(t, "app.c", "-O1 -g").Path + " .": "rebuilt",
	} {
		p, r := build(t, "app.c", "-g"), resolver(t)
		r.Resolve(p.Module, 0) // opens the module
		p.run(t, change)
		p.wantNothing(t, r)
		wantWarning(t, r, warning)
	}
}
