// Package web writes a report as one web page.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"cltrace/internal/base/plain"
	"cltrace/report"
)

//go:embed page.html page.css *.js
var files embed.FS

// joined is the text of some of those files.
func joined(names ...string) (text string) {
	for _, name := range names {
		content, _ := files.ReadFile(name) // they are part of the binary
		text += string(content)
	}
	return text
}

// Write writes r as one page that needs no other file and no network.
func Write(w io.Writer, r *report.Report) error {
	page, err := template.New("page").Funcs(template.FuncMap{"text": plain.Text}).Parse(joined("page.html"))
	if err != nil {
		return err
	}
	style, script := joined("page.css"), joined("dom.js", "findings.js", "timeline.js", "address.js", "page.js")
	live, rest := r.SplitLive()
	entries, command := append(rest, live...), ""
	if len(r.Processes) > 0 {
		command = strings.Join(r.Processes[0].Command, " ")
	}
	if others := len(r.Processes) - 1; others > 0 {
		command += " and " + plain.Count(others, "more process")
	}
	return page.Execute(w, map[string]any{
		"Report":   r,
		"Command":  command,
		"Badge":    badgeOf(r),
		"Headline": headline(r, entries),
		"Policy": fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s",
			policyHash(style), policyHash(script)),
		"Style":  template.CSS(style),
		"Script": template.JS(script),
		"Data":   newPageData(r, entries),
	})
}

// policyHash names the only style or script that the browser may use.
func policyHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// badge is the verdict in a word or two. Its class is the verdict whose colour it has.
type badge struct{ Class, Text string }

// badgeOf is green only for a run in which all was judged, and every process ended well.
func badgeOf(r *report.Report) badge {
	switch live, _ := r.SplitLive(); {
	case r.Verdict == report.Findings:
		return badge{report.Findings, "Failed"}
	case r.Verdict != report.Clean:
		return badge{report.Unknown, "No verdict"}
	case r.ProgramFailed():
		return badge{report.Unknown, "Program failed"}
	case len(r.Endings)+len(live) > 0:
		return badge{report.Unknown, "Judged in part"}
	}
	return badge{report.Clean, "Passed"}
}

func headline(r *report.Report, entries []*report.Cause) string {
	var parts []string
	add := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, plain.Count(n, noun))
		}
	}
	if len(r.Endings) > 0 && r.Sequel == "" {
		return plain.Text(r.Endings[0].Title)
	}
	classes := report.CountClasses(entries)
	add(classes[report.ClassError], "error")
	add(classes[report.ClassLeak], "leak")
	add(classes[report.RuleLive], "live site")
	add(classes[report.ClassGrowth], "growing site")
	add(len(r.ListedUnconfirmed), "unconfirmed site")
	switch {
	case r.Sequel != "":
		return strings.Join(parts, ", ") + "; " + plain.Text(r.Sequel)
	case len(parts) > 0:
		return strings.Join(parts, ", ")
	case r.Verdict == report.Clean && len(r.Suppressed) > 0:
		return "No unsuppressed leaks"
	case r.Verdict == report.Clean:
		return "No leaks"
	case r.Verdict == report.Findings:
		return "The gate failed"
	}
	return "This run cannot be judged"
}
