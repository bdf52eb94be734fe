package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"cltrace/internal/proc"
)

const sleepingWorkers = 50

// idle shows what it costs to follow workers that sleep: all in one run, and as services that each have a follower.
func (b *bench) idle() {
	fleet := b.compile("fleet")
	run, preload := b.ownTools()
	b.watchSleepers(run, fleet, 1)
	b.watchSleepers(preload, fleet, sleepingWorkers)
}

func (b *bench) watchSleepers(t tool, fleet string, runs int) {
	const settling, watched = 10 * time.Second, 20 * time.Second
	commands := map[*exec.Cmd]io.Closer{}
	for range runs {
		cmd := b.command(t, fleet, strconv.Itoa(sleepingWorkers/runs))
		commands[cmd] = must(cmd.StdinPipe())
		lines := bufio.NewScanner(must(cmd.StdoutPipe()))
		if err := cmd.Start(); err != nil {
			log.Fatal(err)
		}
		lines.Scan()
	}
	time.Sleep(settling)
	before, _ := b.followersUse(fleet)
	time.Sleep(watched)
	after, threads := b.followersUse(fleet)
	fmt.Printf("%d sleeping workers, %s: %.1f%% of a core, %d threads, and %.2f MiB of trace each\n", sleepingWorkers,
		t.name, 100*(after-before).Seconds()/watched.Seconds(), threads, b.traceBytes()/mib/sleepingWorkers)
	for cmd, input := range commands {
		input.Close()
		if err := cmd.Wait(); err != nil {
			log.Fatalf("%s: %v", cmd, err)
		}
	}
}

// followersUse adds up the processes of cltrace's, whose words all name the scratch folder.
func (b *bench) followersUse(workload string) (cpu time.Duration, threads int) {
	for _, pid := range proc.PIDs() {
		words := proc.Of(pid).Command()
		isOurs := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, b.scratch) })
		if isOurs && words[0] != workload {
			stat := proc.Of(pid).Stat()
			cpu, threads = cpu+stat.CPUTime, threads+stat.Threads
		}
	}
	return cpu, threads
}
