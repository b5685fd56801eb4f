package web_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// tab is the page in Chromium.
type tab struct {
	*site
	ctx context.Context
}

func (s *site) browse() tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1440, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	ctx, cancel := context.WithTimeout(ctx, 3*patience)
	messages, ended := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(ended)
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || m.Source == "security" {
				s.Errorf("the console says: %s", m)
			}
		}
	}()
	s.Cleanup(func() {
		cancel()
		<-ended
		closeTab()
		release()
	})
	return tab{s, ctx}
}

func (t tab) do(steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	t.must(chromedp.Do(t.ctx, steps...))
}

// until waits for an expression, in which $ finds an element.
func (t tab) until(expression string) {
	t.Helper()
	script := fmt.Sprintf("(($) => Boolean(%s))((css) => document.querySelector(css))", expression)
	if _, err := chromedp.Run(t.ctx, chromedp.Poll[bool](script, chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(patience))); err != nil {
		text, _ := chromedp.Run(t.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		t.Fatalf("%s: %v\n%s", expression, err, text)
	}
}

func (t tab) shows(css, text string) {
	t.Helper()
	t.until(fmt.Sprintf("$(%q)?.textContent.includes(%q)", css, text))
}

// keys focuses an element and types, over any text that it has.
func (t tab) keys(css, keys string) {
	t.Helper()
	t.until(fmt.Sprintf("$(%q) && ($(%[1]q).focus(), $(%[1]q).select?.(), document.activeElement === $(%[1]q))", css))
	t.do(chromedp.KeyEvent(keys))
}

func (t tab) click(css string) {
	t.Helper()
	t.do(chromedp.Click(chromedp.CSS(css)))
}

func labelled(start string) string { return fmt.Sprintf("[aria-label^=%q]", start) }

func TestThePageInChromium(t *testing.T) {
	const markup = "<img src=x>"
	text := strings.Replace(radio, "connect:", "  \""+markup+"\": {type: message_strobe, value: 1, period: 1h}\n"+
		"  low: {type: fir, taps: [1], device: cpu}\n  rest: {type: null_sink}\nconnect:\n  - pace -> low -> rest", 1)
	p := serve(t, text, true).browse()
	p.do(chromedp.Navigate(p.url + "?token=" + token))
	p.shows("#state", "running")
	p.until(`!location.href.includes("token")`)
	p.do(chromedp.Reload())

	t.Log("a name is shown as text")
	p.click(labelled("Block " + markup))
	p.shows("#inspector h3", markup)
	p.until(`!$("main img")`)

	t.Log("a list or a mapping is typed as in a topology")
	p.keys(`input[type=text][name=value]`, `{name: "a, b",band:[1k,2 kHz]}`+kb.Enter)
	p.until(`$("input[type=text][name=value]").value === '{band: [1k, 2 kHz], name: "a, b"}'`)

	t.Log("so is a long one")
	p.must(p.running.Set("low", "taps", slices.Repeat([]float64{0.125}, 100)))
	p.click(labelled("Block low"))
	p.until(`$("textarea[name=taps]")?.value.length > 600`)
	p.keys(`textarea[name=taps]`, "[1,2]"+kb.Enter)
	p.until(`$("textarea[name=taps]").value === "[1, 2]"`)

	t.Log("a tone on the device appears at its frequency")
	p.keys(labelled("Edge scale.out"), kb.Enter)
	p.shows("#output", "scale.out")
	p.shows("#first", "10 kHz")
	p.shows("#second", "−6.0 dBFS")
	// The waterfall's brightest column is (10 + 51.2) / 102.4 of the way between its margins.
	p.until(`((c) => {
		const row = c.getContext("2d").getImageData(60, 15, c.width - 84, 1).data.filter((_, i) => i % 4 === 0);
		return Math.abs((row.indexOf(Math.max(...row)) + 2) / (c.width - 80) - 61.2 / 102.4) < 0.005;
	})($("#waterfall"))`)

	t.Log("controls move it")
	p.keys(labelled("Edge tone.out"), kb.ArrowUp+kb.Enter)
	p.until(`$("#inspector h3").textContent === "tone"`)
	p.keys(`input[type=text][name=frequency]`, "-25k"+kb.Enter)
	p.shows("#first", "−25 kHz")
	p.until(`$("input[type=range][name=frequency]").value === "-25000"`)
	p.keys(`input[type=range][name=frequency]`, kb.ArrowRight+kb.ArrowRight)
	p.shows("#first", "−24.8 kHz")
	p.keys(`input[type=text][name=frequency]`, "20.04k"+kb.Enter+kb.Escape) // between two bins
	p.shows("#first", "20.04 kHz")
	p.shows("#second", "−6.0 dBFS")
	for _, key := range []string{"2", "3"} {
		p.do(chromedp.KeyEvent(key))
		p.shows("#first-name", "RMS")
		p.until(`$("#first").textContent === "0.5"`)
	}
	p.do(chromedp.KeyEvent("1e"))

	t.Log("a block is put in a chain, applied and saved")
	p.keys(labelled("Edge scale to out"), kb.Enter)
	p.click("#remove")
	p.until(fmt.Sprintf("!$(%q)", labelled("Edge scale to out")))
	p.do(chromedp.KeyEvent("/"))
	p.keys("#search", "multiply_c"+kb.Enter)
	p.keys("input[name=value]", "0.2"+kb.Enter)
	p.until(`$("#text").value.includes("value: 0.2")`)
	for _, edge := range [][2]string{{"scale", "multiply_const"}, {"multiply_const", "out"}} {
		p.click(labelled("Output " + edge[0]))
		p.click(labelled("Input " + edge[1]))
		p.until(fmt.Sprintf("$(%q)", labelled("Edge "+edge[0]+" to "+edge[1])))
	}
	p.click("#save")
	p.until(`$("#edit-state").textContent === "saved"`)
	want := strings.NewReplacer("connect:", "  multiply_const: {type: multiply_const, value: 0.2}\nconnect:",
		" -> out  # all of it\n", "  # all of it\n  - scale -> multiply_const\n  - multiply_const -> out\n").Replace(text)
	if got := p.read(p.file); got != want {
		t.Errorf("saved:\n%s\nwant:\n%s", got, want)
	}

	t.Log("a kernel's fault is shown at its line, and the stream runs on")
	p.click("#files button:last-child")
	p.until(`$("#text").value.includes("kernel void") && ($("#text").setSelectionRange(80, 80), true)`)
	p.do(chromedp.KeyEvent("oops "))
	p.click("#apply")
	p.shows("#faults", "scale.cl:2")
	p.shows("#gutter .bad", "2")
	p.click("#revert")
	p.until(`$("#edit-state").textContent === "saved"`)
	p.click("#edit")
	p.keys(labelled("Edge multiply_const.out"), kb.Enter)
	p.shows("#second", "−20.0 dBFS")
}
