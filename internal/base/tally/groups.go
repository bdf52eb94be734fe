package tally

// Groups gathers the items that have the same key. The groups and their items keep the order of first occurrence.
func Groups[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	positions := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		at, known := positions[key]
		if !known {
			at, positions[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}
