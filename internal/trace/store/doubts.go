package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"cltrace/internal/trace/record"
)

// doubtsName is the file in a run's folder that has the doubts which no trace shows.
const doubtsName = "doubts"

// Doubt is a reason not to call a run clean.
type Doubt struct {
	Text string `json:"text"`
	// NoOpenCL says that the run saw no call. Any later trace settles that.
	NoOpenCL bool `json:"no_opencl,omitempty"`
	// Straggler is a pid that outlived the run with no trace. A later trace of its own settles that.
	Straggler int `json:"straggler,omitempty"`
}

// keptDoubts is the content of the file.
type keptDoubts struct {
	Doubts []Doubt  `json:"doubts"`
	Traces []string `json:"traces"` // those that were there already, and so settle nothing
}

// Finish says that the run is over, and stores its doubts for whoever reports on it later.
func (r *Run) Finish(doubts []Doubt) error {
	defer MarkFinished(r.Folder)
	if len(doubts) == 0 {
		return nil
	}
	err := writeDoubts(r.Folder, doubts)
	if err != nil {
		_ = r.marker.Truncate(0) // this needs no room, and keeps the run from being called clean
	}
	return err
}

func writeDoubts(run string, doubts []Doubt) error {
	text, err := json.Marshal(keptDoubts{doubts, matches(run, "*"+record.FolderSuffix)})
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(run, doubtsName), text, 0o600, renameio.WithTempDir(run))
}

// openDoubts returns the stored doubts of a run that no later trace has settled.
func openDoubts(run string) []Doubt {
	var kept keptDoubts
	text, err := os.ReadFile(filepath.Join(run, doubtsName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(text, &kept)
	}
	if err != nil {
		return []Doubt{{Text: fmt.Sprintf("the run in %s had no verdict, and the reason cannot be read: %v", run, err)}}
	}
	hasLater := func(pattern string) bool {
		return slices.ContainsFunc(matches(run, pattern+record.FolderSuffix), func(name string) bool {
			return !slices.Contains(kept.Traces, name)
		})
	}
	return slices.DeleteFunc(kept.Doubts, func(d Doubt) bool {
		return d.NoOpenCL && hasLater("*") || d.Straggler != 0 && hasLater(fmt.Sprintf("%d-*", d.Straggler))
	})
}

// forgetSettled keeps a doubt from coming back when the trace that settled it is discarded.
func forgetSettled(run string) {
	if doubts := openDoubts(run); len(doubts) > 0 {
		_ = writeDoubts(run, doubts) // at worst, one is told again
	} else {
		os.Remove(filepath.Join(run, doubtsName))
	}
}

// doubtsIn returns all that a folder says against its run, if it is a run's.
func doubtsIn(folder string) []Doubt {
	if !has(folder, record.MarkerFile) && !isRun(folder) {
		return nil
	}
	doubts := openDoubts(folder)
	if text := doubtAbout(folder); text != "" {
		doubts = append(doubts, Doubt{Text: text})
	}
	if has(folder, record.FailedFile) {
		doubts = append(doubts, Doubt{Text: "a descendant failed its gate outside this run's report: it is a Go program, " +
			"or has options, a user or namespaces of its own"})
	}
	if IsUnfinished(folder) {
		doubts = append(doubts, Doubt{Text: whyUnfinished(folder)})
	}
	return doubts
}
