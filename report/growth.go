package report

import (
	"strconv"
	"strings"

	"cltrace/internal/base/plain"
)

// Growth is what is known of a site whose live objects keep rising, alone or with the others of its cause.
type Growth struct {
	PerSecond float64 `json:"per_second"`
	PerLaunch float64 `json:"per_launch"` // 0 when no kernel was launched
	// AmidWork says that it grew while the program went on launching or releasing, and was not only loading.
	AmidWork bool `json:"amid_work,omitempty"`
	// EverLarger says that one object is replaced by ever larger ones.
	EverLarger bool `json:"ever_larger,omitempty"`
	// Keeper is set for contexts that the program has released. It is where an object that holds one was made.
	Keeper *Keeper `json:"keeper,omitempty"`
	// KeptUntilShutdown says that the objects were still owned when the program's work was over.
	KeptUntilShutdown bool `json:"kept_until_shutdown,omitempty"`
}

// Keeper is a site whose objects keep released contexts alive.
type Keeper struct {
	Kind string `json:"kind"`
	Use
}

// Rates is how fast it grows: "8 a second and 0.19 per kernel launch". It is empty if neither is known.
func (g *Growth) Rates() string {
	var rates []string
	if g.PerSecond > 0 {
		rates = append(rates, rate(g.PerSecond)+" a second")
	}
	if g.PerLaunch > 0 {
		rates = append(rates, g.LaunchRate())
	}
	return strings.Join(rates, " and ")
}

// LaunchRate is the part of Rates that is the same on any machine. It is empty if no kernel was launched.
func (g *Growth) LaunchRate() string {
	if g.PerLaunch == 0 {
		return ""
	}
	return rate(g.PerLaunch) + " per kernel launch"
}

func rate(value float64) string {
	if value >= 100 {
		return plain.Number(uint64(value + 0.5))
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
