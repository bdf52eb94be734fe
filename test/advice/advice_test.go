// Package advice follows each row of the table of advice. A program in testdata is named after the row that its first
// entry must get, and its comments say what that reads and how it is followed:
//
//	// fix: PATTERN      the fix matches. {name} stands for the line that has the comment /* name */
//	// never: PATTERN    it does not
//	// entries: N        of the report, without the live ones; 1 by default
//	// flags: FLAGS      for the compiler
//	//+ CODE             a line that the advice adds
//	CODE //-             a line that it removes
//
// Followed, the program must be clean and exit with 0, which it does only if all its calls succeed.
package advice

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cltrace/internal/advice"
	"cltrace/report"
	"cltrace/test/harness"
)

func situationOf(path string) string {
	name, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), "_")
	return name
}

func programs(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("%s matches nothing (%v)", pattern, err)
	}
	return paths
}

func TestEachRowHasAProgram(t *testing.T) {
	tested := []string{"released-late"} // test/calls follows it, with its stand-in for a newer loader
	for _, path := range slices.Concat(programs(t, "testdata/*.c*"), programs(t, "testdata/integration/*.*")) {
		tested = append(tested, situationOf(path))
	}
	for _, name := range advice.Situations() {
		if !slices.Contains(tested, name) {
			t.Errorf("no program follows the advice %s", name)
		}
	}
}

func TestFollowingAdvice(t *testing.T) {
	include, err := filepath.Abs("testdata/include")
	harness.Check(t, err)
	for _, path := range programs(t, "testdata/*.c*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			follow(t, path, func(source string) []string {
				flags := slices.Concat([]string{"-O0", "-U_GNU_SOURCE", "-I" + include, "-Wno-unused"}, strings.Fields(directive(t, path, "flags")))
				return []string{harness.Compile(t, source, append(flags, "-lOpenCL")...)}
			})
		})
	}
}

func directive(t *testing.T, path, word string) string {
	if found := regexp.MustCompile(`(?m)^(?://|#) ` + word + `: (.*)$`).FindStringSubmatch(harness.Read(t, path)); found != nil {
		return found[1]
	}
	return ""
}

var (
	added   = regexp.MustCompile(`(?m)^( *)(?://|#)\+ `)
	removed = regexp.MustCompile(`(?m)^.*(//|#)-$`)
	mark    = regexp.MustCompile(`\{[a-z]+\}`)
)

// follow traces a program as it is, and as the advice would have it. Build gives the command that runs a source file.
func follow(t *testing.T, path string, build func(source string) []string) {
	trace := func(text string) (harness.Result, *report.Report) {
		folder := t.TempDir()
		source, output := filepath.Join(folder, filepath.Base(path)), filepath.Join(folder, "report.json")
		harness.Check(t, os.WriteFile(source, []byte(text), 0o644))
		cmd := harness.Command(t, slices.Concat(
			[]string{harness.CLI(), "run", "--fail-on", "leak,error,growth", "--json", output, "--"}, build(source))...)
		cmd.Dir = folder
		return harness.Wait(t, cmd), harness.ReadReport(t, output)
	}
	text := harness.Read(t, path)
	result, r := trace(text)
	r.Causes = slices.DeleteFunc(r.Causes, func(c *report.Cause) bool { return c.Fix == "" })
	if entries := cmp.Or(directive(t, path, "entries"), "1"); fmt.Sprint(len(r.Causes)) != entries {
		t.Fatalf("want %s entries:\n%s%s", entries, result.Out, result.Err)
	}
	first, never := r.Causes[0], directive(t, path, "never")
	want := mark.ReplaceAllStringFunc(directive(t, path, "fix"), func(name string) string {
		return fmt.Sprintf(`%s:%d\b`, regexp.QuoteMeta(filepath.Base(path)), harness.LineOf(t, path, "/* "+name[1:len(name)-1]+" */"))
	})
	if first.Situation != situationOf(path) || want == "" || !regexp.MustCompile(want).MatchString(first.Fix) ||
		never != "" && regexp.MustCompile(never).MatchString(first.Fix) {
		t.Errorf("the advice is %s, and must match %q but not %q:\n%s", first.Situation, want, never, result.Err)
	}
	harness.Has(t, result.Err, "fix: "+first.Fix)

	result, r = trace(added.ReplaceAllString(removed.ReplaceAllString(text, ""), "$1"))
	if result.Status != 0 || r.Verdict != report.Clean || len(r.Causes) > 0 {
		t.Errorf("after following the advice, the status is %d:\n%s%s", result.Status, result.Out, result.Err)
	}
}
