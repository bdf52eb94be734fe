package scan

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"cltrace/internal/base/plain"
	"cltrace/internal/table/snapshot"
)

// The files of the results, in a trace's folder.
const (
	fileName    = "scan"
	holdersFile = "holders"
)

// Store keeps a result with its trace, for `cltrace report`.
func Store(folder string, result *snapshot.Scan) error { return store(folder, fileName, result) }

// StoreHolders does the same for what the searches for holders have found.
func StoreHolders(folder string, holders *snapshot.Holders) error {
	return store(folder, holdersFile, holders)
}

func store(folder, name string, result any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(result); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(folder, name), data.Bytes(), 0o600, renameio.WithTempDir(folder))
}

// LoadHolders returns nil if no search has been made.
func LoadHolders(folder string) *snapshot.Holders {
	data, err := os.ReadFile(filepath.Join(folder, holdersFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var holders snapshot.Holders
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&holders) != nil || !holders.IsSound() {
		return &snapshot.Holders{Obstacle: "the file of holders in the trace is damaged, or cannot be read"}
	}
	return &holders
}

// Load returns the result that was kept with a trace. It judges nothing if there is none, or if it is damaged.
func Load(folder string) *snapshot.Scan {
	data, err := os.ReadFile(filepath.Join(folder, fileName))
	if errors.Is(err, fs.ErrNotExist) {
		return &snapshot.Scan{}
	}
	if err != nil {
		return &snapshot.Scan{
			Obstacle: "the scan's file in the trace cannot be read (" + plain.Cause(err).Error() + ")",
		}
	}
	var result snapshot.Scan
	damaged := gob.NewDecoder(bytes.NewReader(data)).Decode(&result) != nil
	for _, holder := range result.Kept {
		damaged = damaged || holder < 0 || holder >= len(result.Holders)
	}
	if damaged {
		return &snapshot.Scan{Obstacle: "the scan's file in the trace is damaged"}
	}
	return &result
}
