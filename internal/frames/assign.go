package frames

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cltrace/report"
)

// Assign decides whose code each frame of a report is, from the guess, the user's patterns and the folders of this
// machine, and how its file opens. It returns a note for each pattern that matched no frame, and so is most likely
// misspelt.
func Assign(r *report.Report) (unused []report.Note) {
	o := newOwners(r.Listing)
	for _, f := range r.Frames {
		f.Owner, f.Opens = o.of(f), opensAs(f, r.Listing.Folder)
	}
	for _, p := range o.patterns {
		if !p.matched {
			unused = append(unused, report.Note{
				Type:    report.NoteUnusedPattern,
				Message: fmt.Sprintf("--%s-code %s matches no function, source file or binary", p.owner, p.text),
			})
		}
	}
	return unused
}

type owners struct {
	patterns []*codePattern  // the longest first
	inConda  map[string]bool // by folder
}

type codePattern struct {
	Pattern
	text    string
	owner   report.Owner
	matched bool
}

func newOwners(listing report.Listing) *owners {
	o := &owners{inConda: map[string]bool{}}
	add := func(owner report.Owner, patterns []string) {
		for _, text := range patterns {
			o.patterns = append(o.patterns, &codePattern{Pattern: ParsePattern(fromHere(text)), text: text, owner: owner})
		}
	}
	add(report.Own, listing.OwnCode)
	add(report.Library, listing.LibraryCode)
	slices.SortStableFunc(o.patterns, func(a, b *codePattern) int { return len(b.text) - len(a.text) })
	return o
}

// fromHere reads a leading "./" as the current folder.
func fromHere(text string) string {
	if text == "." || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") {
		if absolute, err := filepath.Abs(text); err == nil {
			return "^" + absolute
		}
	}
	return text
}

func (p *codePattern) matches(name string) bool {
	return name != "" && (p.Matches(name) || p.Matches(filepath.Base(name)))
}

// of returns a frame's owner. Of the patterns that match it, the longest decides.
func (o *owners) of(f *report.Frame) report.Owner {
	owner := OwnerOf(f)
	if f.Owner == 0 && owner == report.Own {
		owner = o.checkConda(f)
	}
	isDecided := owner == report.Trampoline || f.Interpreter
	for _, p := range o.patterns {
		bySource := p.matches(f.File) || p.matches(f.Function)
		if !bySource && !p.matches(f.Module) {
			continue
		}
		p.matched = true
		// Naming a binary does not make the headers and the loader that are compiled into it the user's.
		if !isDecided && (owner == report.Own || owner == report.Library || bySource && p.owner == report.Own) {
			owner = p.owner
		}
		isDecided = true
	}
	return owner
}

// checkConda finds the headers and libraries of a conda environment, which may be in any folder.
func (o *owners) checkConda(f *report.Frame) report.Owner {
	switch {
	case o.isInCondaFolder(f.File, "/include/"):
		return report.Glue
	case f.Source == "" && o.isInCondaFolder(f.Module, "/lib/"):
		return report.Library
	}
	return report.Own
}

func (o *owners) isInCondaFolder(path, folder string) bool {
	prefix, _, found := strings.Cut(path, folder)
	if !found {
		return false
	}
	is, known := o.inConda[prefix]
	if !known {
		_, err := os.Stat(filepath.Join(prefix, "conda-meta"))
		is = err == nil
		o.inConda[prefix] = is
	}
	return is
}
