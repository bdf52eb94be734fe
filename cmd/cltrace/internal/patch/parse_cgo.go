//go:build cgo

package patch

import (
	"slices"

	sitter "github.com/tree-sitter/go-tree-sitter"
	cpp "github.com/tree-sitter/tree-sitter-cpp/bindings/go"
)

// parse reads preprocessed tokens with the grammar of C++, which also serves for C.
func parse(tokens []token) (*node, error) {
	var text []byte
	starts := make([]int, len(tokens))
	for i, t := range tokens {
		starts[i], text = len(text), append(append(text, t.text...), ' ')
	}
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(sitter.NewLanguage(cpp.Language())); err != nil {
		return nil, err
	}
	tree := parser.Parse(text, nil)
	defer tree.Close()
	cursor := tree.Walk()
	defer cursor.Close()

	index := func(offset uint) int {
		i, _ := slices.BinarySearch(starts, int(offset)+1)
		return i - 1
	}
	var convert func(parent *node) *node
	convert = func(parent *node) *node {
		at := cursor.Node()
		first := index(at.StartByte())
		n := &node{
			kind: at.Kind(), field: cursor.FieldName(), parent: parent, first: first,
			tokens: tokens[first : max(first, index(at.EndByte()))+1], isFaulty: at.IsError() || at.IsMissing(),
		}
		for more := cursor.GotoFirstChild(); more; more = cursor.GotoNextSibling() || !cursor.GotoParent() {
			if child := cursor.Node(); child.IsNamed() || child.IsMissing() || cursor.FieldName() == "operator" {
				n.children = append(n.children, convert(n))
			}
		}
		return n
	}
	return convert(nil), nil
}
