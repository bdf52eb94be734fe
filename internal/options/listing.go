package options

import (
	"errors"
	"strings"

	"cltrace/report"
)

// listingOptions say how findings are grouped, placed and shown.
var listingOptions = []Option{
	{Name: "group-by", Value: "WHAT", Scope: writing | watching, set: setGroupBy,
		Help: "What is listed, and what a baseline compares: cause (the default) or stack"},
	{Name: "own-code", Value: "PATTERN", Scope: writing | watching, List: true,
		Help: "Take the functions, source files and binaries that match for your own code, " +
			"in which findings are placed",
		set: func(o *Options, v string) error { o.Listing.OwnCode = append(o.Listing.OwnCode, v); return nil }},
	{Name: "library-code", Value: "PATTERN", Scope: writing | watching, List: true,
		Help: "Take those that match for a library, so that findings are placed in its callers",
		set: func(o *Options, v string) error {
			o.Listing.LibraryCode = append(o.Listing.LibraryCode, v)
			return nil
		}},
	{Name: "frames", Value: "N", Scope: writing, set: setFrames,
		Help: "Show this many frames of each stack in the text, your own first; or all, which folds nothing"},
	{Name: "sort", Value: "COLUMN", Scope: Top, set: setSort,
		Help: "Order the rows by worst (the default: growing first, then by real cost), bytes, count or rate"},
}

func setGroupBy(o *Options, value string) error {
	what, err := oneOf(value, "cause", "stack")
	o.Listing.ByStack = what == "stack"
	return err
}

func setFrames(o *Options, value string) error {
	if strings.EqualFold(strings.TrimSpace(value), "all") {
		o.Listing.Frames = report.AllFrames
		return nil
	}
	count, err := parseCount(value)
	if err != nil || count == 0 {
		return errors.New("use a whole number, 1 or more, or all")
	}
	o.Listing.Frames = int(min(count, 1<<20))
	return nil
}

func setSort(o *Options, value string) (err error) {
	o.Sort, err = oneOf(value, "worst", "bytes", "count", "rate")
	return err
}
