//go:build integration

package web

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"cltrace/report"
)

type object = map[string]any

// browser drives one tab of headless Chromium over its DevTools pipe.
type browser struct {
	t        testing.TB
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	loaded   bool
	problems []string // script errors, policy violations and requests since the page was opened
}

func newBrowser(t testing.TB) *browser {
	b := &browser{t: t}
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--user-data-dir=" + t.TempDir()}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	theirCommands, commands, err := os.Pipe()
	b.must(err)
	replies, theirReplies, err := os.Pipe()
	b.must(err)
	b.must(replies.SetReadDeadline(time.Now().Add(5 * time.Minute)))
	chromium := exec.Command("chromium", args...)
	chromium.ExtraFiles = []*os.File{theirCommands, theirReplies}
	// Its children inherit this pipe, so Wait returns only once they have left the profile folder.
	chromium.Stderr, chromium.WaitDelay = io.Discard, 10*time.Second
	b.must(chromium.Start())
	theirCommands.Close()
	theirReplies.Close()
	t.Cleanup(func() {
		commands.Close() // which Chromium takes as the order to quit
		_ = chromium.Wait()
		replies.Close()
	})
	b.commands, b.replies = commands, bufio.NewReader(replies)

	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", object{}, nil)
	}
	return b
}

func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// receive reads one message, and returns its id and result if it is a reply.
func (b *browser) receive() (int, json.RawMessage) {
	raw, err := b.replies.ReadBytes(0)
	b.must(err)
	var message struct {
		ID            int
		Method        string
		Params        struct{ Type string }
		Result, Error json.RawMessage
	}
	b.must(json.Unmarshal(raw[:len(raw)-1], &message))
	switch method := message.Method; {
	case message.Error != nil:
		b.t.Fatalf("Chromium: %s", message.Error)
	case method == "Page.loadEventFired":
		b.loaded = true
	case method == "Runtime.exceptionThrown", method == "Log.entryAdded",
		method == "Network.requestWillBeSent" && message.Params.Type != "Document":
		b.problems = append(b.problems, string(raw))
	}
	return message.ID, message.Result
}

func (b *browser) call(method string, params object, result any) {
	b.lastID++
	command := object{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	encoded, err := json.Marshal(command)
	b.must(err)
	_, err = b.commands.Write(append(encoded, 0))
	b.must(err)
	id, reply := b.receive()
	for id != b.lastID {
		id, reply = b.receive()
	}
	if result != nil {
		b.must(json.Unmarshal(reply, result))
	}
}

func (b *browser) save(r *report.Report) string {
	path := filepath.Join(b.t.TempDir(), "report.html")
	b.must(os.WriteFile(path, []byte(written(b.t, r)), 0o600))
	return path
}

func (b *browser) open(path string) { b.openAt(path, "") }

// back goes one step back in the tab's history.
func (b *browser) back() {
	b.eval(`await new Promise((done) => (addEventListener("popstate", done, { once: true }), history.back()))`)
}

// openAt opens a page with the end of an address, which starts with "#".
func (b *browser) openAt(path, hash string) {
	b.loaded, b.problems = false, nil
	b.call("Page.navigate", object{"url": (&url.URL{Scheme: "file", Path: path}).String() + hash}, nil)
	for !b.loaded {
		b.receive()
	}
}

func (b *browser) display(width int, scheme string) {
	b.call("Emulation.setDeviceMetricsOverride",
		object{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call("Emulation.setEmulatedMedia",
		object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

// eval returns an expression's value as text, once the page has dealt with earlier events.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", object{"awaitPromise": true, "expression": `(async () => {
		const $ = (selector) => document.querySelector(selector), $$ = (selector) => [...document.querySelectorAll(selector)];
		await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
		return String(` + expression + `);
	})()`}, &reply)
	if reply.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, reply.ExceptionDetails)
	}
	return reply.Result.Value
}

func (b *browser) expect(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s = %q, want %q", expression, got, want)
	}
}

// press sends a key to an element.
func (b *browser) press(selector, key string) {
	b.eval(fmt.Sprintf("$(%q).focus()", selector))
	code := map[string]int{"Enter": 13, " ": 32, "Home": 36, "ArrowDown": 40}[key]
	text := map[string]string{"Enter": "\r", " ": " "}[key]
	b.call("Input.dispatchKeyEvent",
		object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": code, "text": text}, nil)
	b.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key, "windowsVirtualKeyCode": code}, nil)
}

func (b *browser) search(text string) {
	b.eval(`($("#search").focus(), $("#search").select())`)
	b.call("Input.insertText", object{"text": text}, nil)
}

// unfold opens every fold, and those that this brings out.
func (b *browser) unfold() {
	for b.eval(`$$("details:not([open])").map((fold) => fold.open = true).length`) != "0" {
	}
}
