package wire

// Bit is the number that stands for a truth value.
func Bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// Bit reads a truth value.
func (r *Reader) Bit() bool { return r.Below(2) == 1 }

// WriteList writes a count, and then each item.
func WriteList[T any](w *Writer, items []T, write func(T)) {
	w.Uint(uint64(len(items)))
	for _, item := range items {
		write(item)
	}
}

// ReadList reads what WriteList wrote.
func ReadList[T any](r *Reader, read func() T) (items []T) {
	for n := r.Len(); n > 0 && r.Err() == nil; n-- {
		items = append(items, read())
	}
	return items
}

// WriteOptional writes whether there is an item, and then the item.
func WriteOptional[T any](w *Writer, item *T, write func(T)) {
	w.Uint(Bit(item != nil))
	if item != nil {
		write(*item)
	}
}

// ReadOptional reads what WriteOptional wrote.
func ReadOptional[T any](r *Reader, read func() T) *T {
	if !r.Bit() {
		return nil
	}
	return new(read())
}
