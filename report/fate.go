package report

// Fate is what the run showed of where a leak's objects can be released.
type Fate struct {
	// LastUses has the commonest few. Objects that are neither here nor Unused have a past that is not known.
	LastUses []LastUse `json:"last_uses"`
	Unused   uint64    `json:"unused"` // how many of the objects no call was ever given
	// Overwritten is the enqueue that stored its own event over most of the handles, which nothing used afterwards.
	Overwritten *Use     `json:"overwritten,omitempty"`
	Sibling     *Sibling `json:"sibling,omitempty"`
	// NeverSet says that the objects are user events that were put to use, and that one of the oldest has no status.
	NeverSet bool `json:"never_set,omitempty"`
}

// LastUse is the call that some of a leak's objects were given last.
type LastUse struct {
	Reference
	Repeated bool `json:"repeated"` // it ran more than once for one creation
}

// Sibling is the release of objects that are related to a leak's.
type Sibling struct {
	Use
	Relation string `json:"relation"`
	Kind     string `json:"kind"`
}

// The relations of a Sibling.
const (
	SameLine     = "line"     // the same line made them
	SameFunction = "function" // the same function made as many of them, and they outlived the leak's last use
	Mapped       = "mapped"   // the leak is a mapping of them
)
