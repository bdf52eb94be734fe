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
			place := 1 + random.Uint32N(5)
			want := Step{Place: place, Mark: First, Latest: position}
			if random.IntN(4) == 0 {
				id, want = book.Overwrite(id, place), Step{Place: place, Mark: Overwritten}
			} else if id = book.Use(id, place, position); slices.Contains(past, place) {
				want.Mark = Again
			} else {
				past = append(past, place)
			}
			got, places := book.Last(id), slices.Collect(book.Places(id))
			got.Before = 0
			slices.Reverse(places)
			if got != want || !slices.Equal(places, past) {
				t.Fatalf("got %+v after %v, want %+v after %v", got, places, want, past)
			}
		}
	}
}

func TestALongTrailIsUnknownAndStaysSo(t *testing.T) {
	book, id := NewBook(), Unused
	for place := range uint32(2 * maxPlaces) {
		id = book.Use(id, place+1, 0)
	}
	if id = book.Uses(book.Overwrite(book.Use(id, 1, 0), 1)); id != Unknown || len(book.Steps) > maxPlaces+3 {
		t.Errorf("trail %d, and %d steps", id, len(book.Steps))
	}
}
