package top

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"cltrace/internal/base/plain"
)

// printedSites is how many sites of a process are printed, besides the growing ones.
const printedSites = 20

// printUpdates prints each update as plain lines.
func printUpdates(ctx context.Context, out io.Writer, updates <-chan *snapshot, by order) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case s, more := <-updates:
			if !more {
				return nil
			}
			if err := printSnapshot(out, s, by); err != nil {
				return err
			}
		}
	}
}

func printSnapshot(out io.Writer, s *snapshot, by order) error {
	sites := make([][]*site, len(s.processes))
	for _, site := range s.sorted(by) {
		sites[site.Process] = append(sites[site.Process], site)
	}
	var text strings.Builder
	for _, i := range s.listed {
		p := s.processes[i]
		fmt.Fprintf(&text, "%s %s\n", s.at.Format(time.TimeOnly), p.title())
		for _, wait := range p.waits {
			fmt.Fprintf(&text, "  %s\n", wait)
		}
		fmt.Fprintf(&text, "  %s\n", p.figures())
		printSites(&text, sites[i])
	}
	if len(s.doubts) > 0 {
		fmt.Fprintf(&text, "doubt: %s\n", s.doubtText())
	}
	if s.ended {
		text.WriteString(s.ending())
	}
	_, err := fmt.Fprintln(out, text.String())
	return err
}

func printSites(text *strings.Builder, sites []*site) {
	if len(sites) == 0 {
		return
	}
	const layout = "  %10s %11s %8s %13s  %s\n"
	fmt.Fprintf(text, layout, "BYTES", "LIVE", "LIVE/S", "MADE", "SITE")
	rest := 0
	for i, s := range sites {
		if i >= printedSites && !s.Growing {
			rest++
			continue
		}
		label := s.what() + " at " + s.where()
		if s.Growing {
			label += " (growing)"
		}
		fmt.Fprintf(text, layout, plain.Bytes(s.Live.Bytes), plain.Number(s.Live.Count), s.rateText(),
			plain.Number(s.Made.Count), label)
	}
	if rest > 0 {
		fmt.Fprintf(text, "  and %s\n", plain.Count(rest, "smaller site"))
	}
}
