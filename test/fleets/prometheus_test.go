//go:build integration

package fleets

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"cltrace/test/harness"
)

// prometheus returns Debian's server. It is unpacked in the build folder, since installing it would start a service.
func prometheus(t *testing.T) string {
	return harness.Debian(t, "prometheus", "bookworm", "prometheus") + "/usr/bin/prometheus"
}

// manualsRule is the alert that the manual shows, sooner and for a smaller hoard.
func manualsRule(t *testing.T) string {
	manual := harness.Read(t, filepath.Join(harness.Root(), "docs/fleets.md"))
	rule := regexp.MustCompile("(?s)```yaml\n(groups:.*?)```").FindStringSubmatch(manual)[1]
	return strings.NewReplacer("for: 10m", "for: 1s", "> 1000", "> 100").Replace(rule)
}

func TestPrometheusAlertsOnTheHoarderAlone(t *testing.T) {
	t.Parallel()
	server, f, folder := prometheus(t), startFleet(t, 5), t.TempDir()
	configuration := fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [rules.yml]
scrape_configs: [{job_name: cltrace, static_configs: [{targets: ["%s"]}]}]
`, serve(t, "--trace-dir", f.traces))
	harness.Check(t, os.WriteFile(filepath.Join(folder, "prometheus.yml"), []byte(configuration), 0o600))
	harness.Check(t, os.WriteFile(filepath.Join(folder, "rules.yml"), []byte(manualsRule(t)), 0o600))

	free, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	free.Close()
	cmd := harness.Command(t, server, "--config.file=prometheus.yml", "--storage.tsdb.path=data",
		"--web.listen-address="+free.Addr().String())
	cmd.Dir = folder
	harness.Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })

	var text string
	harness.Eventually(500*time.Millisecond, func() bool {
		text = fetch(free.Addr().String(), "/api/v1/alerts")
		return strings.Contains(text, `"firing"`)
	})
	var answer struct {
		Data struct {
			Alerts []struct {
				State  string
				Labels struct{ PID, Place string }
			}
		}
	}
	if err := json.Unmarshal([]byte(text), &answer); err != nil ||
		fmt.Sprint(answer.Data.Alerts) != fmt.Sprintf("[{firing {%d %s}}]", f.hoarder, hoardsPlace(t)) {
		t.Errorf("want one alert, for pid %d; got %s", f.hoarder, text)
	}
}
