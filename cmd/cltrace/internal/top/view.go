package top

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"cltrace/internal/base/plain"
)

const (
	tableHelp = "q quit  enter stack  sort: w worst, b bytes, c count, r rate  ▲ growing"
	stackHelp = "q quit  esc back  i interpreter frames  ↑↓ scroll"
)

// view is the full-screen display. Only the goroutine in run touches it.
type view struct {
	screen   tcell.Screen
	snapshot *snapshot // nil until the first report
	err      error     // of the latest refresh
	sites    *siteTable
	table    *tview.Table
	stack    *tview.TextView
	opened   *site // whose stack is showing, if any
	unfolded bool  // whether interpreter frames show
	moved    bool  // whether the user chose a row, which the selection then follows
}

func newView(screen tcell.Screen, colour bool, by order) *view {
	sites := &siteTable{by: by, alert: tcell.StyleDefault.Bold(true), columns: columns}
	if colour {
		sites.alert = sites.alert.Foreground(tcell.ColorMaroon) // the terminal's own red
	}
	// tview defaults to white on black; the terminal's own colours suit light themes too.
	table := tview.NewTable().SetContent(sites).SetFixed(1, 0).SetSelectable(true, false)
	table.SetBordersColor(tcell.ColorDefault)
	table.SetSelectedStyle(tcell.StyleDefault.Reverse(true)).SetBackgroundColor(tcell.ColorDefault)
	stack := tview.NewTextView().SetDynamicColors(true).SetWordWrap(false)
	stack.SetBackgroundColor(tcell.ColorDefault)
	stack.SetTextStyle(tcell.StyleDefault)
	return &view{screen: screen, sites: sites, table: table, stack: stack}
}

// run shows updates until the user quits or, if bounded, until the last one. It closes the screen.
// A failed refresh is shown and tried again; it is returned if it is the first or the last.
func (v *view) run(ctx context.Context, updates <-chan update, bounded bool) error {
	defer v.screen.Fini()
	events, done := make(chan tcell.Event), make(chan struct{})
	defer close(done)
	go v.screen.ChannelEvents(events, done)
	for {
		v.draw()
		select {
		case <-ctx.Done():
			return nil
		case u, more := <-updates:
			switch {
			case !more && bounded:
				return v.err
			case !more:
				updates = nil
			case u.err == nil:
				v.err = nil
				v.show(u.snapshot, v.sites.by)
			case v.snapshot == nil:
				return u.err
			default:
				v.err = u.err
			}
		case event := <-events:
			switch event := event.(type) {
			case nil, *tcell.EventError: // the terminal is gone
				return nil
			case *tcell.EventResize:
				v.screen.Sync()
			case *tcell.EventKey:
				if event.Key() == tcell.KeyCtrlC || event.Rune() == 'q' {
					return v.err
				}
				v.press(event)
			}
		}
	}
}

// show sorts a snapshot into the table, and keeps the user's place in it.
func (v *view) show(s *snapshot, by order) {
	chosen := v.selected()
	v.snapshot, v.sites.sites, v.sites.by = s, s.sorted(by), by
	find := func(old *site) int {
		return slices.IndexFunc(v.sites.sites, func(s *site) bool { return old != nil && s.key == old.key })
	}
	row := 0
	if v.moved {
		row = max(0, find(chosen))
	}
	v.table.Select(1+row, 0)
	if i := find(v.opened); i >= 0 {
		v.open(v.sites.sites[i])
	}
}

func (v *view) selected() *site {
	if row, _ := v.table.GetSelection(); row >= 1 && row <= len(v.sites.sites) {
		return v.sites.sites[row-1]
	}
	return nil
}

var sortKeys = map[rune]order{'w': worstFirst, 'b': byBytes, 'c': byCount, 'r': byRate}

func (v *view) press(key *tcell.EventKey) {
	keepFocus := func(tview.Primitive) {}
	switch {
	case v.opened != nil && (key.Key() == tcell.KeyEscape || key.Key() == tcell.KeyEnter):
		v.opened = nil
	case v.opened != nil && key.Rune() == 'i':
		v.unfolded = !v.unfolded
		v.open(v.opened)
	case v.opened != nil:
		v.stack.InputHandler()(key, keepFocus)
	case v.selected() == nil: // there are no sites to act on
	case key.Key() == tcell.KeyEnter:
		v.moved = true
		v.open(v.selected())
		v.stack.ScrollToBeginning()
	case sortKeys[key.Rune()] != 0:
		v.moved = false
		v.show(v.snapshot, sortKeys[key.Rune()])
	default:
		before := v.selected()
		v.table.InputHandler()(key, keepFocus)
		v.moved = v.moved || v.selected() != before
	}
}

// open fills the stack page with a site.
func (v *view) open(s *site) {
	v.opened = s
	var text strings.Builder
	fmt.Fprintf(&text, "[::b]%s[::-]\n",
		escape(fmt.Sprintf("%s from %s in pid %d", s.what(), plain.Text(s.Call), s.key.pid)))
	fmt.Fprintf(&text, "%s live (%s) of %s made  %s",
		plain.Number(s.Live.Count), plain.Bytes(s.Live.Bytes), plain.Number(s.Made.Count), s.trend())
	if s.Growing {
		text.WriteString("  ▲ growing")
	}
	text.WriteString("\n")
	for _, line := range stackLines(s.Stack, s.lead, v.unfolded) {
		start := "  "
		switch {
		case line.lead:
			start = "[::b]> "
		case line.minor:
			start = "[::d]  "
		}
		fmt.Fprintf(&text, "\n%s%s[::-]", start, escape(line.text))
	}
	v.stack.SetText(text.String())
}

// line is one row of the screen outside the table.
type line struct {
	text  string
	style tcell.Style
}

func (v *view) draw() {
	width, height := v.screen.Size()
	v.sites.fit(width, v.snapshot != nil && len(v.snapshot.processes) > 1)
	// Once all its rows have fitted, a table clings to the last one, unless told where to be.
	v.table.SetOffset(v.table.GetOffset()).Select(v.table.GetSelection())
	var body tview.Primitive = v.table
	help := tableHelp
	if v.opened != nil {
		body, help = v.stack, stackHelp
	}
	page := tview.NewFlex().SetDirection(tview.FlexRow)
	add := func(lines ...line) {
		for _, l := range lines {
			text := tview.NewTextView().SetWrap(false).SetText(l.text)
			text.SetBackgroundColor(tcell.ColorDefault)
			page.AddItem(text.SetTextStyle(l.style), 1, 0, false)
		}
	}
	header, footer := v.header(height/3), append(v.status(), line{help, tcell.StyleDefault.Dim(true)})
	add(header...)
	if room := height - len(header) - len(footer); room > 0 {
		page.AddItem(body, room, 0, false)
	}
	add(footer...)
	v.screen.Clear()
	page.SetRect(0, 0, width, height)
	page.Draw(v.screen)
	v.screen.Show()
}

// header gives two lines and its waits to each process that fits in room, and counts the others.
func (v *view) header(room int) []line {
	if v.snapshot == nil {
		return nil
	}
	var lines []line
	for i, at := range v.snapshot.listed {
		p := v.snapshot.processes[at]
		if i > 0 && len(lines)+2 > room {
			return append(lines, line{text: "and " + plain.Count(len(v.snapshot.listed)-i, "more process")})
		}
		lines = append(lines, line{p.title(), tcell.StyleDefault.Bold(true)})
		for _, wait := range p.waits[:min(len(p.waits), max(room-len(lines)-1, 1))] {
			lines = append(lines, line{"  " + wait, v.sites.alert})
		}
		lines = append(lines, line{text: "  " + p.figures() + "  " + p.trend()})
	}
	return append(lines, line{})
}

// status says why the figures may be stale or partial.
func (v *view) status() []line {
	switch {
	case v.snapshot == nil:
		return []line{{text: "Reading the traces…"}}
	case v.err != nil:
		return []line{{"Cannot refresh: " + plain.Text(v.err.Error()), v.sites.alert}}
	}
	var lines []line
	if len(v.snapshot.doubts) > 0 {
		lines = append(lines, line{text: "Doubt: " + v.snapshot.doubtText()})
	}
	if v.snapshot.ended {
		lines = append(lines, line{v.snapshot.ending() + " These are the last figures.", v.sites.alert})
	}
	return lines
}

// escape keeps tview from reading text as tags, by a word joiner that takes no
// cell on the screen. tview.Escape lets link tags such as [:::a/b] through.
func escape(text string) string { return strings.ReplaceAll(text, "[", "[\u2060") }
