package options

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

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
