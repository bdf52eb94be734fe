package tracker_test

import (
	"io"
	"math/rand/v2"
	"testing"

	"cltrace/internal/analyze"
	"cltrace/internal/conclude"
	"cltrace/internal/symbols"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
	"cltrace/internal/trace/wire"
	"cltrace/report"
	"cltrace/report/text"
)

// applyBytes reads a type, a length and a byte for each field. The bytes stand for
// few enough values that records meet one another.
func applyBytes(p *program, script []byte) {
	for len(script) >= 2 {
		what, length := record.Type(script[0]%64), min(len(script)-2, 1+int(script[1]%8))
		fields := make([]uint64, length)
		for i, b := range script[2 : 2+length] {
			switch {
			case i == sitePosition(what):
				fields[i] = uint64(int(b)%len(calls.Table))<<32 | uint64(script[1]>>6)
			case b >= 250:
				fields[i] = -uint64(b - 249)
			case b >= 240:
				fields[i] = uint64(b-242)<<48 | 1
			default:
				fields[i] = uint64(b % 6)
			}
		}
		r := record.New(p.position, what, fields...)
		p.table.Apply(p.position, r)
		p.position, script = p.position+uint64(len(r)), script[2+length:]
	}
}

// sitePosition is where most types of record have their site.
func sitePosition(what record.Type) int {
	switch what {
	case record.TypeHold, record.TypeDetail, record.TypeAwait, record.TypeLend, record.TypeUnknownCall:
		return -1
	case record.TypeUse, record.TypeUseList, record.TypeUsePointer, record.TypeBadArguments:
		return 0
	}
	return 1
}

// useFully does all that the follower does with a table.
func useFully(p *program) {
	for handle := range uint64(6) {
		p.table.Unreturned(handle)
	}
	p.table.Owed()
	process := &snapshot.Process{Table: p.table.Snapshot(0), Exited: true}
	for id, module := range process.Modules {
		module.Path = "testdata/absent" // random paths are not to be opened
		process.Modules[id] = module
	}
	resolver := symbols.New(nil)
	defer resolver.Close()
	built := new(conclude.Steps).Run(analyze.Snapshots([]*snapshot.Process{process}, resolver))
	if err := text.Write(io.Discard, built, text.Style{}); err != nil {
		p.Fatal(err)
	}
	if err := report.WriteJSON(io.Discard, built); err != nil {
		p.Fatal(err)
	}
}

func randomScript(seed uint64, size int) []byte {
	script, random := make([]byte, size), rand.New(rand.NewPCG(seed, 2))
	for i := range script {
		script[i] = byte(random.Uint32())
	}
	return script
}

func FuzzApply(f *testing.F) {
	for seed := range uint64(100) {
		f.Add(randomScript(seed, 200*int(1+seed%30)))
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		p := newProgram(t)
		applyBytes(p, script[:len(script)/2])
		p.reload()
		applyBytes(p, script[len(script)/2:])
		useFully(p)
		p.reload()
	})
}

func decodeAndUse(t *testing.T, checkpoint, script []byte) {
	p, in := newProgram(t), wire.NewReader(checkpoint)
	p.table.Checkpoint(in)
	if in.Err() != nil {
		if s := p.table.Snapshot(0); len(s.Sites)+len(s.Leaks)+len(s.Errors) > 0 {
			t.Fatalf("a refused checkpoint left %+v", s)
		}
	}
	useFully(p)
	p.position = 1 << 40
	applyBytes(p, script)
	useFully(p)
}

func sampleCheckpoint(t testing.TB, seed uint64) []byte {
	p := newProgram(t)
	applyBytes(p, randomScript(seed, 1000))
	return p.checkpoint()
}

func FuzzDecode(f *testing.F) {
	for seed := range uint64(10) {
		f.Add(sampleCheckpoint(f, seed), randomScript(seed, 300))
	}
	f.Fuzz(decodeAndUse)
}

func TestDamagedCheckpointsAreRefusedOrHarmless(t *testing.T) {
	eachSeed(t, 10, func(t *testing.T, seed uint64) {
		whole, random := sampleCheckpoint(t, seed), rand.New(rand.NewPCG(seed, 3))
		for range 150 {
			damaged := append([]byte(nil), whole...)
			damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
			decodeAndUse(t, damaged, randomScript(seed, 300))

			in := wire.NewReader(whole[:random.IntN(len(whole))])
			newProgram(t).table.Checkpoint(in)
			if in.Err() == nil {
				t.Fatal("a cut checkpoint was accepted")
			}
		}
	})
}
