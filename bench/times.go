package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

// A row is a workload, and how to get its time from one run.
type row struct {
	name    string
	words   []string
	measure func(*exec.Cmd) float64
}

// printed takes the number that a workload prints. A peer may print lines of its own.
func printed(cmd *exec.Cmd) float64 {
	for line := range strings.Lines(output(cmd)) {
		if value, err := strconv.ParseFloat(strings.TrimSpace(line), 64); err == nil {
			return value
		}
	}
	log.Fatalf("%s printed no time", cmd)
	return 0
}

func wallSeconds(cmd *exec.Cmd) float64 {
	start := time.Now()
	output(cmd)
	return time.Since(start).Seconds()
}

// compare returns the median untraced time, and each tool's median ratio to it. A shared machine's speed
// drifts, so each traced run is divided by an untraced one next to it, which serves two tools.
func (b *bench) compare(r row, tools []tool, rounds int) (plain float64, ratios []float64) {
	var plains []float64
	byTool := make([][]float64, len(tools))
	for range rounds {
		for i, t := range tools {
			traced := r.measure(b.command(t, r.words...))
			if i%2 == 0 {
				plains = append(plains, r.measure(b.command(untraced, r.words...)))
			}
			byTool[i] = append(byTool[i], traced/plains[len(plains)-1])
		}
	}
	for _, series := range byTool {
		ratios = append(ratios, median(series))
	}
	return median(plains), ratios
}

func (b *bench) ratios(rows []row, peers []tool, rounds int) {
	run, preload := b.ownTools()
	tools := slices.Concat([]tool{run, preload}, otherBuilds(), peers)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "time ÷ untraced\tuntraced")
	for _, t := range tools {
		fmt.Fprintf(table, "\t%s", t.name)
	}
	for _, r := range rows {
		plain, ratios := b.compare(r, tools, rounds)
		fmt.Fprintf(table, "\n%s\t%.5g", r.name, plain)
		for _, ratio := range ratios {
			fmt.Fprintf(table, "\t%.2f", ratio)
		}
	}
	fmt.Fprintln(table)
	table.Flush()
}

// callRow sizes a workload by the time that it takes untraced, on whichever device this is.
func (b *bench) callRow(workload string) row {
	name, threads := workload, 1
	if workload == "threads" {
		workload, threads = "buffer", min(16, max(2, runtime.NumCPU()))
		name = fmt.Sprintf("buffer, %d threads", threads)
	}
	words := func(iterations int) []string {
		if workload == "python" {
			return []string{"/usr/bin/python3", filepath.Join(b.scratch, "workloads", "launch.py"), strconv.Itoa(iterations)}
		}
		return []string{b.calls, workload, strconv.Itoa(iterations), strconv.Itoa(threads)}
	}
	each := printed(b.command(untraced, words(5000)...))
	return row{name + " (ns)", words(max(5000, int(b.seconds*1e9/each))), printed}
}

func (b *bench) callCosts() {
	var rows []row
	for _, workload := range b.workloads {
		rows = append(rows, b.callRow(workload))
	}
	b.ratios(rows, b.peers(), b.rounds)
}

// frees has no peers: the workload's yardstick would pass by their free and not their malloc.
func (b *bench) frees() {
	program := b.compile("frees")
	b.ratios([]row{
		{"free (÷ glibc's)", []string{program, "idle"}, printed},
		{"free16 (÷ glibc's)", []string{program, "pending"}, printed},
	}, nil, b.rounds)
}

func (b *bench) programs() {
	ffmpeg := strings.Fields(`ffmpeg -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi
		-i testsrc=s=320x240:r=30:d=26 -vf format=rgba,hwupload,avgblur_opencl,hwdownload,format=rgba -f md5 -`)
	output(b.command(untraced, ffmpeg...)) // fills the driver's kernel cache
	// These runs are long, so there are half as many.
	b.ratios([]row{{"ffmpeg, with the report (s)", ffmpeg, wallSeconds}}, nil, (b.rounds+1)/2)
}

func (b *bench) startup() {
	_, preload := b.ownTools()
	inherited := tool{environment: append(preload.environment, "CLTRACE_RUN="+b.scratch)}
	plain, ratios := b.compare(row{words: []string{"true"}, measure: wallSeconds},
		[]tool{inherited, preload}, 200*b.rounds)
	fmt.Printf("a process that never uses OpenCL: %.2f ms untraced; %+.2f ms below cltrace run; "+
		"%+.2f ms with LD_PRELOAD\n",
		1e3*plain, 1e3*plain*(ratios[0]-1), 1e3*plain*(ratios[1]-1))
}
