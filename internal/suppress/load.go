package suppress

import (
	_ "embed"
	"fmt"

	"cltrace/internal/base/builtin"
	"cltrace/internal/base/textfile"
)

const (
	maxRulesBytes = 16 << 20
	maxRules      = 50_000
)

//go:embed opencv.supp
var openCVRules string

// Load reads a suppression file, or the set named "builtin:opencv".
func Load(path string) ([]Rule, error) {
	if path == builtin.OpenCV {
		return Parse(path, openCVRules)
	}
	if builtin.Is(path) {
		return nil, fmt.Errorf("%s: no such set of rules: the only one is %s", path, builtin.OpenCV)
	}
	text, err := textfile.Read(path, maxRulesBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return Parse(path, string(text))
}
