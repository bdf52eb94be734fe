package harness

import (
	"os"
	"strings"
	"testing"
	"time"
)

// Check ends the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Has fails the test for each part that a text lacks.
func Has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// Lacks fails the test for each part that a text has.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

// Read returns a file's text.
func Read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	Check(t, err)
	return string(text)
}

// LineOf returns the number of the first line of a file that has some text.
func LineOf(t testing.TB, path, text string) int {
	t.Helper()
	before, _, found := strings.Cut(Read(t, path), text)
	if !found {
		t.Fatalf("%s has no %q", path, text)
	}
	return 1 + strings.Count(before, "\n")
}

// Eventually tries a condition until it holds. It returns false after two minutes, which only turns a hang into a
// message.
func Eventually(interval time.Duration, condition func() bool) bool {
	for limit := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(interval) {
		if time.Now().After(limit) {
			return false
		}
	}
	return true
}
