// Package top is the live display of traced processes. It asks a source for a
// report at intervals, follows each site from one report to the next, and shows
// the result as a full-screen table, or as plain lines where there is no terminal.
package top

import (
	"context"
	"os"
	"time"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/term"

	"cltrace/report"
)

// Config says where and how often to show the processes.
type Config struct {
	Out        *os.File
	Interval   time.Duration // the pause between refreshes
	Iterations uint64        // 0 = until the processes end or the user quits
	Sort       string        // a value of --sort
}

// Run shows the reports of source until the user quits, the iterations are done
// or ctx is cancelled, none of which is an error. Plain lines also stop when the
// processes have ended; the full-screen display stays open to be read.
//
// Calls of source never overlap, but Run does not wait for one that is under way.
func Run(ctx context.Context, source func() *report.Report, config Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	updates := make(chan *snapshot)
	go poll(ctx, source, config, updates)

	screen := openScreen(config.Out)
	if screen == nil {
		return printUpdates(ctx, config.Out, updates, order(config.Sort))
	}
	d := newDisplay(screen, os.Getenv("NO_COLOR") == "", order(config.Sort))
	d.run(ctx, updates, config.Iterations > 0)
	if config.Iterations > 0 && d.snapshot != nil {
		// Closing the screen took away what was asked for.
		return printSnapshot(config.Out, d.snapshot, d.sites.by)
	}
	return nil
}

// openScreen returns nil unless out is a terminal that can be drawn on.
func openScreen(out *os.File) tcell.Screen {
	if !term.IsTerminal(int(out.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	screen, err := tcell.NewScreen()
	if err != nil || screen.Init() != nil {
		return nil
	}
	return screen
}

// poll sends a snapshot of each report, and closes the channel after the last.
func poll(ctx context.Context, source func() *report.Report, config Config, updates chan<- *snapshot) {
	defer close(updates)
	last := &snapshot{}
	for n := uint64(1); ; n++ {
		last = last.next(source(), time.Now())
		select {
		case updates <- last:
		case <-ctx.Done():
			return
		}
		if last.ended || n == config.Iterations {
			return
		}
		select {
		case <-time.After(config.Interval):
		case <-ctx.Done():
			return
		}
	}
}
