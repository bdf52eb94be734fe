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
	"text/tabwriter"
	"time"
)

// footprint is what one run took.
type footprint struct {
	memory, disk float64 // the most bytes at any time: of the process that we started, and of the traces
	each         float64 // nanoseconds an iteration
	after        float64 // seconds from the workload's last line to the end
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
	for {
		f.memory, f.disk = max(f.memory, peakMemory(cmd.Process.Pid)), max(f.disk, b.traceBytes())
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

func peakMemory(pid int) (bytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // it may have ended
	if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
		fmt.Sscan(rest, &bytes)
	}
	return bytes * 1024
}

func (b *bench) traceBytes() (bytes float64) {
	_ = filepath.WalkDir(filepath.Join(b.scratch, fmt.Sprintf("cltrace-%d", os.Geteuid())), func(_ string, entry fs.DirEntry, err error) error {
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

// scale counts the CLI's whole memory under `run`, and what the program gains under LD_PRELOAD.
func (b *bench) scale() {
	const mib = 1 << 20
	run, preload := b.ownTools()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "one run each\ttool\tmemory, MiB\tbytes an object\ttrace, MiB\tns an iteration\tuntraced\tseconds to report")
	for _, work := range []struct {
		name, workload string
		iterations     int
	}{
		{"10 million balanced calls", "buffer", 5e6}, {"100 million balanced calls", "buffer", 5e7},
		{"1 million live objects", "hold", 1e6}, {"10 million live objects", "hold", 1e7},
	} {
		words := []string{b.calls, work.workload, strconv.Itoa(work.iterations)}
		plain := b.footprint(untraced, words...)
		for _, t := range []tool{run, preload} {
			f, perObject := b.footprint(t, words...), ""
			if t.before == nil {
				f.memory -= plain.memory
			}
			if work.workload == "hold" {
				perObject = fmt.Sprintf("%.0f", f.memory/float64(work.iterations))
			}
			fmt.Fprintf(table, "%s\t%s\t%.0f\t%s\t%.0f\t%.0f\t%.0f\t%.2f\n", work.name, t.name, f.memory/mib, perObject, f.disk/mib, f.each, plain.each, f.after)
		}
	}
	table.Flush()
}
