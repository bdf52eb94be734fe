// Package serve shows running processes over HTTP: to Prometheus, to pprof and to people.
package serve

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"cltrace/report"
	"cltrace/report/pprof"
	"cltrace/report/web"
)

// page is one thing that the server shows of a report.
type page struct {
	contentType string
	write       func(io.Writer, *report.Report) error
}

var pages = map[string]page{
	"/{$}":              {"text/html; charset=utf-8", web.Write},
	"/metrics":          {metricsType, writeMetrics},
	"/debug/pprof/heap": {"application/octet-stream", pprof.Write},
}

// Run answers requests until the context ends. Look gives the report of the moment.
func Run(ctx context.Context, listener net.Listener, look func() *report.Report) error {
	handler := newHandler(&cache{look: look, now: time.Now})
	if address, isTCP := listener.Addr().(*net.TCPAddr); isTCP && address.IP.IsLoopback() {
		handler = onlyForThisMachine(handler)
	}
	server := &http.Server{
		Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func newHandler(answers *cache) http.Handler {
	mux := http.NewServeMux()
	for path, p := range pages {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, request *http.Request) {
			// Go's own servers answer this with a difference, so a whole profile would be misread.
			if request.URL.Query().Has("seconds") {
				http.Error(w, "cltrace gives no profile of a stretch of time: take two, and use pprof's -diff_base",
					http.StatusBadRequest)
				return
			}
			body, err := answers.get(path, p.write)
			if err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
			w.Header().Set("Content-Type", p.contentType)
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			_, _ = w.Write(body) // a client that has gone needs no answer
		})
	}
	return mux
}

// onlyForThisMachine refuses a request that names another host. A web page can make its own name lead to 127.0.0.1,
// and would then be allowed to read the answer.
func onlyForThisMachine(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		host, _, err := net.SplitHostPort(request.Host)
		if err != nil {
			host = strings.Trim(request.Host, "[]") // it has no port
		}
		if address, _ := netip.ParseAddr(host); !address.IsLoopback() && !strings.EqualFold(host, "localhost") {
			http.Error(w, "on a loopback address, cltrace answers only to localhost and to such addresses",
				http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, request)
	})
}
