package traces_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cltrace/test/harness"
)

// mounted returns the words that run a command after a script, in a mount namespace of
// its own. Where that is not permitted it returns the fallback.
func (s *scene) mounted(script string, fallback ...string) []string {
	harness.Check(s, os.Mkdir(filepath.Join(s.temp, "mount"), 0o700))
	words := []string{"unshare", "--map-root-user", "--mount", "sh", "-ec", script + `; exec "$@"`, "sh"}
	if probe := s.run(append(words, "true")...); probe.Status != 0 {
		s.Logf("without a mount, because %s", probe.Err)
		words = fallback
	}
	return append([]string{"CLTRACE_TRACE_DIR=mount/traces"}, words...)
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	// There is room for no ring, for the smallest, and for the largest with little else.
	for _, size := range []int{64 << 10, 256 << 10, 8<<20 + 80<<10} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			eachMode(t, func(s *scene) {
				full := s.mounted(fmt.Sprintf("mount -t tmpfs -o size=%d none mount", size), "prlimit",
					fmt.Sprint("--fsize=", size))
				r := s.outcome(s.run(slices.Concat(full, s.traced(s.steps, "leak=20000", laps, "leak=3"))...))
				s.expectHonest(r, 20003)
				if size == 64<<10 {
					s.expectUnknown(r, "cannot write a trace")
				}
			})
		})
	}
}

// A mapping keeps no lock on overlayfs. Where mounting is not permitted, as in a
// container, the temporary folder is usually an overlay already.
func TestOverlayFileSystem(t *testing.T) {
	const script = "mount -t tmpfs none mount; cd mount; mkdir low up work traces; " +
		"mount -t overlay -o lowerdir=low,upperdir=up,workdir=work none traces; cd .."
	eachMode(t, func(s *scene) {
		overlay := s.mounted(script)
		wrappers := [][]string{nil}
		if len(overlay) > 1 {
			wrappers = append(wrappers, []string{"unshare", "--ipc"})
		}
		for _, wrapper := range wrappers {
			program := slices.Concat(wrapper, []string{s.steps, "leak=2", laps, "close-descriptors", laps, "leak=3"})
			s.expectRight(s.outcome(s.run(slices.Concat(overlay, s.traced(program...))...)), 5)
		}
	})
}

func TestFolderSpoiledInMidRun(t *testing.T) {
	t.Parallel()
	spoilers := map[string][]string{"vanished": {"rm", "-rf"}, "read-only": {"chmod", "-R", "a-w"}}
	for name, spoiler := range spoilers {
		for moment, before := range map[string]string{
			"before the first call": "pause", "early": "leak=1", "late": laps,
		} {
			t.Run(name+" "+moment, func(t *testing.T) {
				eachMode(t, func(s *scene) {
					s.unprivileged(54100)
					s.run("mkdir", "-m700", s.root())
					defer s.run("chmod", "-R", "u+w", s.root())
					steps, leaks := slices.Compact([]string{s.steps, before, "pause", laps, "leak=3"}), uint64(3)
					if before == "leak=1" {
						leaks++
					}
					run := s.start(s.traced(steps...)...)
					s.await("the folder to be spoiled", func() bool {
						return s.run(append(spoiler, s.root())...).Status == 0
					})
					s.expectHonest(s.outcome(run.finish()), leaks)
				})
			})
		}
	}
}

// The ring must not grow beyond the file that is mapped, whether the follower grows it or the program.
func TestFolderReplacedByACopy(t *testing.T) {
	t.Parallel()
	for _, limit := range []string{"--as=unlimited", noFollower} {
		t.Run(limit, func(t *testing.T) {
			s := newScene(t, harness.ByPreload)
			run := s.start(s.traced("prlimit", limit, s.steps, "leak=1", "pause", laps)...)
			harness.Must(t, s.command("sh", "-ec", `mv "$0" old; cp -a old "$0"`, s.traces()[0]))
			s.expectDone(run.finish())
		})
	}
}

func TestUnusableTraceDir(t *testing.T) {
	eachMode(t, func(s *scene) {
		s.unprivileged(54100)
		harness.Check(s, os.Mkdir(filepath.Join(s.temp, "locked"), 0o500))
		s.expectRefusal("locked", "CLTRACE_TRACE_DIR=locked")
	})
}
