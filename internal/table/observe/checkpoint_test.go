package observe

import (
	"bytes"
	"testing"

	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/wire"
)

// readsBack reports whether what one part writes is accepted by another.
func readsBack(t *testing.T, write, read func(snapshot.Codec)) bool {
	var data bytes.Buffer
	writer := wire.NewWriter(&data)
	write(snapshot.Codec{Codec: writer})
	if err := writer.Flush(); err != nil {
		t.Fatal(err)
	}
	reader := wire.NewReader(data.Bytes())
	read(snapshot.Codec{Codec: reader})
	return reader.Err() == nil
}

func TestMoreFailuresThanAreEverKeptMeanDamage(t *testing.T) {
	for count, isSound := range map[int]bool{maxFailingCallSites: true, maxFailingCallSites + 1: false} {
		shortages, builds := make([]snapshot.Shortage, count), make([]snapshot.FailedBuild, count)
		for _, f := range []*Failures{{Shortages: shortages}, {Builds: builds}} {
			if readsBack(t, f.Checkpoint, new(Failures).Checkpoint) != isSound {
				t.Errorf("%d shortages and %d builds: want accepted = %v", len(f.Shortages), len(f.Builds), isSound)
			}
		}
	}
}

func TestAThreadThatNoRecordCanNameMeansDamage(t *testing.T) {
	for id, isSound := range map[int]bool{threadLimit - 1: true, threadLimit: false} {
		var written, read Threads
		written.add(id, 7)
		code := func(threads *Threads) func(snapshot.Codec) {
			return func(c snapshot.Codec) { threads.Checkpoint(c.Codec) }
		}
		if readsBack(t, code(&written), code(&read)) != isSound {
			t.Errorf("thread %d: want accepted = %v", id, isSound)
		}
	}
}
