package report

import (
	"strconv"
	"strings"

	"cltrace/internal/base/plain"
)

// Growth is what is known of a site whose live count keeps rising.
type Growth struct {
	PerSecond float64 `json:"per_second"`
	PerLaunch float64 `json:"per_launch"` // 0 when no kernel was launched
}

// Rates is how fast it grows: "8 a second and 0.19 per kernel launch". It is empty if neither is known.
func (g *Growth) Rates() string {
	var rates []string
	if g.PerSecond > 0 {
		rates = append(rates, rate(g.PerSecond)+" a second")
	}
	if g.PerLaunch > 0 {
		rates = append(rates, rate(g.PerLaunch)+" per kernel launch")
	}
	return strings.Join(rates, " and ")
}

func rate(value float64) string {
	if value >= 100 {
		return plain.Number(uint64(value + 0.5))
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
