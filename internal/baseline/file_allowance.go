package baseline

import (
	"fmt"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// allowance is an amount as the small file spells it: "3", "3 (192 bytes)" or "up to 3".
type allowance struct {
	amount
	upTo bool
}

var allowanceSyntax = regexp.MustCompile(`^(up to\s+)?(\d{1,19})(?:\s*\((\d{1,19})\s*bytes?\))?$`)

func (a allowance) String() string {
	text := fmt.Sprint(a.Count)
	if a.Bytes > 0 {
		text += fmt.Sprintf(" (%d bytes)", a.Bytes)
	}
	if a.upTo {
		text = "up to " + text
	}
	return text
}

// MarshalYAML gives a node, because a string of digits would be quoted.
func (a allowance) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: a.String()}, nil
}

func (a *allowance) UnmarshalYAML(node *yaml.Node) error {
	parts := allowanceSyntax.FindStringSubmatch(node.Value)
	if parts == nil {
		return fmt.Errorf("line %d: %.40q is not an amount such as 3, or 3 (4096 bytes)", node.Line, node.Value)
	}
	a.upTo = parts[1] != ""
	a.Count, _ = strconv.ParseUint(parts[2], 10, 64)
	a.Bytes, _ = strconv.ParseUint(parts[3], 10, 64) // 0 if there are none
	return nil
}
