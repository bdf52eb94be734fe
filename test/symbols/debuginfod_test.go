package symbols_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cltrace/test/harness"
)

// The programs here all have this build id.
const (
	buildID   = "c17ace0123456789"
	withBuild = "-Wl,--build-id=0x" + buildID
)

// serve starts elfutils's server on the files in a folder, and returns once it has the project's debug file.
func (p project) serve(folder string) (url string, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		p.t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	listener.Close()
	loopback := "LD_PRELOAD=" + harness.Compile(p.t, "testdata/loopback.c", "-shared", "-fPIC")
	server := harness.Command(p.t, loopback, "debuginfod", "-F",
		"-d", p.path("index.sqlite"), "-p", fmt.Sprint(port), p.path(folder))
	if err := server.Start(); err != nil {
		p.t.Fatal(err)
	}
	stop = func() {
		_ = server.Process.Kill() // it may have been stopped already
		_ = server.Wait()
	}
	p.t.Cleanup(stop)
	url = fmt.Sprintf("http://127.0.0.1:%d", port)
	if !harness.Eventually(50*time.Millisecond, func() bool {
		response, err := http.Get(url + "/buildid/" + buildID + "/debuginfo")
		if err != nil {
			return false
		}
		response.Body.Close()
		return response.StatusCode == http.StatusOK
	}) {
		p.t.Fatal("debuginfod never had the file")
	}
	return url, stop
}

func using(urls string) string {
	return fmt.Sprintf(`export XDG_CACHE_HOME="$PWD/caches" HOME="$PWD" DEBUGINFOD_URLS=%q; `, urls)
}

func TestDebuginfod(t *testing.T) {
	p := newProject(t, withBuild)
	p.run(0, "mkdir served; objcopy --only-keep-debug leak served/leak.debug; strip leak")
	url, stop := p.serve("served")
	empty := httptest.NewServer(http.NotFoundHandler())
	defer empty.Close()
	servers := using(empty.URL + " " + url + "/")
	bare := servers + "CLTRACE_EXIT_CODE=23 CLTRACE_BASELINE=known.json LD_PRELOAD=" + harness.Library() + " ./leak"

	p.run(24, bare) // the library asks no server
	p.run(0, servers+"cltrace report --baseline known.json --json r.json traces")
	p.expectLine("r.json")
	p.run(0, "cmp served/leak.debug caches/debuginfod_client/"+buildID+"/debuginfo")

	stop()
	p.run(0, servers+"cltrace run --baseline known.json -- ./leak")
	p.run(0, bare) // but it reads the cache
}

func TestBadDebuginfodServers(t *testing.T) {
	p := newProject(t, withBuild)
	good, err := os.ReadFile(p.path("leak"))
	if err != nil {
		t.Fatal(err)
	}
	p.run(0, "rm leak")
	for _, c := range []struct {
		variables, note string
		respond         http.HandlerFunc
	}{
		{"DEBUGINFOD_TIMEOUT=1", "no answer for 1s", func(_ http.ResponseWriter, r *http.Request) {
			<-r.Context().Done()
		}},
		{"DEBUGINFOD_MAXTIME=1", "longer than DEBUGINFOD_MAXTIME", func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				io.WriteString(w, "slow")
				w.(http.Flusher).Flush()
				time.Sleep(20 * time.Millisecond)
			}
		}},
		{"", "503 Service Unavailable", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(503) }},
		{"", "unexpected EOF", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(good)))
			w.Write(good[:len(good)/2])
		}},
		{"", "is not that build", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "<html>Log in") }},
		{"DEBUGINFOD_MAXSIZE=100", "larger than", func(w http.ResponseWriter, _ *http.Request) { w.Write(good) }},
		{"DEBUGINFOD_TIMEOUT=soon", "not a whole number", func(w http.ResponseWriter, _ *http.Request) {
			w.Write(good)
		}},
	} {
		server := httptest.NewServer(c.respond)
		withPassword := strings.Replace(server.URL, "//", "//user:secret@", 1)
		text := p.run(24, using(withPassword)+c.variables+" cltrace report --baseline known.json traces")
		server.Close()
		p.expectText(text, "is missing", c.note)
		if left := p.run(0, "find caches -type f"); left != "" || strings.Contains(text, "secret") {
			t.Errorf("%s: the cache has %q, and the report is:\n%s", c.note, left, text)
		}
	}
}

func TestDebuginfodRemembersMisses(t *testing.T) {
	p := newProject(t, withBuild)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, buildID) {
			requests.Add(1)
		}
		http.NotFound(w, r)
	}))
	defer server.Close()
	for _, step := range []struct {
		change string
		total  int32
	}{{":", 0}, {"strip leak", 1}, {":", 1}, {"echo 0 >caches/debuginfod_client/cache_miss_s", 2}} {
		p.run(23, using(server.URL)+step.change+"; cltrace report traces")
		if got := requests.Load(); got != step.total {
			t.Errorf("after %q there were %d requests, want %d", step.change, got, step.total)
		}
	}
}
