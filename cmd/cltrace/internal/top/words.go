package top

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"cltrace/internal/advice"
	"cltrace/internal/base/plain"
	"cltrace/report"
)

// title names the process and says how it is doing.
func (p process) title() string {
	state := p.End
	if p.Signal != "" {
		state += " by " + p.Signal
	}
	if p.End == report.Abrupt {
		state = "ended abruptly"
	}
	if !p.Complete {
		state += ", trace incomplete"
	}
	if p.alike > 0 {
		state = "and " + plain.Number(p.alike) + " like it, " + state
	}
	age := time.Duration(p.Seconds * float64(time.Second)).Round(time.Second)
	return plain.Text(fmt.Sprintf("pid %d (%s, %s) %s", p.PID, state, age, strings.Join(p.Command, " ")))
}

// figures words the process's totals, the most telling first.
func (p process) figures() string {
	text := fmt.Sprintf("%s in %s, peak %s",
		plain.Bytes(p.live.Bytes), plain.Count(p.live.Count, "live object"), plain.Bytes(p.Peak.Bytes))
	for _, resident := range slices.Backward(p.Timeline.Resident) {
		if resident > 0 {
			text += ", resident " + plain.Bytes(resident)
			break
		}
	}
	if device := p.Timeline.Device; len(device) > 0 {
		text += ", device " + plain.Bytes(device[len(device)-1])
	}
	return text + ", " + plain.Count(p.Launches, "kernel run")
}

// waitsOf words a process's calls in progress. Those too young to have been timed would only flicker.
func waitsOf(r *report.Report, p *report.Process) (lines []string) {
	for _, calls := range advice.AlikeCalls(p.InCall) {
		if calls[0].WaitedSeconds > 0 {
			lines = append(lines, plain.Text(advice.CallText(p, calls[0], len(calls))))
		}
	}
	for _, n := range r.Notes {
		explainsWait := n.Type == report.NoteWaitsForUserEvent || n.Type == report.NoteUsedAfterFork
		if len(lines) > 0 && n.PID == p.PID && explainsWait {
			first, _, _ := strings.Cut(n.Message, "\n")
			lines = append(lines, plain.Text(first))
		}
	}
	return lines
}

// doubtText is the first doubt. A fleet has one for each process that runs.
func (s *snapshot) doubtText() string {
	if more := len(s.doubts) - 1; more > 0 {
		return plain.Text(s.doubts[0]) + " (and " + plain.Number(more) + " more)"
	}
	return plain.Text(s.doubts[0])
}

// ending says that nothing is left to watch.
func (s *snapshot) ending() string {
	switch len(s.processes) {
	case 0:
		return "No traced process is running."
	case 1:
		return "The process has ended."
	}
	return "The processes have ended."
}

// what is the site's kind and name.
func (s *site) what() string {
	if s.Name == "" {
		return plain.Text(s.Kind)
	}
	return plain.Text(s.Kind + ` "` + s.Name + `"`)
}

// where is the line to look at, and its function.
func (s *site) where() string {
	if s.lead.Line == 0 {
		return plain.Text(s.lead.Title())
	}
	return plain.Text(strings.TrimSpace(s.lead.Brief() + " " + s.lead.Function))
}

func (s *site) rateText() string {
	rate, known := s.rate()
	switch {
	case !known:
		return "-"
	case rate == 0:
		return "0"
	case math.Abs(rate) < 100:
		return fmt.Sprintf("%+.1f", rate)
	}
	return fmt.Sprintf("%+.0f", rate)
}

// stackLines words a stack, with runs of interpreter frames as one line each unless unfolded.
func stackLines(stack report.Stack, place *report.Frame, unfolded bool) []stackLine {
	if len(stack) == 0 {
		return []stackLine{{text: "no stack was recorded", minor: true}}
	}
	var lines []stackLine
	lead := slices.Index(stack, place)
	for i := 0; i < len(stack); i++ {
		f := stack[i]
		if f.Interpreter && !unfolded {
			first := i
			for i+1 < len(stack) && stack[i+1].Interpreter {
				i++
			}
			lines = append(lines, stackLine{text: "… " + plain.Count(i+1-first, "interpreter frame"), minor: true})
			continue
		}
		lines = append(lines, stackLine{
			text: plain.Text(cmp.Or(f.Function, "?") + "  " + f.Path()), lead: i == lead, minor: f.Interpreter,
		})
		if f.Source != "" {
			lines = append(lines, stackLine{text: "    " + plain.Text(strings.ReplaceAll(f.Source, "\t", " "))})
		}
	}
	return lines
}

type stackLine struct {
	text        string
	lead, minor bool
}
