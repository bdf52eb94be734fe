// Package proc is the only code that reads /proc.
//
// A process can end or be hidden at any moment, so most functions return an empty value for what they cannot read.
// prometheus/procfs is not used because it imports net, which would link a resolver into libcltrace.so.
package proc

import (
	"os"
	"strconv"
	"strings"
)

// Folder is the folder of a process or of a thread.
type Folder string

// Self is the calling process.
const Self Folder = "/proc/self"

// Of returns the folder of the process that /proc shows under a pid.
func Of(pid int) Folder { return Folder("/proc/" + strconv.Itoa(pid)) }

// Thread returns the folder of one of the process's threads.
func (f Folder) Thread(id int) Folder { return f + Folder("/task/"+strconv.Itoa(id)) }

// Path returns the name of a file in the folder.
func (f Folder) Path(name string) string { return string(f) + "/" + name }

func (f Folder) read(name string) string {
	text, _ := os.ReadFile(f.Path(name))
	return string(text)
}

// Exists is true for a zombie too.
func (f Folder) Exists() bool {
	_, err := os.Stat(string(f))
	return err == nil
}

// PIDs lists the processes in sight.
func PIDs() []int { return numbersIn("/proc") }

// Threads lists the ids of the process's threads.
func (f Folder) Threads() []int { return numbersIn(f.Path("task")) }

// Command returns the process's arguments as they are now. A zombie has none.
func (f Folder) Command() []string {
	line := strings.TrimRight(f.read("cmdline"), "\x00")
	if line == "" {
		return nil
	}
	return strings.Split(line, "\x00")
}

func numbersIn(folder string) (numbers []int) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// keyed reads a file whose lines are "key: value".
func (f Folder) keyed(name string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(f.read(name)) {
		key, value, _ := strings.Cut(line, ":")
		values[key] = strings.TrimSpace(value)
	}
	return values
}
