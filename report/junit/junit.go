// Package junit writes a report as JUnit XML.
package junit

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

// stackBytes is the room for stacks. GitLab refuses a file of 30 MB.
const stackBytes = 20_000_000

// mostScopes limits the cases of scopes, of which a program may have one for every frame that it draws.
const mostScopes = 1000

type counts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type testSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	counts
	Suite testSuite `xml:"testsuite"`
}

type testSuite struct {
	counts
	Skipped int        `xml:"skipped,attr"`
	Cases   []testCase `xml:"testcase"`
	Output  string     `xml:"system-out"`
}

type testCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    string       `xml:"time,attr"`
	Skipped *caseOutcome `xml:"skipped"`
	Error   *caseOutcome `xml:"error"`
	Failure *caseOutcome `xml:"failure"`
}

type caseOutcome struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",cdata"`
}

// Write writes one test case per entry, one per test that fails the gate, and one for the run itself.
func Write(w io.Writer, r *report.Report) error {
	// The program is part of each class, because GitLab merges cases of one name across files.
	program, seconds := plain.Text(cmp.Or(r.Program(), "run")), 0.0
	for _, p := range r.Processes {
		seconds = max(seconds, p.Seconds)
	}
	suite := testSuite{Output: outputOf(r)}
	suite.Name, suite.Time = "cltrace", fmt.Sprintf("%.3f", seconds)
	add := func(c testCase) {
		c.Class, c.Time = "cltrace."+strings.ReplaceAll(program, ".", "_"), "0"
		suite.Cases = append(suite.Cases, c)
		suite.Tests++
		switch {
		case c.Failure != nil:
			suite.Failures++
		case c.Error != nil:
			suite.Errors++
		case c.Skipped != nil:
			suite.Skipped++
		}
	}

	for _, e := range r.Endings {
		add(endingCase(r, e))
	}
	all := r.Results()
	room := stackBytes
	for _, c := range all {
		stacks := stacksText(c.Stacks())
		room -= len(stacks)
		if room < 0 {
			stacks = "The stacks are left out to stay within GitLab's size limit. The JSON report has them.\n"
		}
		add(causeCase(c, stacks, r.Reason))
	}
	for _, c := range scopeCases(all) {
		add(c)
	}
	if reason := plain.Text(r.Reason); r.FailsOnBudget() {
		add(testCase{Name: "within budget", Failure: &caseOutcome{"budget", reason, reason}})
	}
	traced := testCase{Name: "OpenCL calls traced"}
	if doubts := plain.Text(r.DoubtText()); doubts != "" {
		traced.Error = &caseOutcome{report.Unknown, doubts, doubts}
	}
	add(traced)

	text, err := xml.MarshalIndent(testSuites{counts: suite.counts, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

// causeCase names its case without counts or lines, so that it has a history across builds.
func causeCase(c *report.Cause, stacks, reason string) testCase {
	where := cmp.Or(c.Place().Function, c.Call)
	out := testCase{Name: plain.Text(fmt.Sprintf("%s: %s in %s [%s]", c.Rule(), c.Kind, where, c.ID))}

	// GitLab shows only the body and Jenkins leads with the message, so both have the headline.
	headline := plain.Text(c.Headline())
	body := headline + "\n" + stacks
	for _, remark := range c.Remarks {
		if len(remark.Stack) == 0 {
			body += plain.Text(remark.Text) + "\n"
		}
	}
	if c.Fix != "" {
		body += "fix: " + plain.Text(c.Fix) + "\n"
	}
	if c.Fails {
		out.Failure = &caseOutcome{plain.Text(c.Rule()), headline, body + plain.Text(reason)}
	} else {
		out.Skipped = &caseOutcome{Message: headline, Text: body}
	}
	return out
}

// scopeCases has a failure for each of the program's own tests in which a failing entry was made.
func scopeCases(causes []*report.Cause) (cases []testCase) {
	failures := map[string]*caseOutcome{}
	for _, c := range causes {
		if !c.Fails {
			continue
		}
		for _, scope := range c.BlamedScopes() {
			what := plain.Count(scope.Count, c.Noun())
			if c.Error != nil {
				what = plain.Count(scope.Count, "call")
			}
			line := plain.Text(fmt.Sprintf("%s: %s at %s [%s]", c.Rule(), what, c.Place().Title(), c.ID))
			if failure := failures[scope.Name]; failure != nil {
				failure.Text += line + "\n"
			} else if len(cases) < mostScopes {
				failures[scope.Name] = &caseOutcome{plain.Text(c.Rule()), line, line + "\n"}
				cases = append(cases, testCase{Name: plain.Text(scope.Name), Failure: failures[scope.Name]})
			}
		}
	}
	return cases
}

// endingCase is an error if the command failed. Otherwise it may have been meant, as by a death test.
func endingCase(r *report.Report, e *report.Ending) testCase {
	var body strings.Builder
	for line := range strings.SplitSeq(e.Text(), "\n") {
		fmt.Fprintln(&body, plain.Text(line))
	}
	c := testCase{Name: fmt.Sprintf("ends well [%s]", e.ID)}
	outcome := &caseOutcome{Message: plain.Text(e.Title), Text: body.String() + stacksText(e.Stacks())}
	if r.ProgramFailed() {
		c.Error, outcome.Type = outcome, e.Rule()
	} else {
		c.Skipped = outcome
	}
	return c
}

func stacksText(stacks []report.TitledStack) string {
	var text strings.Builder
	for _, stack := range stacks {
		fmt.Fprintln(&text, plain.Text(stack.Title))
		for _, f := range stack.Frames {
			fmt.Fprintln(&text, "  "+plain.Text(f.Label()))
		}
	}
	return text.String()
}

// outputOf has what is no test case: it neither passes nor fails.
func outputOf(r *report.Report) string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, plain.Text(fmt.Sprintf(format, args...))) }
	for _, leak := range r.ListedUnconfirmed {
		add("unconfirmed: %s", leak.Summary)
	}
	for _, f := range r.ListedFixed {
		add("fixed %s", f.Labelled())
	}
	for _, s := range r.Suppressed {
		add("suppressed %s: %s", plain.Count(s.Findings, "finding"), s.Rule)
	}
	for _, n := range r.Notes {
		add("note: %s", r.NoteWithLead(n))
	}
	add("%s", r.Reason)
	return strings.Join(lines, "\n")
}
