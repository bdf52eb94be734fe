package harness

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"cltrace/internal/trace/journal"
	"cltrace/internal/trace/record"
)

// AwaitFollowers waits for the followers of the runs below a folder. Under bare LD_PRELOAD one
// goes on writing for a moment after its program has been killed.
func AwaitFollowers(t testing.TB, folder string) {
	t.Helper()
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != record.FollowerFile || !entry.Type().IsRegular() {
			return nil
		}
		file, err := os.Open(path)
		if err != nil {
			return nil // it has just left
		}
		defer file.Close()
		if !Eventually(5*time.Millisecond, func() bool { return !journal.IsLocked(file) }) {
			t.Errorf("the follower of %s stays behind", filepath.Dir(path))
		}
		return nil
	})
}
