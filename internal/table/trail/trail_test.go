package trail

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTrailsAgreeWithPlainLists(t *testing.T) {
	random, book := rand.New(rand.NewPCG(1, 2)), NewBook()
	for range 500 {
		id, past := Unused, []uint32{}
		for position := range random.Uint64N(12) {
			callSite := 1 + random.Uint32N(4) // more could pass maxEndingAlike
			want := Step{CallSite: callSite, Mark: First, Latest: position}
			if random.IntN(4) == 0 {
				id, want = book.Overwrite(id, callSite), Step{CallSite: callSite, Mark: Overwritten}
			} else if id = book.Use(id, callSite, position); slices.Contains(past, callSite) {
				want.Mark = Again
			} else {
				past = append(past, callSite)
			}
			got, callSites := book.Last(id), slices.Collect(book.CallSites(id))
			got.Before = 0
			slices.Reverse(callSites)
			if got != want || !slices.Equal(callSites, past) {
				t.Fatalf("got %+v after %v, want %+v after %v", got, callSites, want, past)
			}
		}
	}
}

func TestALongTrailIsUnknownAndStaysSo(t *testing.T) {
	book, id := NewBook(), Unused
	for callSite := range uint32(2 * maxCallSites) {
		id = book.Use(id, callSite+1, 0)
	}
	if id = book.Uses(book.Overwrite(book.Use(id, 1, 0), 1)); id != Unknown || len(book.Steps) > maxCallSites+3 {
		t.Errorf("trail %d, and %d steps", id, len(book.Steps))
	}
}

func TestCallSitesInRandomOrderLeaveRoomForOthers(t *testing.T) {
	random, book := rand.New(rand.NewPCG(3, 4)), NewBook()
	for range 30_000 {
		id := Unused
		for range 6 {
			id = book.Use(id, 1+random.Uint32N(30), 0)
		}
	}
	if book.Use(Unused, 31, 0) == Unknown || len(book.Steps) > 31*maxEndingAlike {
		t.Errorf("the book has %d steps", len(book.Steps))
	}
}
