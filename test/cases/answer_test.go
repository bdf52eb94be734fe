package cases

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cltrace/test/harness"
)

// annotation starts one statement of the answer. A line may have several.
var annotation = regexp.MustCompile(`(?:^|\s)// ([a-z-]+): `)

// answer is what a case's comments say must come of tracing it.
type answer struct {
	file     string
	settings map[string]string
	figures  map[figure]uint64
	compared map[string]bool // the classes of figure that the case has a word on
	via      []int           // the lines that need not be frame 0
	phrases  []phrase
}

// figure names one number of a report, such as the bytes of the buffers leaked at line 9.
type figure struct{ class, line, what string }

// phrase is a statement about the text report: word is "opens", "says" or "never".
type phrase struct {
	word    string
	pattern *regexp.Regexp
}

func readAnswer(t *testing.T, path string) *answer {
	t.Helper()
	a := &answer{
		file: filepath.Base(path), settings: map[string]string{"status": "23", "modes": "run preload"},
		figures: map[figure]uint64{}, compared: map[string]bool{"leak": true, "error": true},
	}
	for i, line := range strings.Split(harness.Read(t, path), "\n") {
		values := annotation.Split(line, -1)[1:]
		for j, match := range annotation.FindAllStringSubmatch(line, -1) {
			if err := a.add(i+1, match[1], strings.TrimSpace(values[j])); err != nil {
				t.Fatalf("%s:%d: %v", path, i+1, err)
			}
		}
	}
	if a.settings["leaks"] == "unchecked" {
		delete(a.compared, "leak")
	}
	return a
}

func (a *answer) add(line int, word, value string) error {
	switch word {
	case "status", "verdict", "modes", "sudden", "library", "opencl", "flags", "variables", "leaks":
		a.settings[word] = value
	case "opens", "says", "never":
		pattern, err := regexp.Compile(value)
		a.phrases = append(a.phrases, phrase{word, pattern})
		return err
	case "note":
		a.state(noteClass(value), line, "", 1)
	case "error", "growth", "lost", "last-use", "in-call":
		a.compared[word] = true
		if value != "none" {
			a.state(word, line, value, 1)
		}
	case "leak-via":
		a.via = append(a.via, line)
		return a.add(line, "leak", value)
	case "leak", "live", "held", "unbalanced", "cause":
		fields := strings.Fields(value)
		if len(fields) != 2 && len(fields) != 3 {
			return fmt.Errorf("%s takes KIND COUNT [BYTES]", word)
		}
		for i, field := range fields[1:] {
			number, err := strconv.ParseUint(field, 10, 64)
			if err != nil {
				return err
			}
			a.state(word, line, fields[0]+[]string{"", " bytes"}[i], number)
		}
	default:
		return fmt.Errorf("unknown annotation %q", word)
	}
	return nil
}

func (a *answer) state(class string, line int, what string, number uint64) {
	a.compared[class] = true
	a.figures[figure{class, lineName(line), what}] = number
}

func lineName(line int) string { return fmt.Sprint("line ", line) }

// noteClass makes each type of note a class of its own, so that only the types that a case names are compared.
func noteClass(noteType string) string { return noteType + " note" }
