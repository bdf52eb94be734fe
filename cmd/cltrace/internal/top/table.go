package top

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"cltrace/internal/base/plain"
)

type column struct {
	title string
	order order // empty if it cannot be sorted by
	// pad is a width as in Printf: positive for numbers, negative for text.
	pad int
	// needs is the narrowest screen with room for this column and the site's place.
	needs int
	text  func(*site) string
}

var (
	pidColumn = column{title: "PID", pad: 7, needs: 60, text: func(s *site) string { return strconv.Itoa(s.key.pid) }}
	columns   = []column{
		{pad: 1, text: growingMark},
		{title: "BYTES", order: byBytes, pad: 10, text: func(s *site) string { return plain.Bytes(s.Live.Bytes) }},
		{title: "LIVE", order: byCount, pad: 8, text: func(s *site) string { return plain.Number(s.Live.Count) }},
		{title: "LIVE/S", order: byRate, pad: 7, text: (*site).rateText},
		{title: "MADE", pad: 10, needs: 110, text: func(s *site) string { return plain.Number(s.Made.Count) }},
		{title: "TREND", pad: -trendLength, needs: 80, text: (*site).trend},
		{title: "SITE", text: func(s *site) string { return s.what() + " at " + s.where() }},
	}
)

func growingMark(s *site) string {
	if s.Growing {
		return "▲"
	}
	return ""
}

// siteTable makes cells on demand, so that only the rows in sight cost anything.
type siteTable struct {
	tview.TableContentReadOnly
	columns []column
	sites   []*site
	by      order
	alert   tcell.Style // of growing sites
}

// fit chooses the columns for a screen's width.
func (t *siteTable) fit(width int, severalProcesses bool) {
	t.columns = slices.Clone(columns)
	if severalProcesses {
		t.columns = slices.Insert(t.columns, 1, pidColumn)
		width -= pidColumn.pad + 1
	}
	t.columns = slices.DeleteFunc(t.columns, func(c column) bool { return c.needs > max(width, 0) })
}

func (t *siteTable) GetRowCount() int    { return 1 + len(t.sites) }
func (t *siteTable) GetColumnCount() int { return len(t.columns) }

func (t *siteTable) GetCell(row, index int) *tview.TableCell {
	if row < 0 || row > len(t.sites) || index < 0 || index >= len(t.columns) {
		return nil
	}
	c := t.columns[index]
	text, style := c.title, tcell.StyleDefault
	if row == 0 {
		style = style.Bold(true)
		if c.order == t.by {
			text = "↓" + text
		}
	} else {
		s := t.sites[row-1]
		text = c.text(s)
		if s.Growing {
			style = t.alert
		}
	}
	cell := tview.NewTableCell(escape(fmt.Sprintf("%*s", c.pad, text))).SetStyle(style).SetSelectable(row > 0)
	if c.pad > 0 {
		cell.SetAlign(tview.AlignRight)
	}
	if index == len(t.columns)-1 {
		cell.SetExpansion(1)
	}
	return cell
}
