// Command bench measures what tracing costs. It runs each workload untraced and under
// each tool in turn, and prints medians and their ratios. docs/performance.md has the method.
package main

import (
	"embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

//go:embed workloads
var workloads embed.FS

type bench struct {
	build     string
	scratch   string
	calls     string   // the compiled workloads
	workloads []string // those that the calls section runs
	rounds    int
	seconds   float64 // that a run of the calls section takes untraced
}

var sections = map[string]func(*bench){
	"calls": (*bench).callCosts, "frees": (*bench).frees, "programs": (*bench).programs, "startup": (*bench).startup,
	"scale": (*bench).scale, "sites": (*bench).sites, "idle": (*bench).idle,
}

func main() {
	log.SetFlags(0)
	build := flag.String("build", "build", "the folder with bin/cltrace and lib/libcltrace.so")
	rounds := flag.Int("rounds", 9, "the runs behind each median")
	seconds := flag.Float64("seconds", 0.1, "how long each run of the calls section takes untraced")
	names := flag.String("workloads",
		"retain,buffer,threads,mixed,spread,deep,fiber,launch,arguments,write,python",
		"those of bench/workloads/calls.c to run; threads is buffer on several threads, and python is launch.py")
	flag.Parse()
	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = []string{"calls", "frees", "programs", "startup", "scale", "sites", "idle"}
	}
	if slices.ContainsFunc(chosen, func(name string) bool { return sections[name] == nil }) || *rounds < 1 {
		log.Fatal("usage: bench [-build DIR] [-rounds N] [-seconds S] [-workloads LIST] " +
			"[calls] [frees] [programs] [startup] [scale] [sites] [idle]")
	}
	b := &bench{
		build: *build, scratch: must(os.MkdirTemp("", "cltrace-bench-")),
		workloads: strings.Split(*names, ","), rounds: *rounds, seconds: *seconds,
	}
	defer os.RemoveAll(b.scratch)
	if err := os.CopyFS(b.scratch, workloads); err != nil {
		log.Fatal(err)
	}
	b.calls = b.compile("calls")
	fmt.Printf("device %s; %d CPUs; medians of %d\n",
		strings.TrimSpace(output(exec.Command(b.calls, "device"))), runtime.NumCPU(), b.rounds)
	for _, name := range chosen {
		fmt.Println()
		sections[name](b)
	}
}

// compile builds one of the programs in workloads, and returns its path.
func (b *bench) compile(name string) string {
	program := filepath.Join(b.scratch, name)
	output(exec.Command("cc", "-O2", "-g", filepath.Join(b.scratch, "workloads", name+".c"), "-o", program,
		"-lOpenCL", "-lpthread"))
	return program
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// output runs a command that must succeed.
func output(cmd *exec.Cmd) string {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	text, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s", cmd, err, complaints.String())
	}
	return string(text)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}
