package pyheap

import (
	"strings"

	"cltrace/internal/table/snapshot"
)

// IsCell reports whether a frame's file is a name that IPython made up for a cell, as /tmp/ipykernel_7/366545071.py.
func IsCell(file string) bool {
	return strings.Contains(file, "/ipykernel_") || strings.HasPrefix(file, "<ipython-input-")
}

// cells reads the number of each cell from IPython's compiler, and its text from linecache.
func (h *heap) cells() map[string]snapshot.Cell {
	const methodSelf = 24
	shell := h.field(h.global("__main__", "get_ipython"), methodSelf)
	numbers := h.attribute(h.attribute(shell, "compile"), "_filename_map")
	cells := map[string]snapshot.Cell{}
	for file, number := range h.entries(numbers) {
		cells[h.text(file)] = snapshot.Cell{Number: h.number(number)}
	}
	for file, entry := range h.entries(h.global("linecache", "cache")) {
		if cell, isCell := cells[h.text(file)]; isCell {
			cells[h.text(file)] = snapshot.Cell{Number: cell.Number, Lines: h.linesOf(entry)}
		}
	}
	return cells
}

// linesOf reads the one list in an entry of linecache.
func (h *heap) linesOf(entry uint64) (lines []string) {
	const mostLines = 10_000
	for _, field := range h.items(entry, tupleShape) {
		if h.length(field, listShape) <= mostLines {
			for _, line := range h.items(field, listShape) {
				lines = append(lines, h.text(line))
			}
		}
	}
	return lines
}

// global returns a module's variable, or 0.
func (h *heap) global(module, name string) uint64 {
	for _, m := range h.modules {
		if m.name == module {
			return h.lookUp(m.attributes, name)
		}
	}
	return 0
}
