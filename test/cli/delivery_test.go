package cli

import "testing"

func TestFailingReportReachesTheFirstStandardError(t *testing.T) {
	d := familyDesk(t)
	d.expect(23, byPreload+"./family logs log 2>file")
	d.has(d.read("file"), "1 buffer")
	d.has(d.read("log"), "1 buffer")
	d.has(d.expect(0, "LD_PRELOAD=$LIBRARY ./family logs /dev/null 2>&1 | cat").Out, "1 buffer")

	d.expect(23, byPreload+"./family reuses data 2>file")
	d.has(d.read("file"), "1 buffer")
	d.lacks(d.read("data"), "cltrace")
}

func TestReportWaitsForRoomInANonBlockingPipe(t *testing.T) {
	d := familyDesk(t)
	for _, gate := range []string{byRun, byPreload} {
		// The JSON is written just before the text.
		d.has(d.expect(0, "rm -f r.json; "+gate+"./family fills 2>&1 | "+
			"(until test -e r.json; do sleep 0.05; done; sleep 0.3; tr -d .)").Out, "1 buffer")
	}
}

func TestReportsKeepNoSecretFromTheCommandLine(t *testing.T) {
	d := familyDesk(t)
	for _, gate := range []string{byRun, byPreload} {
		result := d.expect(23, "CLTRACE_HTML=r.html CLTRACE_JUNIT=r.xml CLTRACE_SARIF=r.sarif "+gate+
			"sh -c './family worker_leaks --token s3cr3t; ./actor clean' --password=s3cr3t")
		d.lacks(result.Err+d.read("r.json")+d.read("r.html")+d.read("r.xml")+d.read("r.sarif"), "s3cr3t")
		d.has(d.read("r.json"), "--token")
	}
	d.lacks(d.expect(24, "cltrace run --trace-dir t true --password=s3cr3t; cltrace report t").Out, "s3cr3t")
}

func TestCommandIsRecordedBeforeTheProgramEditsIt(t *testing.T) {
	d := familyDesk(t)
	for _, gate := range []string{byRun, byPreload} {
		d.expect(23, gate+"./family retitles")
		d.has(d.read("r.json"), "retitles")
	}
}
