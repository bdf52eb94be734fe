package docs_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cltrace/test/harness"
)

func TestRelativeLinks(t *testing.T) {
	eachPage(t, func(t *testing.T, p page) {
		for _, link := range p.links {
			to, err := url.Parse(link)
			harness.Check(t, err)
			if to.IsAbs() {
				continue
			}
			target := p.path
			if to.Path != "" {
				target = filepath.Join(filepath.Dir(p.path), to.Path)
			}
			// goldmark spells an underscore in a heading as a hyphen, and GitHub keeps it.
			anchor := strings.ReplaceAll(to.Fragment, "_", "-")
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", link, err)
			} else if anchor != "" && filepath.Ext(target) == ".md" &&
				!slices.Contains(readPage(t, target).anchors, anchor) {
				t.Errorf("%s: the page has no such heading", link)
			}
		}
	})
}
