package suppress

import (
	"bytes"
	"index/suffixarray"
	"slices"
)

// frameIndex finds the frames that a pattern matches. It tries only those that contain the pattern's rarest piece
// of text, so the time follows the sum of patterns and frames, and not their product.
type frameIndex struct {
	frames []*spelling
	users  [][]int // for each distinct text, the frames that have it
	starts []int   // where each text starts in the suffix array's data
	search *suffixarray.Index
	found  map[string][]int // the frames that have a piece
}

func newFrameIndex(frames []*spelling) *frameIndex {
	index := &frameIndex{frames: frames, found: map[string][]int{}}
	var data bytes.Buffer
	numbers := map[string]int{}
	for at, frame := range frames {
		for _, text := range frame.texts() {
			number, known := numbers[text]
			if !known {
				number = len(index.starts)
				numbers[text] = number
				index.starts, index.users = append(index.starts, data.Len()), append(index.users, nil)
				data.WriteString(text)
				data.WriteByte(0)
			}
			index.users[number] = append(index.users[number], at)
		}
	}
	index.search = suffixarray.New(data.Bytes())
	return index
}

// matching returns the frames that a pattern matches.
func (index *frameIndex) matching(p pattern) (frames []*spelling) {
	// The longest piece is the likeliest to occur nowhere, which ends the search.
	pieces := slices.SortedFunc(slices.Values(p.Pieces), func(a, b string) int { return len(b) - len(a) })
	fewest := index.lookUp(pieces[0])
	for _, piece := range pieces[1:] {
		if len(fewest) <= 1 || piece == "" {
			break
		}
		if other := index.lookUp(piece); len(other) < len(fewest) {
			fewest = other
		}
	}
	for _, at := range fewest {
		if p.matchesFrame(index.frames[at]) {
			frames = append(frames, index.frames[at])
		}
	}
	return frames
}

func (index *frameIndex) lookUp(piece string) []int {
	frames, known := index.found[piece]
	if known {
		return frames
	}
	offsets := index.starts // every text has the empty piece
	if piece != "" {
		offsets = index.search.Lookup([]byte(piece), -1)
	}
	for _, offset := range offsets {
		after, _ := slices.BinarySearch(index.starts, offset+1)
		frames = append(frames, index.users[after-1]...)
	}
	slices.Sort(frames)
	frames = slices.Compact(frames)
	index.found[piece] = frames
	return frames
}
