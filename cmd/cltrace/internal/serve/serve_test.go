package serve

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"cltrace/report"
	"cltrace/report/reporttest"
)

func get(handler http.Handler, method, host, path string) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	request.Host = host
	handler.ServeHTTP(answer, request)
	return answer
}

func sample() *report.Report { return reporttest.Finished(reporttest.Sample(reporttest.Hostile)) }

func TestWhatIsAnswered(t *testing.T) {
	handler := onlyForThisMachine(newHandler(&cache{look: sample, now: time.Now}))
	for _, c := range []struct {
		method, host, path string
		status             int
	}{
		{"GET", "127.0.0.1:9464", "/", 200}, {"GET", "LOCALHOST", "/metrics", 200},
		{"GET", "[::1]:9464", "/debug/pprof/heap", 200}, {"GET", "[::1]", "/metrics", 200},
		{"GET", "example.test:9464", "/metrics", 421}, {"GET", "localhost.example.test", "/", 421},
		{"GET", "127.0.0.1.example.test", "/", 421}, {"GET", "", "/", 421},
		{"POST", "localhost", "/metrics", 405}, {"GET", "localhost", "/etc/passwd", 404},
		{"GET", "localhost", "/debug/pprof/heap?seconds=5", 400},
	} {
		reporttest.Expect(t, fmt.Sprint(c), get(handler, c.method, c.host, c.path).Code, c.status)
	}
}

func TestAGreedyClientGetsATenthOfTheTime(t *testing.T) {
	for _, work := range []time.Duration{time.Millisecond, 3 * time.Second} {
		now, looks := time.Unix(0, 0), 0
		look := func() *report.Report {
			looks, now = looks+1, now.Add(work)
			return &report.Report{}
		}
		handler := newHandler(&cache{look: look, now: func() time.Time { return now }})
		for ; now.Unix() < 300; now = now.Add(100 * time.Millisecond) {
			get(handler, "GET", "localhost", "/metrics")
		}
		if most := int(300 * time.Second / max(time.Second, 10*work)); looks > most || looks < most*9/10 {
			t.Errorf("reports that take %v were made %d times in 300 s, want about %d", work, looks, most)
		}
	}
}

func TestPlacesAreBoundedAndNoObjectIsLeftOut(t *testing.T) {
	r := &report.Report{Processes: []report.Process{{PID: 7, Command: []string{"/bin/\xff" + strings.Repeat("x", 500)}}}}
	for i := range uint64(placesOfAProcess + 5) {
		leak := reporttest.Leak(fmt.Sprint(i), 1+i, 0, "make")
		leak.Stack[0].Line, leak.Shares = 100+int(i), []report.Share{{Amount: leak.Amount}}
		r.Leaks = append(r.Leaks, leak)
	}
	text := string(reporttest.Written(t, writeMetrics, r))
	program := `program="\\xff` + strings.Repeat("x", longestLabel-4) + `"`
	reporttest.Expect(t, "series", strings.Count(text, "\ncltrace_live_objects{"), placesOfAProcess+1)
	for _, want := range []string{
		`cltrace_live_objects{kind="buffer",pid="7",place="app.c:124",` + program + "} 25\n",
		`cltrace_live_objects{kind="buffer",pid="7",place="other",` + program + "} 15\n",
		`cltrace_trace_incomplete{pid="7",` + program + "} 1\n",
	} {
		reporttest.Expect(t, want+" in\n"+text, strings.Contains(text, want), true)
	}
}

func TestErrorsWaitsAndTheDevice(t *testing.T) {
	r := reporttest.Sample("f")
	r.Errors[0].Shares[0].Count = 3
	r.Processes[0].Timeline.Device = []uint64{0, 4096, 2048}
	r.Processes[0].InCall = make([]report.Call, 2)
	r.Processes[0].InCall[1].WaitedSeconds = 4.5
	text := string(reporttest.Written(t, writeMetrics, r))
	for _, want := range []string{
		`cltrace_errors_total{pid="7",place="f.c:30",program="f",type="over-release"} 3`,
		`cltrace_longest_wait_seconds{pid="7",program="f"} 4.5`, `cltrace_device_memory_bytes{pid="7",program="f"} 2048`,
	} {
		reporttest.Expect(t, want+" in\n"+text, strings.Contains(text, want+"\n"), true)
	}
}
