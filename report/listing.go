package report

// Listing is how the user wants findings to be listed.
type Listing struct {
	ByStack bool // each finding is listed, and not each cause
	// Frames is how many frames of a stack the text shows. 0 lets the text choose.
	Frames int
	Folder string // the reader's. Paths below it are written relative to it
	// These patterns correct the guess of whose code a frame is.
	OwnCode, LibraryCode []string
}

// AllFrames is the value of Listing.Frames that folds and cuts nothing.
const AllFrames = -1
