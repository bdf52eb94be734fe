package serve

import (
	"bytes"
	"io"
	"sync"
	"time"

	"cltrace/report"
)

const (
	shortestRest = time.Second
	// restPerWork keeps the server's work to a tenth of the time, however often clients ask.
	restPerWork = 9
)

// cache shares one report among all requests, for a while. It sends nothing, so no client can hold it up.
type cache struct {
	look func() *report.Report
	now  func() time.Time

	mutex   sync.Mutex
	report  *report.Report
	written map[string][]byte // by path
	// The latest work ended at lastWork. All the work on this report took workTime.
	lastWork time.Time
	workTime time.Duration
}

func (c *cache) get(path string, write func(io.Writer, *report.Report) error) ([]byte, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.written == nil || c.now().Sub(c.lastWork) >= max(shortestRest, restPerWork*c.workTime) {
		c.written, c.workTime = map[string][]byte{}, 0
		c.work(func() { c.report = c.look() })
	}
	if _, known := c.written[path]; !known {
		var body bytes.Buffer
		var err error
		if c.work(func() { err = write(&body, c.report) }); err != nil {
			return nil, err
		}
		c.written[path] = body.Bytes()
	}
	return c.written[path], nil
}

func (c *cache) work(do func()) {
	start := c.now()
	do()
	c.lastWork = c.now()
	c.workTime += c.lastWork.Sub(start)
}
