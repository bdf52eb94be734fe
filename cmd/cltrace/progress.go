package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// showProgress tells a terminal what is going on once it has taken two seconds. The result wipes the line.
func showProgress(doing string) (stop func()) {
	if !term.IsTerminal(2) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	return progress(os.Stderr, doing)
}

func progress(to io.Writer, doing string) (stop func()) {
	done, began := make(chan struct{}), time.Now()
	var shown sync.WaitGroup
	shown.Go(func() {
		for wait, wipe := 2*time.Second, ""; ; wait, wipe = 250*time.Millisecond, "\r\x1b[K" {
			select {
			case <-done:
				fmt.Fprint(to, wipe)
				return
			case <-time.After(wait):
				fmt.Fprintf(to, "%scltrace: %s… %.0f s", wipe, doing, time.Since(began).Seconds())
			}
		}
	})
	return func() {
		close(done)
		shown.Wait()
	}
}
