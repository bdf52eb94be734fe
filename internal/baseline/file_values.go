package baseline

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// figure is an amount as the file spells it: "3", "3 (192 bytes)", "up to 3" or "any".
type figure struct {
	amount
	upTo  bool
	limit limit
}

var (
	figureSyntax = regexp.MustCompile(`^(up to )?(\d{1,19})(?: ?\((\d{1,19}) ?bytes?\))?$`)
	limitWords   = []string{unlimited: "any", unlimitedInLibrary: "any inside the library"}
)

func (a figure) String() string {
	if a.limit != counted {
		return limitWords[a.limit]
	}
	words := fmt.Sprint(a.Count)
	if a.Bytes > 0 {
		words += fmt.Sprintf(" (%d bytes)", a.Bytes)
	}
	if a.upTo {
		words = "up to " + words
	}
	return words
}

// MarshalYAML gives a node, because a string of digits would be quoted.
func (a figure) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: a.String()}, nil
}

func (a *figure) UnmarshalYAML(node *yaml.Node) error {
	words := strings.Join(strings.Fields(strings.ToLower(node.Value)), " ")
	if at := slices.Index(limitWords, words); at > 0 {
		a.limit = limit(at)
		return nil
	}
	parts := figureSyntax.FindStringSubmatch(words)
	if parts == nil {
		return fmt.Errorf("line %d: %.40q is not an amount such as 3, 3 (4096 bytes) or any", node.Line, node.Value)
	}
	a.upTo = parts[1] != ""
	a.Count, _ = strconv.ParseUint(parts[2], 10, 64)
	a.Bytes, _ = strconv.ParseUint(parts[3], 10, 64) // 0 if there are none
	return nil
}

// text is a name of the user's, which may be anything.
type text string

// MarshalYAML quotes what the YAML library would write so that it reads back as something else: "<<", which merges
// two maps, and text with line breaks.
func (t text) MarshalYAML() (any, error) { return t.node(), nil }

func (t text) node() *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: string(t)}
	if t == "<<" || strings.ContainsFunc(node.Value, func(r rune) bool { return !unicode.IsPrint(r) }) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// byName is a map whose keys are text. The YAML library's own maps compare each key with every other, which takes
// quadratic time.
type byName[T fmt.Stringer] map[string]T

func (m byName[T]) MarshalYAML() (any, error) {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		value := &yaml.Node{Kind: yaml.ScalarNode, Value: m[name].String()}
		node.Content = append(node.Content, text(name).node(), value)
	}
	return node, nil
}

func (m *byName[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: lines of the form `name: value` must follow here", node.Line)
	}
	*m = byName[T]{}
	for pair := range slices.Chunk(node.Content, 2) {
		name := pair[0]
		if _, isTaken := (*m)[name.Value]; isTaken {
			return fmt.Errorf("line %d: %.80q is there twice, as after a merge; keep one", name.Line, name.Value)
		}
		var value T
		if pair[1].Tag == "!!null" {
			return fmt.Errorf("line %d: %.80q has no value", name.Line, name.Value)
		}
		if err := pair[1].Decode(&value); err != nil {
			return err
		}
		(*m)[name.Value] = value
	}
	return nil
}

// located is a word that knows its line in the file.
type located struct {
	value string
	line  int
}

func (l located) MarshalYAML() (any, error) { return l.value, nil }

func (l *located) UnmarshalYAML(node *yaml.Node) error {
	l.line = node.Line
	return node.Decode(&l.value)
}
