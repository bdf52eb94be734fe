package report

import "testing"

func TestFactsOfAPath(t *testing.T) {
	for path, want := range map[string]HolderFacts{
		"lib.KEPT (list of 1,000)":         {Name: "lib.KEPT", Collection: "list"},
		"undo (chain of function)":         {Name: "undo", Collection: "chain"},
		"pool (MemoryPool)":                {Name: "pool", Class: "MemoryPool"},
		"spare (BufferPool of 9)":          {Name: "spare", Collection: "BufferPool"},
		"client() → frame":                 {Name: "client() → frame", Function: "client", Local: "frame"},
		"error → job → self.image":         {Name: "error → job → self.image", Function: "job", Local: "self.image"},
		"main() → all (list of 9)":         {Name: "main() → all", Collection: "list"},
		"an unnamed partial":               {Name: "an unnamed partial", IsUnnamed: true},
		"(an unnamed Job).all (dict of 9)": {Name: "(an unnamed Job).all", Collection: "dict"},
	} {
		if got := (Holder{Path: path}).Facts(); got != want {
			t.Errorf("%s: got %+v, want %+v", path, got, want)
		}
	}
}
