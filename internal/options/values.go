package options

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap/zapcore"

	"cltrace/report"
)

// setter reads an option's value, and stores it.
type setter func(value string) error

func into[T any](field *T, parse func(string) (T, error)) setter {
	return func(value string) (err error) {
		*field, err = parse(value)
		return err
	}
}

// optional is for a field that is nil unless the option is given.
func optional[T any](field **T, parse func(string) (T, error)) setter {
	return func(value string) error {
		*field = new(T)
		return into(*field, parse)(value)
	}
}

func text(field *string) setter {
	return func(value string) error { *field = value; return nil }
}

func adding(list *[]string) setter {
	return func(value string) error { *list = append(*list, value); return nil }
}

func choice(field *string, choices ...string) setter {
	return into(field, func(value string) (string, error) { return oneOf(value, choices...) })
}

func oneOf(value string, choices ...string) (string, error) {
	if word := strings.ToLower(strings.TrimSpace(value)); slices.Contains(choices, word) {
		return word, nil
	}
	return "", fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", "))
}

// OnSpellings are the values that turn a switch on, in any case.
var OnSpellings = []string{"1", "true", "yes", "on"}

func parseSwitch(value string) (bool, error) {
	switch word := strings.ToLower(value); {
	case slices.Contains(OnSpellings, word):
		return true, nil
	case slices.Contains([]string{"0", "false", "no", "off"}, word):
		return false, nil
	}
	return false, errors.New("use 1 or 0")
}

func parseCount(value string) (uint64, error) {
	count, err := strconv.ParseUint(strings.TrimSpace(value), 10, 64)
	if err != nil {
		return 0, errors.New("use a whole number, 0 or more")
	}
	return count, nil
}

func parseExitCode(value string) (int, error) {
	code, err := parseCount(value)
	if err != nil || code > 255 {
		return 0, errors.New("use a number from 0 to 255")
	}
	return int(code), nil
}

func parseFrames(value string) (int, error) {
	if strings.EqualFold(strings.TrimSpace(value), "all") {
		return report.AllFrames, nil
	}
	count, err := parseCount(value)
	if err != nil || count == 0 {
		return 0, errors.New("use a whole number, 1 or more, or all")
	}
	return int(min(count, 1<<20)), nil
}

func parseIsByStack(value string) (bool, error) {
	what, err := oneOf(value, "cause", "stack")
	return what == "stack", err
}

func parseFailOn(value string) (classes []string, err error) {
	if strings.EqualFold(value, "none") {
		return []string{}, nil // nil would mean the default
	}
	for item := range strings.SplitSeq(value, ",") {
		class, err := oneOf(item, "leak", "error", "growth", "lost", "live")
		if err != nil {
			return nil, err
		}
		classes = append(classes, class)
	}
	return classes, nil
}

func parseLogLevel(value string) (zapcore.Level, error) {
	word, err := oneOf(value, "debug", "info", "warn", "error")
	if err != nil {
		return zapcore.ErrorLevel, err
	}
	return zapcore.ParseLevel(word)
}

func parseInterval(value string) (time.Duration, error) {
	interval, err := time.ParseDuration(value)
	if err != nil {
		interval, err = time.ParseDuration(value + "s")
	}
	if err != nil || interval < 10*time.Millisecond {
		return 0, errors.New("use a number of seconds, 0.01 or more")
	}
	return interval, nil
}

// No commas: "1,500M" is 1.5 MiB in half of the world.
var sizeSyntax = regexp.MustCompile(`^(\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})\s*(?:([kmgt])(i|ib|b)?|b)?$`)

// parseSize reads a size such as 1000, 64MiB or 1.5G, in any letter case. K, M,
// G, T and KiB to TiB are powers of 1024; kB to TB are powers of 1000.
func parseSize(s string) (uint64, error) {
	parts := sizeSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(s)))
	if parts == nil {
		return 0, fmt.Errorf("%.60q is not a size: write a number and an optional unit, such as 1000, 64MiB or 1.5G", s)
	}
	size, _ := new(big.Rat).SetString(parts[1])
	if parts[2] == "" && strings.Contains(parts[1], ".") {
		return 0, fmt.Errorf("%q is a fraction of bytes: write a whole number, or add a unit as in 1.5G", s)
	}
	if parts[2] != "" {
		base := big.NewRat(1024, 1)
		if parts[3] == "b" {
			base = big.NewRat(1000, 1)
		}
		for range strings.Index("kmgt", parts[2]) + 1 {
			size.Mul(size, base)
		}
	}
	whole := new(big.Int).Quo(size.Num(), size.Denom())
	if !whole.IsUint64() {
		return 0, fmt.Errorf("%q is too large: a size must be under 16 EiB", s)
	}
	return whole.Uint64(), nil
}
