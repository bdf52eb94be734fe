// Package version says which cltrace this is.
package version

import "runtime/debug"

// Number is the release.
const Number = "0.2.0"

// commit is set by the Makefile.
var commit string

// String returns the release and the commit.
func String() string {
	id := commit
	if info, ok := debug.ReadBuildInfo(); ok && id == "" {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				id = setting.Value[:min(12, len(setting.Value))]
			}
		}
	}
	if id == "" {
		id = "unknown"
	}
	return Number + " (commit " + id + ")"
}
