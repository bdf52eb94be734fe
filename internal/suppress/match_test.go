package suppress

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cltrace/report"
	"cltrace/report/reporttest"
)

func TestRulesWithTypes(t *testing.T) {
	const floats, doubles = "_ZN4PoolIfE4growEi", "_ZN4PoolIdE4growEi"
	for _, c := range []struct{ symbol, rule, left string }{
		{floats, "leak:Pool<float>::grow", ""},
		{floats, "leak:^Pool<*>::grow(int)$ <- main", ""},
		{floats, "leak:::grow", ""},
		{floats, "leak:^Pool::grow$", ""},
		{floats, "leak:Pool<double>::grow", "a"},
		{floats, "leak:grow(long)", "a"},
		{floats, "leak:^grow$", "a"},
		{floats + " " + doubles, "leak:grow(int)", ""},
		{floats + " " + doubles, "leak:Pool<float>::grow", "a"},
	} {
		r := reporttest.Leaking(reporttest.Leak("a", 1, 1, "Pool::grow", "main"))
		r.Leaks[0].Stack[0].Symbol = c.symbol
		mark(rulesOf(t, c.rule), r)
		reporttest.Expect(t, c.rule+" on "+c.symbol, reporttest.Fingerprints(r), c.left)
	}
}

func (r *Rule) covers(f *report.Finding) bool {
	return r.kind == f.Class || r.kind == f.ClassOrType() || f.Class == report.ClassLeak && r.kind == f.Kind
}

// matches takes a stack whose innermost frame is the OpenCL call.
func (r *Rule) matches(stack []*spelling) bool {
	for i, frame := range stack {
		if r.chain[0].matchesFrame(frame) && startsWith(stack[i+1:], r.chain[1:]) {
			return true
		}
	}
	return false
}

// startsWith steps over an interpreter's own frames, which change with its version.
func startsWith(stack []*spelling, chain []pattern) bool {
	for i := 0; i < len(stack) && len(chain) > 0; i++ {
		switch {
		case stack[i].interpreter:
		case chain[0].matchesFrame(stack[i]):
			chain = chain[1:]
		default:
			return false
		}
	}
	return len(chain) == 0
}

func TestIndexAgreesWithTryingEveryRule(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func(letters string) string {
		text := make([]byte, 1+random.IntN(5))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	pattern := func() string { return "^"[:random.IntN(2)] + word("xyz*") + "$"[:random.IntN(2)] }
	for range 300 {
		r := reporttest.Leaking()
		var lines []string
		for range 8 {
			r.Leaks = append(r.Leaks, reporttest.Leak("", 1, 1, word("xyz"), word("xyz"), word("xyz"), word("xyz")))
			r.Leaks[len(r.Leaks)-1].Stack[1].Interpreter = random.IntN(2) == 0
			chain := []string{pattern(), pattern(), pattern()}[:1+random.IntN(3)]
			lines = append(lines, []string{"leak:", "event:"}[random.IntN(2)]+strings.Join(chain, calledFrom))
		}
		rules := rulesOf(t, strings.Join(lines, "\n"))
		for i, by := range hiders(rules, r.Judged()) {
			f := r.Judged()[i]
			stack := []*spelling{spell(&report.Frame{Function: f.Call})}
			for _, frame := range f.Stack {
				stack = append(stack, spell(frame))
			}
			want := slices.IndexFunc(rules, func(rule Rule) bool { return rule.covers(f) && rule.matches(stack) })
			reporttest.Expect(t, fmt.Sprint(lines, f.Stack), append(by, noRule)[0], want)
		}
	}
}

func TestBroadRulesGetAWarning(t *testing.T) {
	for rule, want := range map[string]string{
		"leak:libc": "libc.so.6", "leak:*": "libc.so.6", "buffer:^main$": "main", "leak:/src/app$": "/src/app",
		"leak:start_thread": "start_thread", "leak:work": "", "leak:work <- main": "",
		"leak:app.c:20": "", "leak:libcuda": "",
	} {
		r := reporttest.Mixed()
		mark(rulesOf(t, "\n"+rule), r)
		if want == "" {
			reporttest.Expect(t, rule, len(r.Notes), 0)
			continue
		}
		want = fmt.Sprintf("test.supp:2: the rule %q matches %s, which is on every stack", rule, want)
		if len(r.Notes) != 1 || !strings.HasPrefix(r.Notes[0].Message, want) {
			t.Errorf("got %v, want %s", r.Notes, want)
		}
	}
	clean := reporttest.Leaking()
	mark(rulesOf(t, "leak:libc"), clean)
	reporttest.Expect(t, "notes of a clean run", len(clean.Notes), 1)
}

func TestValgrindFileGetsAnExample(t *testing.T) {
	_, err := Parse("a.supp", "{\n pool\n Memcheck:Leak\n fun:malloc\n fun:_Znwm\n ...\n fun:_ZN4Pool4growEi\n}\n")
	expectError(t, err, `such as "leak:Pool::grow(int)"`)
}

// BenchmarkManyRules is at the stated limits. Every tenth finding is hidden, and most rules share text with every
// stack.
func BenchmarkManyRules(b *testing.B) {
	var text strings.Builder
	for i := range maxRules / 5 {
		fmt.Fprintf(&text, "leak:third_party_%d\nleak:*engine*missing_%d*\nevent:^layer_%d$\napp.c:%d\n",
			i, i, i, 1000+i)
		fmt.Fprintf(&text, "buffer:^clCreateBuffer$ <- ^make$ <- ^layer_%d$ <- ^engine_run$\n", 10*i)
	}
	source := strings.ReplaceAll(text.String(), "\napp.c", "\nleak:app.c")
	callers := slices.Repeat([]string{"engine_run"}, 20)
	for b.Loop() {
		r := reporttest.Leaking()
		for i := range 10_000 {
			functions := append([]string{"make", fmt.Sprint("layer_", i)}, callers...)
			r.Leaks = append(r.Leaks, reporttest.Leak(fmt.Sprint(i), 1, 1, functions...))
		}
		rules, err := Parse("", source)
		mark(rules, r)
		if err != nil || len(r.Judged()) != 9000 {
			b.Fatal(len(r.Leaks), err)
		}
	}
}

// BenchmarkGeneratedRules is at the same limits. The stacks are made of ten functions, so each rule shares all of
// its text with thousands of them.
func BenchmarkGeneratedRules(b *testing.B) {
	functionsOf := func(path int) []string { return strings.Split(fmt.Sprintf("%06d", path), "") }
	var text strings.Builder
	for path := range maxRules {
		fmt.Fprintf(&text, "buffer:^clCreateBuffer$ <- ^%s$\n", strings.Join(functionsOf(10*path), "$ <- ^"))
	}
	for b.Loop() {
		r := reporttest.Leaking()
		for i := range 10_000 {
			r.Leaks = append(r.Leaks, reporttest.Leak(fmt.Sprint(i), 1, 1, functionsOf(i)...))
		}
		rules, err := Parse("", text.String())
		mark(rules, r)
		if err != nil || len(r.Judged()) != 9000 {
			b.Fatal(len(r.Leaks), err)
		}
	}
}
