package serve

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"cltrace/internal/base/plain"
	"cltrace/internal/cause"
	"cltrace/report"
)

// These bound the labels. A process's further places are added up, kind by kind, under otherPlaces.
const (
	placesOfAProcess = 20
	otherPlaces      = "other"
	longestLabel     = 120
)

var metricsType = string(expfmt.NewFormat(expfmt.TypeTextPlain))

// metrics is the figures of one report. Processes that have the same labels, as in two containers, are added up.
type metrics struct {
	*prometheus.Registry
	objects, bytes, wait, device, incomplete *prometheus.GaugeVec
	errors                                   *prometheus.CounterVec
}

func newMetrics() *metrics {
	m := &metrics{Registry: prometheus.NewRegistry()}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		options := prometheus.GaugeOpts{Name: name, Help: help}
		vector := prometheus.NewGaugeVec(options, slices.Concat([]string{"pid", "program"}, labels))
		m.MustRegister(vector)
		return vector
	}
	m.objects = gauge("cltrace_live_objects", "OpenCL objects that the process owns.", "kind", "place")
	m.bytes = gauge("cltrace_live_bytes", "Bytes that were requested for those objects.", "kind", "place")
	m.wait = gauge("cltrace_longest_wait_seconds", "How long the oldest OpenCL call in progress has waited.")
	m.device = gauge("cltrace_device_memory_bytes", "The device's memory in use, at the latest reading.")
	m.incomplete = gauge("cltrace_trace_incomplete", "1 if calls were lost, so that the other figures may be wrong.")
	m.errors = prometheus.NewCounterVec(
		prometheus.CounterOpts{Name: "cltrace_errors_total", Help: "OpenCL calls that misused an object."},
		[]string{"pid", "program", "type", "place"})
	m.MustRegister(m.errors)
	return m
}

func writeMetrics(w io.Writer, r *report.Report) error {
	m := newMetrics()
	for i, parts := range partsByProcess(r) {
		m.add(&r.Processes[i], parts)
	}
	families, err := m.Gather()
	for _, family := range families {
		_, failure := expfmt.MetricFamilyToText(w, family)
		err = cmp.Or(err, failure)
	}
	return err
}

// part is one process's part of a cause.
type part struct {
	of *report.Cause
	report.Amount
}

// partsByProcess lists each process's errors, and then its live objects by their real cost.
func partsByProcess(r *report.Report) [][]part {
	parts := make([][]part, len(r.Processes))
	for _, c := range slices.Concat(r.Causes, r.ListedUnconfirmed) {
		for _, share := range c.Shares {
			if c.Class != report.ClassGrowth {
				parts[share.Process] = append(parts[share.Process], part{c, share.Amount})
			}
		}
	}
	for _, list := range parts {
		slices.SortStableFunc(list, func(a, b part) int {
			return cmp.Or(cmp.Compare(a.of.Class, b.of.Class),
				cmp.Compare(cause.Cost(b.of.Kind, b.Amount), cause.Cost(a.of.Kind, a.Amount)))
		})
	}
	return parts
}

func (m *metrics) add(p *report.Process, parts []part) {
	pid, program := strconv.Itoa(p.PID), label(p.Program())
	named := map[string]int{} // by class
	for _, part := range parts {
		place := otherPlaces
		if named[part.of.Class]++; named[part.of.Class] <= placesOfAProcess {
			place = label(part.of.Place().Title())
		}
		if part.of.Class == report.ClassError {
			m.errors.WithLabelValues(pid, program, part.of.Type, place).Add(float64(part.Count))
			continue
		}
		m.objects.WithLabelValues(pid, program, part.of.Kind, place).Add(float64(part.Count))
		m.bytes.WithLabelValues(pid, program, part.of.Kind, place).Add(float64(part.Bytes))
	}

	var longest float64
	for _, call := range p.InCall {
		longest = max(longest, call.WaitedSeconds)
	}
	m.wait.WithLabelValues(pid, program).Set(longest)
	if readings := p.Timeline.Device; len(readings) > 0 {
		m.device.WithLabelValues(pid, program).Add(float64(readings[len(readings)-1]))
	}
	if incomplete := m.incomplete.WithLabelValues(pid, program); !p.Complete {
		incomplete.Set(1)
	}
}

func label(text string) string {
	letters := []rune(plain.Text(text))
	return string(letters[:min(len(letters), longestLabel)])
}
