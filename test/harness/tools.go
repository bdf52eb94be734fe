package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// With -n, Go builds the tool into its cache and prints the path.
var buildPprof = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "tool", "-n", "pprof").Output() })

// Pprof returns the path of the program that `go tool pprof` runs. Go builds that on first use, which can take a slow
// machine longer than Command allows, so call this before preparing any command.
func Pprof(t testing.TB) string {
	t.Helper()
	path, err := buildPprof()
	if err != nil {
		t.Fatalf("go tool -n pprof: %v", err)
	}
	return strings.TrimSpace(string(path))
}

// Runtimes returns the system's interpreter, and any others that a variable such as CLTEST_PYTHONS lists.
func Runtimes(standard, variable string) []string {
	return append([]string{standard}, filepath.SplitList(os.Getenv(variable))...)
}
