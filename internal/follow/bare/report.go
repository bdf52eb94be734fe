package bare

import (
	"fmt"
	"maps"
	"os"
	"strings"

	"cltrace/internal/base/diag"
	"cltrace/internal/base/plain"
	"cltrace/internal/conclude"
	"cltrace/internal/formats"
	"cltrace/internal/options"
	"cltrace/internal/output"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/trace/record"
	"cltrace/report"
)

// reporter judges processes and writes what it has found.
type reporter struct {
	streams    output.Streams
	onTerminal bool
	pid        int    // stands for %p
	kept       string // where the traces are, if there are any
}

// judgement is a report that has yet to be written.
type judgement struct {
	*report.Report
	plan    *conclude.Plan
	options *options.Options
	status  int
}

func startFolder() string {
	folder, _ := os.Getwd() // if it has been removed, relative names fail anyway
	return folder
}

func (r reporter) prepare(o *options.Options) (*conclude.Plan, error) {
	return conclude.Prepare(o, conclude.Setting{
		Streams: r.streams, Folder: startFolder(), ErrIsTerminal: r.onTerminal, PIDMayRepeat: true,
	})
}

func (r reporter) judge(o options.Options, processes []*snapshot.Process, doubts []string) (judgement, error) {
	plan, err := r.prepare(&o)
	if err != nil {
		return judgement{}, err
	}
	diag.New(r.streams.Err, o.LogLevel).Info("reporting", diag.String("trace", r.kept))
	judged := plan.Judge(processes, doubts)
	return judgement{judged, plan, &o, plan.Status(judged)}, nil
}

// write writes some of the outputs. Unless the text is among them, it goes to standard error or nowhere.
func (r reporter) write(j judgement, outputs map[string]string, prints bool) error {
	j.options.Outputs = maps.Clone(outputs)
	if outputs[formats.Text] == "" && !prints {
		if len(outputs) == 0 {
			return nil
		}
		j.options.Outputs[formats.Text] = os.DevNull
	}
	_, err := j.plan.Write(j.Report, r.pid)
	return err
}

func (r reporter) fail(err error) (status int) {
	text := strings.ReplaceAll(err.Error(), "\n", "; ")
	if r.kept != "" {
		text += "; the trace is kept for `cltrace report " + r.kept + "`"
	}
	fmt.Fprintln(r.streams.Err, "cltrace:", plain.Text(text))
	return record.StatusMisuse
}
