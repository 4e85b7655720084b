package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/stocklock/stocklock/internal/testenv"
)

const (
	// patience is spent only by a test that is about to fail.
	patience  = 30 * time.Second
	pollEvery = 20 * time.Millisecond

	// settled holds once a page has drawn all that it asked the API for.
	settled = `document.querySelector("main[data-page]") && !document.querySelector("[aria-busy=true]")`
)

var chromium struct {
	start sync.Once
	ctx   context.Context
	err   error
	stop  context.CancelFunc
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

func browser(t testing.TB) context.Context {
	path := testenv.Chromium(t)
	chromium.start.Do(func() {
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1360, 900),
			chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
		if os.Geteuid() == 0 {
			options = append(options, chromedp.NoSandbox)
		}
		var allocator context.Context
		allocator, chromium.stop = chromedp.NewExecAllocator(context.Background(), options...)
		chromium.ctx, _ = chromedp.NewContext(allocator)
		chromium.err = chromedp.Do(chromium.ctx)
	})
	check(t, chromium.err)
	return chromium.ctx
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tab is a browser tab with storage of its own. Its test fails on any exception, console message or
// policy violation, and on any request that leaves the server or has a key in its URL.
type tab struct {
	t      testing.TB
	ctx    context.Context
	server string

	mu       sync.Mutex
	faults   []string
	requests []string
	keys     []string
}

func newTab(t testing.TB, server string) *tab {
	ctx, closeTab := chromedp.NewContext(browser(t), chromedp.WithNewBrowserContext())
	b := &tab{t: t, ctx: ctx, server: server}
	check(t, chromedp.Listen(ctx, b.observe))
	t.Cleanup(func() {
		closeTab()
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, url := range b.requests {
			if !strings.HasPrefix(strings.TrimPrefix(url, "blob:"), server+"/") && !strings.HasPrefix(url, "data:") {
				t.Errorf("a request left the server: %s", url)
			}
			if slices.ContainsFunc(b.keys, func(key string) bool { return strings.Contains(url, key) }) {
				t.Errorf("a key is in the URL %s", url)
			}
		}
		for _, fault := range b.faults {
			t.Errorf("the browser reported: %s", fault)
		}
	})
	return b
}

func (b *tab) observe(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, event.Request.URL+event.Request.URLFragment)
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, fmt.Sprint(event.ExceptionDetails.Text, event.ExceptionDetails.Exception.Description))
	case *runtime.EventConsoleAPICalled:
		b.faults = append(b.faults, fmt.Sprint("a call of console.", event.Type))
	case *log.EventEntryAdded:
		// The browser logs each refusal by the API, though the page has dealt with it.
		entry := event.Entry
		refusal := entry.Source == "network" && strings.Contains(entry.URL, "/v1/") &&
			!strings.Contains(entry.Text, "status of 500") && !strings.Contains(entry.Text, "status of 403")
		if !refusal && (entry.Level == "error" || entry.Level == "warning") {
			b.faults = append(b.faults, entry.Text+" "+entry.URL)
		}
	}
}

// calls counts the requests to the API so far.
func (b *tab) calls() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(b.requests), func(url string) bool { return !strings.Contains(url, "/v1/") }))
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	check(b.t, chromedp.Do(ctx, steps...))
}

// script puts each argument into the source as JSON, in place of a %s.
func script(source string, args ...any) string {
	quoted := make([]any, len(args))
	for i, arg := range args {
		quoted[i], _ = json.Marshal(arg)
	}
	return fmt.Sprintf(source, quoted...)
}

func evaluate[Result any](b *tab, source string, args ...any) Result {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, chromedp.Evaluate[Result](script(source, args...), chromedp.EvalAwaitPromise))
	check(b.t, err)
	return result
}

// run runs statements in the page.
func (b *tab) run(source string, args ...any) {
	b.t.Helper()
	evaluate[bool](b, "{"+source+"}; true", args...)
}

// prepare runs a script in each new page, before the page's own.
func (b *tab) prepare(source string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source})
	check(b.t, err)
}

func (b *tab) until(condition string, args ...any) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !evaluate[bool](b, "Boolean("+condition+")", args...); time.Sleep(pollEvery) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s\nat %s", script(condition, args...), evaluate[string](b, `location.href + "\n" + document.body.innerText`))
		}
	}
}

// load opens a path as a new document, as when a link is pasted.
func (b *tab) load(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.server+path))
	b.until(settled)
}

// open follows a link inside the console.
func (b *tab) open(fragment string) {
	b.t.Helper()
	b.run(`location.hash = %s`, fragment)
	// The first frame follows the hashchange event, and so the drawing of the new page.
	evaluate[bool](b, `new Promise((done) => setTimeout(() => requestAnimationFrame(() => done(true))))`)
	name, _, _ := strings.Cut(strings.TrimPrefix(fragment, "#/"), "?")
	b.until(`document.querySelector("main").dataset.page === %s && `+settled, name)
}

func (b *tab) signIn(key string) {
	b.t.Helper()
	b.mu.Lock()
	b.keys = append(b.keys, key)
	b.mu.Unlock()
	b.fill("secret", key)
	b.press("\r")
	b.until(`document.querySelector(".shell") && ` + settled)
}

// textOf is the text that a person sees in the first match, with each run of white space as one space.
const textOf = `(document.querySelector(%s)?.innerText.replace(/\s+/g, " ") ?? "")`

func (b *tab) sees(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(textOf+`.includes(%s)`, selector, text)
	}
}

// click presses the mouse on the button or link with this text or label. An open dialog hides the rest of the page.
func (b *tab) click(label string) {
	b.t.Helper()
	b.until(`window.target = [...(document.querySelector("dialog[open]") ?? document).querySelectorAll("button, a, input")]
		.find((e) => e.innerText.trim() === %[1]s || e.ariaLabel === %[1]s)`, label)
	at := evaluate[[2]float64](b, `{
		target.scrollIntoView({block: "nearest"});
		const box = target.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2]
	}`)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// press types as a keyboard does. chromedp.KeyEvent sends each character apart from its key, so a page cannot cancel it.
func (b *tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event)
			check(b.t, err)
		}
	}
}

// fill replaces the text of a field, or picks a value of a select.
func (b *tab) fill(name, value string) {
	b.t.Helper()
	b.until(`window.field = (document.querySelector("dialog[open]") ?? document).querySelector(%s)`, "[name="+name+"]")
	b.run(`field.focus();
		if (field.options) {
			field.value = %[1]s;
			field.dispatchEvent(new Event("change", {bubbles: true}));
		} else {
			field.select();
			document.execCommand("insertText", false, %[1]s);
		}`, value)
}

// submit opens a dialog with a button, fills in pairs of name and value, and sends it.
func (b *tab) submit(button string, fields ...string) {
	b.t.Helper()
	b.click(button)
	b.until(`document.querySelector("dialog[open]")`)
	for pair := range slices.Chunk(fields, 2) {
		b.fill(pair[0], pair[1])
	}
	b.click(evaluate[string](b, `document.querySelector("dialog [type=submit]").innerText`))
}

// act is submit for a change that must succeed.
func (b *tab) act(button string, fields ...string) {
	b.t.Helper()
	b.submit(button, fields...)
	b.until(`!document.querySelector("dialog")`)
}
