package suppress

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"cltrace/report"
	"cltrace/report/reporttest"
)

func save(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// asSaved returns text as editors save it.
func asSaved(text string) []string {
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	return []string{
		text, windows, "\ufeff" + text, little, big, strings.ReplaceAll(text, "\n", "\r"),
		strings.ReplaceAll(text, "\n", " \n\t"), strings.TrimSpace(text),
	}
}

func TestRulesAsPeopleSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.supp")
	for _, text := range append(asSaved("# why\n\nleak:größe\nevent:a <- b\n"),
		"#\n\nLEAK : größe\nEvent:\ta  <-\tb # why") {
		rules, err := Load(save(t, path, text))
		if err != nil || len(rules) != 2 {
			t.Fatalf("%q: %v, %v", text, rules, err)
		}
		reporttest.Expect(t, text, []any{rules[0].text, rules[1].text, rules[1].line}, []any{"leak:größe", "event:a <- b", 4})
	}
}

func TestReportsAsPeopleSaveThem(t *testing.T) {
	clean := reporttest.Written(t, report.WriteJSON, reporttest.Sample("größe"))
	for _, text := range asSaved(string(clean)) {
		r, err := report.Load(save(t, filepath.Join(t.TempDir(), "a.json"), text))
		if err != nil {
			t.Fatal(err)
		}
		reporttest.Expect(t, "function", r.Leaks[0].Stack[1].Function, "größe")
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestWrongRules(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.supp")
	for _, c := range [][2]string{
		{"leak:a\nleak:", ":2: the pattern is empty"}, {"leak: # all", ":1: the pattern is empty"},
		{"leak:^$", ":1: the pattern is empty"}, {"leak:a <-", ":1: the pattern is empty"},
		{"\nleek:a", `:2: unknown kind "leek"`}, {"cv::Mat", `:1: "cv::Mat" is not a rule`},
		{"}", `:1: "}" is not a rule`},
		{
			"# ours\n{\n  pool\n  Memcheck:Leak\n  fun:malloc\n  fun:_Znwm\n  ...\n  fun:_ZN4Pool4growEi\n}\n",
			":2: this is a Valgrind",
		},
		{"\x7fELF\x02\x00", ":1: this is not text"}, {"#\x00 \x00", ":1: this is not text"},
		{strings.Repeat("leak:a\n", maxRules+1), ":50001: the file has more than the limit"},
	} {
		_, err := Load(save(t, path, c[0]))
		expectError(t, err, path+c[1])
	}
	_, err := Load("builtin:opencl")
	expectError(t, err, "the only one is builtin:opencv")
}

func TestUnreadableFiles(t *testing.T) {
	folder := t.TempDir()
	huge := save(t, filepath.Join(folder, "huge"), "")
	if err := os.Truncate(huge, report.MaxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	for path, cause := range map[string]string{
		huge: "the file is larger than the limit", folder: "is a directory", huge + "r": "no such file",
	} {
		_, err := Load(path)
		expectError(t, err, path+": "+cause)
		_, err = report.Load(path)
		expectError(t, err, path+": "+cause)
	}
}

// A rule's text is carried into reports and generated files, so it must read back as itself.
func FuzzParseRules(f *testing.F) {
	for _, seed := range []string{"leak:a*b$\n# c\n", "Event : ^a$ <- b.c:12 # d\r\n", "error:<-", "leak:#"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rules, _ := Parse("", text)
		for _, rule := range rules {
			reporttest.Expect(t, "read back", rulesOf(t, rule.text)[0].chain, rule.chain)
		}
	})
}
