//go:build integration

package web

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cltrace/internal/base/plain"
	"cltrace/report"
	"cltrace/report/reporttest"
)

var screenshots = flag.String("html-screenshots", "", "a folder for pictures of the sample page")

const titles = `$$(".title b").map((title) => title.textContent).join("|")`

const openEntries = `$$(".finding[open] .title b").map((title) => title.textContent)`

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
		b.expect(`[$$("figure").length, $$("path.growing").length, $("figcaption").textContent, $("#moment").textContent]`,
			"3,2,Live bytes0 to 94.0 MiB,At 11.8 s, 194.0 MiB resident")
		b.expect(`$("#legend td:nth-child(3)").textContent`, "94")
		b.press(".moment input", "Home")
		b.expect(`[$("#moment").textContent, $("#legend tr:nth-child(2) td:nth-child(2)").textContent]`, "At 0 s,0 B")
		b.press("#legend input", " ")
		b.press("#legend tr:nth-child(2) input", " ")
		b.expect(`[$$("path.growing").length, $("figcaption .quiet").textContent]`, "0,0 to 64.0 MiB")
		b.press("#group", "ArrowDown")
		b.expect(`$("figcaption .quiet").textContent`, "0 to 158.0 MiB")
	})

	weightless := sample()
	clear(weightless.Processes[0].Timeline.Sites[1].Bytes)
	page("growth with no bytes", weightless, func(*testing.T) {
		b.expect(`$("figcaption").textContent`, "Live objects0 to 94")
	})

	alike := sample()
	alike.Leaks[0].Fingerprint = "g1-2"
	page("the chart's link", alike, func(*testing.T) {
		b.display(360, "light")
		b.expect(`$("#legend a").getBoundingClientRect().right < innerWidth && $("#legend").scrollWidth <= $("#legend").clientWidth`, "true")
		b.press("#legend a", "Enter")
		b.expect(openEntries, "buffers pile up")
		b.expect(`(box => box.top >= -1 && box.bottom < innerHeight)(document.activeElement.getBoundingClientRect())`, "true")
	})

	page("addresses and Back", sample(), func(*testing.T) {
		state := `[$("#search").value, $("#kind").value, $("#group").value, $$(".finding").length]`
		b.press("#kind", "ArrowDown")
		b.press("#group", "ArrowDown")
		b.search("came")
		b.call("Input.insertText", object{"text": "ra"}, nil)
		b.press("nav a:last-child", "Enter")
		sent := b.eval("location.hash")
		for _, want := range []string{"camera,kernel,kinds,1", ",kernel,kinds,1", ",kernel,sites,1", ",,sites,6"} {
			b.back()
			b.expect(state, want)
		}
		b.openAt(b.save(sample()), sent)
		b.expect(state, "camera,kernel,kinds,1")

		b.openAt(b.save(sample()), "#kind=none&entry=gone")
		b.expect(state, ",,sites,6")
		b.press(".finding:nth-child(3) > summary", "Enter")
		b.expect(`location.href === $(".finding:nth-child(3) .address").href`, "true")
		b.openAt(b.save(sample()), b.eval("location.hash"))
		b.expect(openEntries, `499 events of kernel "blur"`)
	})

	rounded := sample()
	rounded.Growth[0].Bytes = 32000
	page("a row's words", rounded, func(*testing.T) {
		b.expect(`$(".finding:nth-child(4) .size").textContent`, plain.Bytes(32000))
		for row := range 6 {
			b.search(" ")
			title := b.eval(fmt.Sprintf(`$$(".title b")[%d].textContent`, row))
			b.search(b.eval(fmt.Sprintf(`$$(".finding > summary")[%d].innerText.replace(/\s+/g, " ")`, row)))
			b.expect(titles, title)
		}
	})

	started := sample()
	started.Errors[0].Stack = append(started.Errors[0].Stack, &report.Frame{Function: "_start"})
	page("what is at the top, and what is folded", started, func(*testing.T) {
		b.expect(`$("header #warnings").innerText.includes("500 commands were queued")`, "true")
		b.expect(`[$$(".finding[open] .function").map((name) => name.textContent), $(".folded").innerText]`,
			"close_camera,main,1 start-up frame")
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
		b.openAt(b.save(largeSample(300)), "#entry="+reporttest.Finished(largeSample(300)).Listed[250].ID)
		b.expect(openEntries, "leak 49")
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
