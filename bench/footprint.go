package main

import (
	"bufio"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"cltrace/internal/proc"
)

// footprint is what one run took.
type footprint struct {
	// The most bytes at any time.
	program, follower, disk float64

	each  float64 // nanoseconds an iteration
	after float64 // seconds from the workload's last line to the end
}

func (b *bench) footprint(t tool, words ...string) (f footprint) {
	cmd := b.command(t, words...)
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		log.Fatal(err)
	}
	ended := make(chan error)
	var each, after float64
	go func() {
		lines.Scan()
		each, _ = strconv.ParseFloat(lines.Text(), 64) // a failure shows in the status
		printedAt := time.Now()
		err := cmd.Wait()
		after = time.Since(printedAt).Seconds()
		ended <- err
	}()
	var program, follower int
	for {
		if program == 0 || follower == 0 && t.name != untraced.name {
			program, follower = b.findProcesses()
		}
		if t.before != nil {
			follower = cmd.Process.Pid // the CLI, and not the helper that it forks
		}
		f.program = max(f.program, float64(proc.Of(program).PeakMemory()))
		f.follower = max(f.follower, float64(proc.Of(follower).PeakMemory()))
		f.disk = max(f.disk, b.traceBytes())
		select {
		case err := <-ended:
			if err != nil {
				log.Fatalf("%s: %v", cmd, err)
			}
			f.each, f.after = each, after
			return f
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// findProcesses returns the pids of the workload and of the library's follower, whose last word is the run's folder.
// One that has not started is 0.
func (b *bench) findProcesses() (program, follower int) {
	for _, pid := range proc.PIDs() {
		words := proc.Of(pid).Command()
		switch {
		case len(words) == 0 || !strings.Contains(strings.Join(words, " "), b.scratch):
		case words[0] != b.calls:
			follower = max(follower, pid)
		case program == 0:
			program = pid // a later one is the launcher
		}
	}
	return program, follower
}

func (b *bench) traceBytes() (bytes float64) {
	root := filepath.Join(b.scratch, fmt.Sprintf("cltrace-%d", os.Geteuid()))
	_ = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // files come and go
		}
		if info, err := entry.Info(); err == nil {
			bytes += float64(info.Sys().(*syscall.Stat_t).Blocks) * 512
		}
		return nil
	})
	return bytes
}
