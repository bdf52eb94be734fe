package baseline

import (
	"fmt"
	"slices"
	"strings"

	"cltrace/report"
)

// partners hands out the earlier self of a finding, each one once.
type partners func(*report.Finding) (was *report.Finding, found bool)

// byKey pairs the members of a family that have the same key. An empty key is no evidence.
func byKey(key func(*report.Finding) string) func([]*report.Finding) partners {
	return func(old []*report.Finding) partners {
		waiting := map[[2]string][]*report.Finding{}
		for _, f := range old {
			if k := key(f); k != "" {
				id := [2]string{family(f), k}
				waiting[id] = append(waiting[id], f)
			}
		}
		return func(f *report.Finding) (*report.Finding, bool) {
			id := [2]string{family(f), key(f)}
			queue := waiting[id]
			if len(queue) == 0 {
				return nil, false
			}
			waiting[id] = queue[1:]
			return queue[0], true
		}
	}
}

// byTrail pairs findings across families, when one stack is the other less some frames. An optimizer
// turns `return f()` into a jump, which leaves no frame. The lines that remain must read the same,
// so both stacks are of the same calls.
func byTrail(old []*report.Finding) partners {
	type candidate struct {
		*report.Finding
		trail []string
	}
	group := func(f *report.Finding) [4]string { return [4]string{f.Class, f.ClassOrType(), f.Kind, f.Call} }
	waiting := map[[4]string][]candidate{}
	for _, f := range old {
		waiting[group(f)] = append(waiting[group(f)], candidate{f, trail(f)})
	}
	return func(f *report.Finding) (*report.Finding, bool) {
		own, queue := trail(f), waiting[group(f)]
		at := slices.IndexFunc(queue, func(c candidate) bool {
			return abridges(own, c.trail) || abridges(c.trail, own)
		})
		if at < 0 {
			return nil, false
		}
		was := queue[at].Finding
		waiting[group(f)] = slices.Delete(queue, at, at+1)
		return was, true
	}
}

// trail is the function and the text of each frame whose source is known.
func trail(f *report.Finding) []string {
	var steps []string
	for _, frame := range f.Stack {
		if frame.Source != "" {
			steps = append(steps, frame.Function+" "+sourceText(frame))
		}
	}
	return steps
}

// abridges reports whether short is long with some steps left out, and some left in.
func abridges(short, long []string) bool {
	if len(short) == 0 || len(short) >= len(long) {
		return false
	}
	for _, step := range long {
		if len(short) > 0 && step == short[0] {
			short = short[1:]
		}
	}
	return len(short) == 0
}

// sourceText ignores spacing, and replaces invalid UTF-8 as the baseline's JSON did.
func sourceText(frame *report.Frame) string {
	return strings.Join(strings.Fields(string([]rune(frame.Source))), "")
}

func sourceKey(f *report.Finding) string {
	var key strings.Builder
	for _, frame := range f.Stack {
		if frame.Source != "" {
			key.WriteString(sourceText(frame) + "\n")
		}
	}
	return key.String()
}

func lineKey(f *report.Finding) string {
	var key strings.Builder
	for _, frame := range f.Stack {
		if frame.Line > 0 && !frame.Interpreter {
			fmt.Fprintf(&key, ":%d", frame.Line)
		}
	}
	return key.String()
}
