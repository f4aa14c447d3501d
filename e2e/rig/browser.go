//go:build unix

package rig

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// Browser is a tab of a real Chromium, worked with a mouse and a keyboard. The test fails on any
// error in its console, which has violations of a content policy too, and on any request to another origin.
type Browser struct {
	*devtools
	origin string
}

// NewBrowser starts one that is to talk to origin alone.
func NewBrowser(t testing.TB, origin string) *Browser {
	t.Helper()
	b := &Browser{startChromium(t), origin}
	target := b.call("Target.createTarget", parameters{"url": "about:blank"}).Get("targetId").Str
	b.tab = b.call("Target.attachToTarget", parameters{"targetId": target, "flatten": true}).Get("sessionId").Str
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		b.call(domain+".enable", nil)
	}
	b.call("Emulation.setFocusEmulationEnabled", parameters{"enabled": true})
	b.Screen(1200, "light")
	t.Cleanup(func() {
		for _, fault := range b.Faults() {
			t.Errorf("in the browser: %s", fault)
		}
	})
	return b
}

// Faults returns what has gone wrong since it was last called, which then no longer fails the test.
func (b *Browser) Faults() (faults []string) {
	_, _ = b.try("Runtime.evaluate", parameters{"expression": "0"}) // its answer comes after all events so far
	for _, event := range b.takeEvents() {
		p := event.Get("params")
		switch event.Get("method").Str {
		case "Runtime.exceptionThrown":
			faults = append(faults, p.Get("exceptionDetails.exception.description").Str)
		case "Runtime.consoleAPICalled":
			faults = append(faults, "console: "+p.Get("args.#.value").Raw)
		case "Log.entryAdded":
			if p.Get("entry.level").Str == "error" {
				faults = append(faults, p.Get("entry.text").Str+" "+p.Get("entry.url").Str)
			}
		case "Network.requestWillBeSent":
			if url := p.Get("request.url").Str; !strings.HasPrefix(url, b.origin+"/") {
				faults = append(faults, "a request to "+url)
			}
		}
	}
	return faults
}

// Screen sets the window's width, and whether the system is "light" or "dark".
func (b *Browser) Screen(width int, scheme string) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", parameters{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
	b.call("Emulation.setEmulatedMedia", parameters{"features": []parameters{{"name": "prefers-color-scheme", "value": scheme}, {"name": "prefers-reduced-motion", "value": "reduce"}}})
}

// Offline cuts the tab off from every server, or lets it through again.
func (b *Browser) Offline(offline bool) *Browser {
	b.t.Helper()
	b.call("Network.emulateNetworkConditions", parameters{"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1})
	return b
}

// Open goes to an address.
func (b *Browser) Open(url string) *Browser {
	b.t.Helper()
	b.call("Page.navigate", parameters{"url": url})
	return b
}

// Reload returns once the old document has gone.
func (b *Browser) Reload() *Browser {
	b.t.Helper()
	b.Eval("window.stale = true")
	b.call("Page.reload", nil)
	return b.Until("!window.stale")
}

// Eval returns the value of an expression, or what it promises.
func (b *Browser) Eval(expression string) gjson.Result {
	b.t.Helper()
	return b.call("Runtime.evaluate", parameters{"expression": expression, "returnByValue": true, "awaitPromise": true}).Get("result.value")
}

// Until waits for an expression to be true.
func (b *Browser) Until(expression string) *Browser {
	b.t.Helper()
	for deadline := time.Now().Add(browserPatience); ; time.Sleep(15 * time.Millisecond) {
		// While a document is replaced, there is nothing to ask.
		result, err := b.try("Runtime.evaluate", parameters{"expression": "Boolean(" + expression + ")"})
		if result.Get("result.value").Bool() {
			return b
		} else if time.Now().After(deadline) {
			b.t.Fatalf("never true (%v): %s\n%.3000s", err, expression, b.Eval("location.hash + '\\n' + document.body.innerText").Str)
		}
	}
}

// finder returns an expression for the first visible element that matches a selector and has some words, once the view is drawn.
func finder(selector, words string) string {
	arguments, _ := json.Marshal([]string{selector, words}) // strings always encode
	return fmt.Sprintf(`(([selector, words]) => document.querySelector('main[aria-busy]') ? undefined :
		[...document.querySelectorAll(selector)].find((e) => e.checkVisibility() && e.textContent.includes(words)))(%s)`, arguments)
}

// Sees waits for an element that has some words.
func (b *Browser) Sees(selector, words string) *Browser {
	b.t.Helper()
	return b.Until(finder(selector, words))
}

// Loses waits for there to be no such element.
func (b *Browser) Loses(selector, words string) *Browser {
	b.t.Helper()
	return b.Until("!document.querySelector('main[aria-busy]') && !" + finder(selector, words))
}

// Click presses the mouse on an element, once nothing covers it.
func (b *Browser) Click(selector, words string) *Browser {
	b.t.Helper()
	b.Until(`((e) => {
		if (!e) return false;
		e.scrollIntoView({block: 'nearest'});
		const box = e.getClientRects()[0];
		window.aim = [box.left + Math.min(12, box.width / 2), box.top + Math.min(12, box.height / 2)];
		return e.contains(document.elementFromPoint(...aim));
	})(` + finder(selector, words) + ")")
	aim := b.Eval("aim").Array()
	for _, step := range []string{"mouseMoved", "mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", parameters{"type": step, "x": aim[0].Num, "y": aim[1].Num, "button": "left", "clickCount": 1})
	}
	return b
}

// Type puts text in where the focus is.
func (b *Browser) Type(text string) *Browser {
	b.t.Helper()
	b.call("Input.insertText", parameters{"text": text})
	return b
}

// Press presses keys in turn: a character, Enter, Tab or Escape.
func (b *Browser) Press(keys ...string) *Browser {
	b.t.Helper()
	for _, key := range keys {
		code, text := map[string]rune{"Enter": '\r', "Tab": '\t', "Escape": '\x1b'}[key], key
		if code != 0 {
			text = string(code)
		}
		b.call("Input.dispatchKeyEvent", parameters{"type": "keyDown", "key": key, "text": text, "windowsVirtualKeyCode": code})
		b.call("Input.dispatchKeyEvent", parameters{"type": "keyUp", "key": key, "windowsVirtualKeyCode": code})
	}
	return b
}
