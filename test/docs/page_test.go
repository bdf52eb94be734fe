// Package docs_test holds the README and the pages under docs/ to the product: their
// commands run, their links lead somewhere and their flags exist.
package docs_test

import (
	"path/filepath"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"cltrace/test/harness"
)

// page is the parts of a Markdown file that can be checked.
type page struct {
	path    string
	blocks  []block
	spans   []string // of code, in the prose
	links   []string
	anchors []string
}

type block struct {
	heading, language, text string
}

func eachPage(t *testing.T, test func(*testing.T, page)) {
	t.Parallel()
	paths, err := filepath.Glob(filepath.Join(harness.Root(), "docs", "*.md"))
	harness.Check(t, err)
	for _, path := range append(paths, filepath.Join(harness.Root(), "README.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			test(t, readPage(t, path))
		})
	}
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	source, p, heading := []byte(harness.Read(t, path)), page{path: path}, ""
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	harness.Check(t, ast.Walk(markdown.Parser().Parse(text.NewReader(source)),
		func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if !entering {
				return ast.WalkContinue, nil
			}
			switch node := node.(type) {
			case *ast.Heading:
				id, _ := node.AttributeString("id")
				heading, p.anchors = string(node.Lines().Value(source)), append(p.anchors, string(id.([]byte)))
			case *ast.FencedCodeBlock:
				p.blocks = append(p.blocks,
					block{heading, string(node.Language(source)), string(node.Lines().Value(source))})
			case *ast.CodeSpan:
				span := ""
				for part := node.FirstChild(); part != nil; part = part.NextSibling() {
					span += string(part.(*ast.Text).Value(source))
				}
				p.spans = append(p.spans, span)
			case *ast.Link:
				p.links = append(p.links, string(node.Destination))
			case *ast.Image:
				p.links = append(p.links, string(node.Destination))
			}
			return ast.WalkContinue, nil
		}))
	return p
}
