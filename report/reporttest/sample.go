package reporttest

import "cltrace/report"

// StackAt is a stack whose line to edit lies between a library and main.
func StackAt(function, file string, line int) report.Stack {
	return report.Stack{
		{Module: "/usr/lib/libwrap.so", Offset: 0x10},
		{Function: function, File: file, Line: line, Module: "/repo/app"},
		{Function: "main", File: "/repo/src/main.c", Line: 9, Module: "/repo/app"},
	}
}

// Sample is a judged report with every class of finding, of which an error and a leak fail.
func Sample(name string) *report.Report {
	base := func(fingerprint, baseline string, line int, count, bytes uint64) *report.Finding {
		return &report.Finding{
			Kind: "buffer", Call: "clCreateBuffer", Fingerprint: fingerprint,
			Summary: "2 buffers of " + name, Fix: "release each", Stack: StackAt(name, "/repo/src/"+name+".c", line),
			Shares: []report.Share{{PID: 7}}, Baseline: baseline, Fails: baseline == report.New,
			Amount: report.Amount{Count: count, Bytes: bytes},
		}
	}
	known, added := base("aa", report.Same, 10, 2, 64), base("aa-2", report.New, 20, 2, 32)
	known.Was = &report.Amount{Count: 2, Bytes: 64}
	known.Leak = &report.Leak{Holds: []report.Hold{{Kind: "buffer", Amount: report.Amount{Count: 1, Bytes: 1000}}}}
	added.Leak = &report.Leak{Objects: []report.Object{{Name: name}}}
	misuse := base("bb", report.New, 30, 1, 0)
	misuse.Error = &report.Error{
		Type: report.OverRelease, Created: report.Reference{Call: "clCreateBuffer", Count: 1, Stack: known.Stack},
		LastRelease: &report.Reference{}, Earlier: &report.Life{Kind: "event"},
	}
	sites := []report.Site{
		{
			Kind: "buffer", Call: "clCreateBuffer", Name: name, Stack: known.Stack,
			Live: report.Amount{Count: 2, Bytes: 64}, Made: report.Amount{Count: 4, Bytes: 128}, Leak: known,
		},
		{
			Kind: "image", Call: "clCreateImage", Live: report.Amount{Count: 1, Bytes: 8},
			Made: report.Amount{Count: 1, Bytes: 8}, Leak: &report.Finding{Hidden: true},
		},
	}
	return Placed(&report.Report{
		Listing: report.Listing{ByStack: true},
		Version: "1.0.0", Verdict: report.Findings, Reason: "The gate failed: 1 new leak; 1 new error.",
		Processes: []report.Process{
			{PID: 7, Command: []string{"./" + name}, Complete: true, End: report.Exited, Seconds: 1.5},
		},
		Leaks: []*report.Finding{known, added},
		Held: []*report.Held{{
			Kind: "buffer", Call: "clCreateBuffer", Amount: report.Amount{Count: 1, Bytes: 1000},
			Stack: StackAt("parent", "/repo/src/parent.c", 5),
		}},
		Errors: []*report.Finding{misuse},
		Growth: []*report.Finding{base("cc", "", 40, 50, 0)},
		Notes:  []report.Note{{Type: "hint", Message: name}},
		Sites:  func() []report.Site { return sites },
	})
}
