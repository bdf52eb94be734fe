package snapshot

// Scan is what a search of a process's memory for its handles found.
// Objects are named by the position of their creation, because a driver reuses handles.
type Scan struct {
	// End is the position from which objects were not looked for. It is 0 if the scan could not be made.
	End     uint64
	Kept    map[uint64]int // an index into Holders for each object whose handle was found
	Holders []Holder
	// Obstacle says why an object whose handle was not found may not be lost. It is empty for a whole scan.
	Obstacle string
}

// KeepToo adds the objects that a variable held as the process began to shut down. A static map, or Python, frees its
// own memory before the scan and leaves the objects as they are.
func (s *Scan) KeepToo(atShutdown *Holders, handles []Handle) {
	indexes := map[int]int{}
	for _, h := range handles {
		index, isHeld := atShutdown.HolderOf(h.Position, h.References)
		if !isHeld || !h.Owned || h.Position >= s.End || !atShutdown.All[index].Root.isVariable() {
			continue
		}
		if _, isListed := indexes[index]; !isListed {
			indexes[index], s.Holders = len(s.Holders), append(s.Holders, atShutdown.All[index])
		}
		if s.Kept == nil {
			s.Kept = map[uint64]int{}
		}
		s.Kept[h.Position] = indexes[index]
	}
}

// Scanned is what a scan says of a group of objects. Those that it does not count were not judged.
type Scanned struct {
	Lost uint64
	Kept map[int]uint64 // how many each of Scan.Holders keeps
}

// Add counts the object made at a position. The scan may be nil.
func (s *Scanned) Add(scan *Scan, position uint64) {
	if scan == nil || position >= scan.End {
		return
	}
	if holder, kept := scan.Kept[position]; kept {
		if s.Kept == nil {
			s.Kept = map[int]uint64{}
		}
		s.Kept[holder]++
	} else if scan.Obstacle == "" {
		s.Lost++
	}
}

// Handle is a handle that the tracker knows, for a scan to look for.
type Handle struct {
	Value             uint64
	Position          uint64 // of its creation
	Site              uint32
	Bytes, References uint64
	Owned             bool
	Dead              bool // neither owned nor held, so its address may have been reused
	// IsPointer is set for SVM and mappings, whose handles point to the program's data and not to a driver's object.
	IsPointer bool
}
