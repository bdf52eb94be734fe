package patch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"cltrace/report"
	"cltrace/test/harness"
)

var variableName = regexp.MustCompile(`\bv\d+\b|\bkernel\b`)

// holder names the variable that a generated function keeps a leak's objects in.
func holder(leak *report.Finding) string {
	for _, f := range leak.Stack {
		if filepath.Base(f.File) == "generated.c" {
			return f.Function + " " + variableName.FindString(f.Source)
		}
	}
	return ""
}

// The run that picks the sites takes one path of each function. The patched program is then taken along all of them,
// in both of its builds. CLTEST_PATCH_SEEDS asks for more programs than one.
func TestEveryPathOfGeneratedPrograms(t *testing.T) {
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("CLTEST_PATCH_SEEDS"), "1"))
	harness.Check(t, err)
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { tryEveryPath(t, seed) })
	}
}

func tryEveryPath(t *testing.T, seed uint64) {
	p := newProject(t, "generated.c", generate(seed, 80))
	builds := [][]string{{"-DTHIS_BUILD"}, {"-DOTHER_BUILD"}}
	var before []string
	for i := range builds {
		p.build(builds[len(builds)-1-i]...)
		before = append([]string{p.run(0, "./app", "every").Out}, before...)
	}

	p.cltrace(23, "run", "--patch", "fix.diff", "--json", "first.json", "--", "./app")
	mended, refused := p.mended("first.json")
	if len(mended) < 40 || refused < 10 {
		t.Errorf("%d variables are mended and %d causes refused, which is too few to prove much", len(mended), refused)
	}
	p.run(0, "git", "apply", "fix.diff")

	for i, flags := range builds {
		p.build(flags...)
		if out := p.cltrace(23, "run", "--json", "every.json", "--", "./app", "every").Out; out != before[i] {
			t.Errorf("%s: the patched program prints\n%s\ninstead of\n%s", flags, out, before[i])
		}
		r := harness.ReadReport(t, p.path("every.json"))
		for _, e := range r.Errors {
			t.Errorf("%s: %s in %s", flags, e.Summary, holder(e))
		}
		for _, leak := range r.Leaks {
			if mended[holder(leak)] {
				t.Errorf("%s: %s still leaks", flags, holder(leak))
			}
		}
	}
	if t.Logf("%d variables mended, %d causes refused", len(mended), refused); t.Failed() {
		t.Log(harness.Read(t, p.path("generated.c")))
	}
}

// mended returns the variables whose patches claim to leave no exit open, and counts the refusals.
func (p project) mended(name string) (variables map[string]bool, refused int) {
	var stored struct {
		Causes []struct {
			Findings []string
			Patch    report.Patch
		}
	}
	harness.Check(p.t, json.Unmarshal([]byte(harness.Read(p.t, p.path(name))), &stored))
	holders := map[string]string{}
	for _, leak := range harness.ReadReport(p.t, p.path(name)).Leaks {
		holders[leak.Fingerprint] = holder(leak)
	}
	variables = map[string]bool{}
	for _, c := range stored.Causes {
		if c.Patch.Refusal != "" {
			refused++
		} else if len(c.Patch.Edits) > 0 && c.Patch.Left == "" {
			for _, fingerprint := range c.Findings {
				variables[holders[fingerprint]] = true
			}
		}
	}
	return variables, refused
}
