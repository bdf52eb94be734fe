// Package tally counts things, and remembers the order in which it met them.
package tally

import (
	"cmp"
	"slices"
)

// Of is a count for each key. Each leak has several, nearly all with one key or none, so those are kept small.
// The zero value is empty.
type Of[K comparable] struct{ filled *filled[K] }

type filled[K comparable] struct {
	keys      []K
	counts    []uint64
	positions map[K]int // nil while there are few keys
}

const fewKeys = 8

// position is where a key is among Keys, or -1.
func (t *Of[K]) position(key K) int {
	if t.filled == nil || t.filled.positions == nil {
		return slices.Index(t.Keys(), key)
	}
	if at, known := t.filled.positions[key]; known {
		return at
	}
	return -1
}

// Add raises a key's count. A count of 0 adds no key.
func (t *Of[K]) Add(key K, count uint64) {
	if at := t.position(key); at >= 0 {
		t.filled.counts[at] += count
	} else if count > 0 {
		t.filled = cmp.Or(t.filled, &filled[K]{})
		t.filled.append(key, count)
	}
}

func (f *filled[K]) append(key K, count uint64) {
	f.keys, f.counts = append(f.keys, key), append(f.counts, count)
	if len(f.keys) <= fewKeys {
		return
	}
	if f.positions == nil {
		f.positions = map[K]int{}
	}
	for at := len(f.positions); at < len(f.keys); at++ {
		f.positions[f.keys[at]] = at
	}
}

// Keys lists the keys in the order in which they came.
func (t *Of[K]) Keys() []K {
	if t.filled == nil {
		return nil
	}
	return t.filled.keys
}

// Count is 0 for a key that never came.
func (t *Of[K]) Count(key K) uint64 {
	if at := t.position(key); at >= 0 {
		return t.filled.counts[at]
	}
	return 0
}

// LargestFirst lists the keys by their counts.
func (t *Of[K]) LargestFirst() []K {
	keys := slices.Clone(t.Keys())
	slices.SortStableFunc(keys, func(a, b K) int { return cmp.Compare(t.Count(b), t.Count(a)) })
	return keys
}
