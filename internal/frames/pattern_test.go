package frames

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestPatternsAgreeWithRegexps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters string) string {
		text := make([]byte, 1+random.IntN(5))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	for range 5000 {
		text, name := "^"[:random.IntN(2)]+word("ab*")+"$"[:random.IntN(2)], word("ab")
		want := regexp.MustCompile(strings.ReplaceAll(text, "*", ".*")).MatchString(name)
		if ParsePattern(text).Matches(name) != want {
			t.Errorf("%s on %s: want %v", text, name, want)
		}
	}
}
