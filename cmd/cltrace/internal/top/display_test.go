package top

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/gdamore/tcell/v2"

	"cltrace/report"
)

// terminal is a display running on a simulated screen. Its methods return once the display is idle.
type terminal struct {
	screen  tcell.SimulationScreen
	updates chan *snapshot
	ended   chan struct{}
}

func inTerminal(t *testing.T, colour bool, use func(*testing.T, *terminal)) {
	synctest.Test(t, func(t *testing.T) {
		term := &terminal{tcell.NewSimulationScreen("UTF-8"), make(chan *snapshot), make(chan struct{})}
		if err := term.screen.Init(); err != nil {
			t.Fatal(err)
		}
		go func() {
			newDisplay(term.screen, colour, byBytes).run(t.Context(), term.updates, false)
			close(term.ended)
		}()
		synctest.Wait()
		use(t, term)
	})
}

func (term *terminal) show(reports ...*report.Report) string {
	term.updates <- follow(reports...)
	return term.text()
}

func (term *terminal) press(key tcell.Key, r rune) string {
	term.screen.InjectKey(key, r, tcell.ModNone)
	return term.text()
}

func (term *terminal) resize(width, height int) string {
	term.screen.SetSize(width, height)
	_ = term.screen.PostEvent(tcell.NewEventResize(width, height)) // the queue is empty, so this cannot fail
	return term.text()
}

func (term *terminal) text() string {
	synctest.Wait()
	cells, width, _ := term.screen.GetContents()
	var text strings.Builder
	for i, cell := range cells {
		text.WriteString(string(cell.Runes))
		if (i+1)%width == 0 {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

func firstRow(screen string) string {
	_, rows, _ := strings.Cut(screen, "SITE")
	return strings.Split(rows, "\n")[1]
}

func TestSortKeys(t *testing.T) {
	inTerminal(t, true, func(t *testing.T, term *terminal) {
		contains(t, term.show(reportAt(1, report.Running), reportAt(2, report.Running)),
			"pid 42 (running, 2s) ./app", "↓BYTES", tableHelp)
		contains(t, firstRow(term.press(tcell.KeyRune, 'c')), "many.py:7", "5,000")
		contains(t, firstRow(term.press(tcell.KeyRune, 'r')), "rising.py:7", "▲", "+10.0", "▁█")
		contains(t, firstRow(term.press(tcell.KeyRune, 'b')), "large.py:7", "1.0 MiB")
	})
}

func TestStackOfTheChosenSite(t *testing.T) {
	inTerminal(t, true, func(t *testing.T, term *terminal) {
		term.show(reportAt(1, report.Running))
		term.press(tcell.KeyDown, 0)
		overtaking := reportAt(2, report.Running)
		overtaking.Sites()[0].Live.Bytes = 1 << 30
		term.show(overtaking)
		contains(t, term.press(tcell.KeyEnter, 0), "> step  /src/many.py:7", "keep[i] = make()",
			"… 2 interpreter frames", "1.0 GiB")
		contains(t, term.press(tcell.KeyRune, 'i'), "cfunction_call")
		contains(t, term.show(reportAt(3, report.Running)), "5,000 live (200 B)")
		contains(t, term.press(tcell.KeyEscape, 0), "large.py:7")
	})
}

func TestQuittingNeedsNoReport(t *testing.T) {
	for key, r := range map[tcell.Key]rune{tcell.KeyRune: 'q', tcell.KeyCtrlC: 0} {
		inTerminal(t, true, func(t *testing.T, term *terminal) {
			term.press(tcell.KeyEnter, 0)
			contains(t, term.press(tcell.KeyRune, 'c'), "Reading the traces")
			term.press(key, r)
			<-term.ended // synctest fails the test if this waits for ever
		})
	}
}

func TestTheLastScreenStays(t *testing.T) {
	inTerminal(t, true, func(t *testing.T, term *terminal) {
		term.show(reportAt(1, report.Running))
		last := reportAt(2, report.Killed)
		last.Processes[0].Signal = "SIGKILL"
		term.show(last)
		close(term.updates)
		contains(t, term.press(tcell.KeyRune, 'c'), "killed by SIGKILL", "The process has ended.", "↓LIVE", "large.py")
	})
}

func TestTagsStayText(t *testing.T) {
	const name, shown = "[red]a[:::b/c][\"r\"][x[]\x1b", `[red]a[:::b/c]["r"][x[]\x1b`
	inTerminal(t, true, func(t *testing.T, term *terminal) {
		r := reportAt(1, report.Running)
		r.Processes[0].Command, r.Sites()[2].Name, r.Sites()[2].Stack[2].Source = []string{name}, name, name
		term.resize(140, 20)
		contains(t, term.show(r), "1s) "+shown, `buffer "`+shown+`"`)
		contains(t, term.press(tcell.KeyEnter, 0), `buffer "`+shown+`" from`, "    "+shown)
	})
}

func TestResizing(t *testing.T) {
	inTerminal(t, true, func(t *testing.T, term *terminal) {
		r := reportAt(1, report.Running)
		for pid := range 9 {
			r.Processes = append(r.Processes, report.Process{Command: []string{fmt.Sprint(pid)}, End: report.Running})
		}
		for i := range 10000 {
			r.Sites = listing(append(r.Sites(), siteAt(fmt.Sprint(i, ".py"), 1, 0))...)
		}
		term.show(r)
		for _, size := range [][2]int{{1, 1}, {0, 0}, {5, 40}, {200, 2}, {12, 7}} {
			term.resize(size[0], size[1])
			term.press(tcell.KeyEnter, 0)
			term.press(tcell.KeyEnter, 0)
		}
		contains(t, term.resize(55, 12), "large.py:7", "and 8 more processes")
		contains(t, term.resize(140, 30), "PID", "MADE", "TREND", "large.py:7")
		contains(t, term.press(tcell.KeyEnd, 0), "9999.py:7")
	})
}

func TestColourIsOptional(t *testing.T) {
	for _, colour := range []bool{true, false} {
		inTerminal(t, colour, func(t *testing.T, term *terminal) {
			term.show(reportAt(1, report.Exited))
			coloured := false
			for range 2 { // the table, then the stack
				cells, _, _ := term.screen.GetContents()
				for _, cell := range cells {
					foreground, background, _ := cell.Style.Decompose()
					coloured = coloured || foreground != tcell.ColorDefault || background != tcell.ColorDefault
				}
				term.press(tcell.KeyEnter, 0)
			}
			if coloured != colour {
				t.Errorf("coloured = %v, want %v", coloured, colour)
			}
		})
	}
}
