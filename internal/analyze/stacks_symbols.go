package analyze

import (
	"slices"
	"strings"
)

// addSymbols notes in a stack the mangled names of another that has the same lines. Instances of a template
// make one site, and a suppression for only one of them must not hide it.
func (s *stack) addSymbols(other []frameID) {
	for i := range min(len(s.ids), len(other)) {
		if s.ids[i] == other[i] {
			continue
		}
		known, added := new(*s.table.all[s.ids[i]]), s.table.all[other[i]]
		if known.Symbol == "" || added.Symbol == "" || known.Function != added.Function ||
			slices.Contains(strings.Fields(known.Symbol), added.Symbol) {
			continue
		}
		known.Symbol += " " + added.Symbol
		s.ids[i] = s.table.add(known)[0]
		if s.expanded != nil {
			s.expanded[i] = known
		}
	}
}
