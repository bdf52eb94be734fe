package options

import (
	"math"
	"strings"
	"testing"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]uint64{
		"0": 0, "1000": 1000, "010": 10, "12B": 12, "64MiB": 64 << 20, " 64 mib ": 64 << 20,
		"64Mi": 64 << 20, "1.5G": 3 << 29,
		".5k": 512, "1kB": 1000, "1.1MB": 1_100_000, "2T": 2 << 40, "18446744073709551615": math.MaxUint64,
	} {
		if got, err := parseSize(text); got != want || err != nil {
			t.Errorf("parseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", "M", "-1", "1,5G", "1.000", "1e9", "0x10", "12 apples", "NaN", "18446744073709551616", "99999999T",
	} {
		if got, err := parseSize(text); err == nil {
			t.Errorf("parseSize(%q) = %d, want an error", text, got)
		}
	}
}

func FuzzParseSize(f *testing.F) {
	for _, seed := range []string{"1000", "64MiB", "1.5G", "09.10 kB"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if size, err := parseSize(text); err == nil && size > 0 && !strings.ContainsAny(text, "123456789") {
			t.Errorf("parseSize(%q) = %d", text, size)
		}
	})
}
