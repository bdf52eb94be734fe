package wire

import "math"

// List codes a count, and then each item.
func List[S ~[]T, T any](c *Codec, items *S, code func(*T)) {
	count := c.Count(len(*items))
	if c.Reads() {
		*items = nil
	}
	for i := 0; i < count && c.err == nil; i++ {
		if c.Reads() {
			*items = append(*items, *new(T))
		}
		code(&(*items)[i])
	}
}

// Words is List for numbers, and much faster.
func (c *Codec) Words(words *[]uint64) {
	if count := c.Count(len(*words)); c.Reads() {
		*words = make([]uint64, count)
		for i := range *words {
			(*words)[i] = c.get(math.MaxUint64)
		}
		return
	}
	for _, word := range *words {
		c.put(word)
	}
}

// Items is List for what is not kept in a slice. When reading, it hands each item to add, unless there was an error.
func Items[T any](c *Codec, items []T, code func(*T), add func(T)) {
	if List(c, &items, code); c.Reads() {
		for i := 0; i < len(items) && c.err == nil; i++ {
			add(items[i])
		}
	}
}

// Map codes a count, and then each key with its value, in any order. It reads into a map that is empty or nil.
func Map[M ~map[K]V, K comparable, V any](c *Codec, entries *M, code func(*K, *V)) {
	var key K
	var value V
	count := c.Count(len(*entries))
	if !c.Reads() {
		for key, value = range *entries {
			code(&key, &value)
		}
		return
	}
	if count > 0 && *entries == nil {
		*entries = M{}
	}
	for ; count > 0 && c.err == nil; count-- {
		key, value = *new(K), *new(V)
		code(&key, &value)
		(*entries)[key] = value
	}
}

// Set codes a map whose values are all true, as a list of its keys.
func Set[K comparable](c *Codec, keys *map[K]bool, code func(*K)) {
	Map(c, keys, func(key *K, isIn *bool) {
		code(key)
		*isIn = true
	})
}

// Optional codes whether there is an item, and then the item.
func Optional[T any](c *Codec, item **T, code func(*T)) {
	isThere := *item != nil
	if c.Bools(&isThere); isThere {
		code(Target(item))
	}
}

// Target returns what a pointer points to. One that is nil, as it is before it has been read, is given a new value.
func Target[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}
