package main

import (
	"bufio"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"cltrace/internal/proc"
)

// idle shows what it costs to follow workers that sleep.
func (b *bench) idle() {
	const workers, settling, watched = 50, 10 * time.Second, 20 * time.Second
	fleet := filepath.Join(b.scratch, "fleet")
	output(exec.Command("cc", "-O2", "-g", filepath.Join(b.scratch, "workloads", "fleet.c"), "-o", fleet, "-lOpenCL"))
	run, _ := b.ownTools()
	cmd := b.command(run, fleet, strconv.Itoa(workers))
	input, lines := must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		log.Fatal(err)
	}
	lines.Scan()
	time.Sleep(settling)
	follower := proc.Of(cmd.Process.Pid)
	before := follower.Stat().CPUTime
	time.Sleep(watched)
	after, disk := follower.Stat(), b.traceBytes()
	input.Close()
	if err := cmd.Wait(); err != nil {
		log.Fatalf("%s: %v", cmd, err)
	}
	fmt.Printf("%d sleeping workers: %.1f%% of a core, %d threads, and %.2f MiB of trace each\n", workers,
		100*(after.CPUTime-before).Seconds()/watched.Seconds(), after.Threads, disk/mib/workers)
}
