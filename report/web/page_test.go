//go:build integration

package web

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cltrace/report"
)

var screenshots = flag.String("html-screenshots", "", "a folder for pictures of the sample page")

const titles = `$$(".title b").map((title) => title.textContent).join("|")`

func TestHTMLInChromium(t *testing.T) {
	b := newBrowser(t)
	page := func(name string, r *report.Report, check func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			b.t = t
			b.display(1100, "light")
			b.open(b.save(r))
			b.expect(`$("#no-script")`, "null")
			check(t)
			for _, problem := range b.problems {
				t.Error(problem)
			}
		})
	}

	page("empty", &report.Report{}, func(*testing.T) { b.expect(`$$("section:not([hidden])").length`, "0") })

	page("nil slices",
		&report.Report{Processes: []report.Process{{}, {Timeline: report.Timeline{Seconds: []float64{0}, Kinds: []report.Series{{}}}}},
			Leaks: []*report.Finding{{Leak: &report.Leak{Holds: []report.Hold{{}}}}}, Held: []*report.Held{{}},
			Errors: []*report.Finding{{}}, Notes: []report.Note{{}}}, func(*testing.T) {
			b.unfold()
			b.press("#process", "ArrowDown")
			b.expect(`[$$(".finding").length, $("#moment").textContent]`, "2,At 0 s")
		})

	page("filters", sample(), func(*testing.T) {
		b.search("MODEL.C:88")
		b.expect(titles, "4 sub-buffers")
		b.expect(`$("#matches").textContent`, "1 of 6 findings")
		b.search("camera.c clRetainEvent")
		b.expect(titles, `499 events of kernel "blur"`)
		b.search("nothing like it")
		b.expect(titles, "")
		b.search(" ")
		b.press("#kind", "ArrowDown")
		b.press("#kind", "ArrowDown")
		b.expect(titles, "4 sub-buffers|buffers pile up")
		b.press("#failing", " ")
		b.expect(titles, "4 sub-buffers")
		b.press("#kind", "Home")
		b.press("#class", "ArrowDown")
		b.expect(titles, "a kernel released twice")
		b.press("#class", "Home")
		b.press("#baseline", "ArrowDown")
		b.expect(titles, "4 sub-buffers")
	})

	page("orders", sample(), func(*testing.T) {
		for _, want := range []string{
			`a kernel released twice|4 sub-buffers|499 events of kernel "blur"|buffers pile up|2 images|1 queue`,
			`buffers pile up|4 sub-buffers|2 images|a kernel released twice|499 events of kernel "blur"|1 queue`,
			`499 events of kernel "blur"|buffers pile up|4 sub-buffers|2 images|a kernel released twice|1 queue`,
			`2 images|a kernel released twice|1 queue|4 sub-buffers|499 events of kernel "blur"|buffers pile up`,
		} {
			b.expect(titles, want)
			b.press("#sort", "ArrowDown")
		}
	})

	page("details", sample(), func(t *testing.T) {
		b.expect(`$$(".place").map((place) => place.textContent)`,
			"camera.c:133,model.c:88,profile.c:12,serve.py:41,model.c:40")
		b.press(".finding:nth-child(4) > summary", "Enter")
		b.expect(`$$(".finding:nth-child(4) .function").map((name) => name.textContent)`,
			"pyopencl::create_buffer,handle")
		b.unfold()
		text := b.eval("document.body.innerText")
		for _, want := range []string{
			"_PyEval_EvalFrameDefault", "1 buffer (64.0 MiB) from clCreateBuffer, shared with another leak",
			"clRetainEvent × 499",
			"Or it may be one of these", "The oldest 1 of 4 objects", "flags: CL_MEM_READ_ONLY",
			"ends early: no unwind table",
			"earlier kernel", "8 a second and 0.19 per kernel launch",
			"release each with clReleaseMemObject", "20 objects",
			"500 commands were queued", "cltrace.supp:3", "nothing (unused)", "killed by SIGKILL, trace incomplete",
			"Peak: 158.0 MiB in 95 objects", "1 object (64.0 MiB) from other sites",
		} {
			if !strings.Contains(text, want) {
				t.Errorf("the page lacks %q", want)
			}
		}
	})

	page("timeline", sample(), func(*testing.T) {
		b.expect(`[$$("figure").length, $$("path.growing").length, $("#moment").textContent]`,
			"3,2,At 12 s, 196.0 MiB resident")
		b.press(".moment input", "Home")
		b.expect(`[$("#moment").textContent, $("#legend tr:nth-child(2) td:nth-child(2)").textContent]`, "At 0 s,0 B")
		b.press("#legend input", " ")
		b.expect(`[$$("path.growing").length, $("figcaption .quiet").textContent]`, "0,0 to 64.0 MiB")
		b.press("#legend button", "Enter")
		b.expect(titles, "buffers pile up")
		b.press("#group", "ArrowDown")
		b.expect(`$("figcaption .quiet").textContent`, "0 to 158.0 MiB")
	})

	page("hostile text", hostileSample(), func(*testing.T) {
		b.unfold()
		b.expect(`$("#planted")`, "null")
		b.expect(`$(".title b").textContent`, "a kernel released twice"+hostileShown)
		b.expect(`$("#reason").textContent`, sample().Reason+hostileShown)
		b.search("</script>")
		b.expect(`$("#matches").textContent`, "6 of 6 findings")
	})

	page("policy", sample(), func(t *testing.T) {
		b.expect(`await fetch("data:,text").then(() => "fetched", () => "refused")`, "refused")
		b.expect(`(document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"})), window.ran)`, "undefined")
		b.eval("0") // collects the violations, which are expected here
		b.problems = nil
	})

	page("10,000 findings", largeSample(10000), func(*testing.T) {
		b.expect(`[$$(".finding").length, $("#list > .more").textContent]`, "100,Show more (9,900 left)")
		b.press("#list > .more", "Enter")
		b.expect(`[$$(".finding").length, document.activeElement.querySelector("b").textContent]`, "200,leak 9899")
		b.press("#sort", "ArrowDown")
		b.expect(`[$$(".finding").length, $(".title b").textContent]`, "100,leak 9999")
		b.search("stage_7777_")
		b.expect(titles, "leak 7777")
	})

	page("themes and widths", sample(), func(*testing.T) {
		picture := func(name string, width int, scheme, background string) {
			b.display(width, scheme)
			b.expect(`getComputedStyle(document.body).backgroundColor`, background)
			b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
			if *screenshots != "" {
				var shot struct{ Data []byte }
				b.call("Page.captureScreenshot", object{"captureBeyondViewport": true}, &shot)
				b.must(os.WriteFile(filepath.Join(*screenshots, name+".png"), shot.Data, 0o644))
			}
		}
		picture("light", 1100, "light", "rgb(255, 255, 255)")
		picture("dark", 1100, "dark", "rgb(18, 21, 25)")
		picture("narrow", 360, "light", "rgb(255, 255, 255)")
		b.unfold()
		picture("narrow-unfolded", 360, "light", "rgb(255, 255, 255)")
	})
}

func BenchmarkHTMLInChromium(b *testing.B) {
	browser := newBrowser(b)
	path := browser.save(largeSample(10000))
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			browser.open(path)
			browser.eval("0")
		}
	})
	b.Run("filter", func(b *testing.B) {
		browser.open(path)
		for b.Loop() {
			browser.search("stage_7")
			browser.eval("0")
		}
	})
}
