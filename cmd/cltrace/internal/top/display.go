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

// display is the full-screen table. Only the goroutine in run touches it.
type display struct {
	screen   tcell.Screen
	snapshot *snapshot // nil until the first report
	sites    *siteTable
	table    *tview.Table
	stack    *tview.TextView
	opened   *site // whose stack is showing, if any
	unfolded bool  // whether interpreter frames show
	moved    bool  // whether the user chose a row, which the selection then follows
}

func newDisplay(screen tcell.Screen, colour bool, by order) *display {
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
	return &display{screen: screen, sites: sites, table: table, stack: stack}
}

// run shows updates until the user quits or, if bounded, until the last one. It closes the screen.
func (d *display) run(ctx context.Context, updates <-chan *snapshot, bounded bool) {
	defer d.screen.Fini()
	events, done := make(chan tcell.Event), make(chan struct{})
	defer close(done)
	go d.screen.ChannelEvents(events, done)
	for {
		d.draw()
		select {
		case <-ctx.Done():
			return
		case s, more := <-updates:
			switch {
			case more:
				d.show(s, d.sites.by)
			case bounded:
				return
			default:
				updates = nil
			}
		case event := <-events:
			switch event := event.(type) {
			case nil, *tcell.EventError: // the terminal is gone
				return
			case *tcell.EventResize:
				d.screen.Sync()
			case *tcell.EventKey:
				if event.Key() == tcell.KeyCtrlC || event.Rune() == 'q' {
					return
				}
				d.press(event)
			}
		}
	}
}

// show sorts a snapshot into the table, and keeps the selected row.
func (d *display) show(s *snapshot, by order) {
	chosen := d.selected()
	d.snapshot, d.sites.sites, d.sites.by = s, s.sorted(by), by
	find := func(old *site) int {
		return slices.IndexFunc(d.sites.sites, func(s *site) bool { return old != nil && s.key == old.key })
	}
	row := 0
	if d.moved {
		row = max(0, find(chosen))
	}
	d.table.Select(1+row, 0)
	if i := find(d.opened); i >= 0 {
		d.open(d.sites.sites[i])
	}
}

func (d *display) selected() *site {
	if row, _ := d.table.GetSelection(); row >= 1 && row <= len(d.sites.sites) {
		return d.sites.sites[row-1]
	}
	return nil
}

var sortKeys = map[rune]order{'w': worstFirst, 'b': byBytes, 'c': byCount, 'r': byRate}

func (d *display) press(key *tcell.EventKey) {
	keepFocus := func(tview.Primitive) {}
	switch {
	case d.opened != nil && (key.Key() == tcell.KeyEscape || key.Key() == tcell.KeyEnter):
		d.opened = nil
	case d.opened != nil && key.Rune() == 'i':
		d.unfolded = !d.unfolded
		d.open(d.opened)
	case d.opened != nil:
		d.stack.InputHandler()(key, keepFocus)
	case d.selected() == nil: // there are no sites to act on
	case key.Key() == tcell.KeyEnter:
		d.moved = true
		d.open(d.selected())
		d.stack.ScrollToBeginning()
	case sortKeys[key.Rune()] != "":
		d.moved = false
		d.show(d.snapshot, sortKeys[key.Rune()])
	default:
		before := d.selected()
		d.table.InputHandler()(key, keepFocus)
		d.moved = d.moved || d.selected() != before
	}
}

// open fills the stack page with a site.
func (d *display) open(s *site) {
	d.opened = s
	var text strings.Builder
	fmt.Fprintf(&text, "[::b]%s[::-]\n",
		escape(fmt.Sprintf("%s from %s in pid %d", s.what(), plain.Text(s.Call), s.key.pid)))
	fmt.Fprintf(&text, "%s live (%s) of %s made  %s",
		plain.Number(s.Live.Count), plain.Bytes(s.Live.Bytes), plain.Number(s.Made.Count), s.trend())
	if s.Growing {
		text.WriteString("  ▲ growing")
	}
	text.WriteString("\n")
	for _, line := range stackLines(s.Stack, s.lead, d.unfolded) {
		start := "  "
		switch {
		case line.lead:
			start = "[::b]> "
		case line.minor:
			start = "[::d]  "
		}
		fmt.Fprintf(&text, "\n%s%s[::-]", start, escape(line.text))
	}
	d.stack.SetText(text.String())
}

// line is one row of the screen outside the table.
type line struct {
	text  string
	style tcell.Style
}

func (d *display) draw() {
	width, height := d.screen.Size()
	d.sites.fit(width, d.snapshot != nil && len(d.snapshot.processes) > 1)
	// Once all its rows have fitted, a table clings to the last one, unless told where to be.
	d.table.SetOffset(d.table.GetOffset()).Select(d.table.GetSelection())
	var body tview.Primitive = d.table
	help := tableHelp
	if d.opened != nil {
		body, help = d.stack, stackHelp
	}
	page := tview.NewFlex().SetDirection(tview.FlexRow)
	add := func(lines ...line) {
		for _, l := range lines {
			text := tview.NewTextView().SetWrap(false).SetText(l.text)
			text.SetBackgroundColor(tcell.ColorDefault)
			page.AddItem(text.SetTextStyle(l.style), 1, 0, false)
		}
	}
	header, footer := d.header(height/3), append(d.status(), line{help, tcell.StyleDefault.Dim(true)})
	add(header...)
	if room := height - len(header) - len(footer); room > 0 {
		page.AddItem(body, room, 0, false)
	}
	add(footer...)
	d.screen.Clear()
	page.SetRect(0, 0, width, height)
	page.Draw(d.screen)
	d.screen.Show()
}

// header gives two lines and its waits to each process that fits in room, and counts the others.
func (d *display) header(room int) []line {
	if d.snapshot == nil {
		return nil
	}
	var lines []line
	for i, at := range d.snapshot.listed {
		p := d.snapshot.processes[at]
		if i > 0 && len(lines)+2 > room {
			return append(lines, line{text: "and " + plain.Count(len(d.snapshot.listed)-i, "more process")})
		}
		lines = append(lines, line{p.title(), tcell.StyleDefault.Bold(true)})
		for _, wait := range p.waits[:min(len(p.waits), max(room-len(lines)-1, 1))] {
			lines = append(lines, line{"  " + wait, d.sites.alert})
		}
		lines = append(lines, line{text: "  " + p.figures() + "  " + p.trend()})
	}
	return append(lines, line{})
}

// status says why the figures may be stale or partial.
func (d *display) status() []line {
	if d.snapshot == nil {
		return []line{{text: "Reading the traces…"}}
	}
	var lines []line
	if len(d.snapshot.doubts) > 0 {
		lines = append(lines, line{text: "Doubt: " + d.snapshot.doubtText()})
	}
	if d.snapshot.ended {
		lines = append(lines, line{d.snapshot.ending() + " These are the last figures.", d.sites.alert})
	}
	return lines
}

// escape keeps tview from reading text as tags, by a word joiner that takes no
// cell on the screen. tview.Escape lets link tags such as [:::a/b] through.
func escape(text string) string { return strings.ReplaceAll(text, "[", "[\u2060") }
