//go:build integration

package report

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/event"
)

type browser struct {
	t   testing.TB
	ctx context.Context
}

// newBrowser fails the test if a page logs anything, such as an exception or a breach of its policy.
func newBrowser(t testing.TB) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1360, 900),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopAllocator := chromedp.NewExecAllocator(ctx, options...)
	ctx, stopBrowser := chromedp.NewContext(ctx)
	var listening sync.WaitGroup
	t.Cleanup(func() { stopBrowser(); stopAllocator(); stop(); listening.Wait() })
	require.NoError(t, chromedp.Do(ctx))
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err == nil {
				t.Errorf("the page logged %v", message)
			}
		}
	})
	return browser{t, ctx}
}

func (b browser) open(path, hash string) {
	path, err := filepath.Abs(path)
	require.NoError(b.t, err)
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), Fragment: hash}
	require.NoError(b.t, chromedp.Do(b.ctx, chromedp.Navigate("about:blank"), chromedp.Navigate(address.String())))
}

func evaluate[T any](b browser, expression string) T {
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err, expression)
	return value
}

func (b browser) texts(selector string) []string {
	return evaluate[[]string](b, fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent)", selector))
}

func (b browser) await(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); !evaluate[bool](b, "Boolean("+expression+")"); time.Sleep(10 * time.Millisecond) {
		require.True(b.t, time.Now().Before(deadline), "never true: %s", expression)
	}
}

func (b browser) press(key, wantHash string) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, chromedp.KeyEvent(key)))
	b.await(fmt.Sprintf("location.hash === %q && (current.scenario ? address(current.scenario, current.attempt, current.step) : '#/').startsWith(location.hash)", wantHash))
}

const decoded = `[...document.querySelectorAll("figure img")].filter(i => i.naturalWidth).length`

func TestInABrowser(t *testing.T) {
	b := newBrowser(t)
	fixture, err := Rebuild("testdata/format1", filepath.Join(t.TempDir(), "r.html"))
	require.NoError(t, err)

	t.Run("failures come first", func(t *testing.T) {
		b.open(fixture, "")
		assert.Equal(t, []string{"2 failed", "1 errored", "1 flaky", "1 skipped", "2 passed"}, b.texts(".pill"))
		assert.Equal(t, []string{"count", "crash", "lost", "flaky"}, b.texts(".card h3"))
		assert.Equal(t, "8      - aiAssert: there are 3 notes", b.texts(".card .line")[0])
		assert.Equal(t, []string{crashed.Crash}, b.texts(".crash"))
		assert.Equal(t, "Earlierstep 3 of this run", b.texts("figcaption")[0])
		assert.Equal(t, []string{galaxy.Serial, pixel.Serial, "no device"}, b.texts("thead b"))
		assert.Equal(t, []string{"count", "crash", "lost", "flaky", "skipped", "login", "moved"}, b.texts("tbody th a"))
		b.await(decoded + ">= 2")
	})

	t.Run("a link leads to a step with its touch", func(t *testing.T) {
		b.open(fixture, "/2/1/1")
		b.await(decoded + "=== 2")
		assert.Equal(t, []string{"Replayed from the cache"}, b.texts(".replay"))
		at := evaluate[[]float64](b, `{ const i = document.querySelector("figure img").getBoundingClientRect(), c = document.querySelector("figure .touch").getBoundingClientRect();
			[(c.x + c.width / 2 - i.x) / i.width * 1080, (c.y + c.height / 2 - i.y) / i.height * 2400] }`)
		assert.InDeltaSlice(t, []float64{280, 600}, at, 4)
	})

	t.Run("keys", func(t *testing.T) {
		b.open(fixture, "")
		b.press("j", "#/2")
		assert.Equal(t, []string{wrongCount.Message}, b.texts(".message"))
		b.press(kb.Home, "#/2/1/1")
		b.press(kb.ArrowRight, "#/2/1/2")
		assert.Equal(t, []string{"Not replayed: first run"}, b.texts(".replay"))
		assert.Equal(t, []string{"I look for a note is shown", "<reply>a note is shown</reply>"}, b.texts(".facts details > :not(summary)"))
		assert.Equal(t, []string{"model 800 ms", "device 150 ms", "waiting 250 ms"}, b.texts(".legend span"))
		b.press("f", "#/2/1/4")
		b.press("f", "#/3/1/2")
		b.press("o", "#/")
		const paper = "getComputedStyle(document.body).backgroundColor"
		before := evaluate[string](b, paper)
		b.press("t", "#/")
		assert.NotEqual(t, before, evaluate[string](b, paper))
	})

	t.Run("one fault gets one card", func(t *testing.T) {
		s := newRun(t, Options{})
		for _, device := range []event.Device{pixel, galaxy} {
			s.job("count").on(device).fail("there are 3 notes", wrongCount).end()
		}
		b.open(s.finish().Report, "")
		assert.Equal(t, []string{"count", "count · " + galaxy.Serial}, b.texts(".card h3, .alike a"))
		assert.Len(t, b.texts("tbody tr"), 1)
		assert.Len(t, b.texts(".cell.failed"), 2)
	})

	t.Run("hostile text", func(t *testing.T) {
		s := newRun(t, Options{})
		s.hostileJob()
		path := s.finish().Report
		for _, hash := range []string{"/", "/1/1/1", "/9/x/\"]", ""} {
			b.open(path, hash)
			assert.False(t, evaluate[bool](b, `"hacked" in window || Boolean(document.querySelector("[onerror]"))`))
			assert.Equal(t, 2, evaluate[int](b, "document.scripts.length"))
		}
		assert.Equal(t, []string{hostile, hostile, hostile}, b.texts("h1, .message, .crash"))
	})

	t.Run("a killed run", func(t *testing.T) {
		s := newRun(t, Options{})
		s.job("hung").on(pixel).tap("Add", "Editor").begin("aiWaitFor", "the last words")
		files, err := s.Close()
		require.NoError(t, err)
		b.open(files.Report, "")
		assert.Len(t, b.texts(".unended"), 1)
		assert.Equal(t, []string{"1 unfinished", "aiWaitFor the last words"}, b.texts(".pill, .facts h2"))
	})

	t.Run("frames beside the page", func(t *testing.T) {
		s := newRun(t, Options{})
		s.queue(event.Job{File: "a #1.yaml", Report: event.Options{ExternalAssets: true}}).on(pixel).tap("Add", "Editor").end()
		b.open(s.finish().Report, "")
		b.await(decoded + "=== 2")
	})

	t.Run("500 steps decode only what is in view", func(t *testing.T) {
		b.open(longReport(t, 0), "")
		b.await(decoded + "=== 2")
		assert.Len(t, b.texts(".shot"), 500)
		b.press(kb.End, "#/1/1/500")
		b.await(`document.querySelector(".shot:last-child img")?.naturalWidth`)
		assert.Less(t, len(b.texts("img")), 60)
	})
}

// longReport has 500 steps, each with a frame of its own that is padded by the given number of bytes.
func longReport(t testing.TB, padding int) string {
	s := newRun(t, Options{})
	a := s.job("long").on(pixel)
	a.padding = padding
	for i := range 500 {
		a.tap("Next", "Page", fmt.Sprint(i))
	}
	a.end()
	return s.finish().Report
}

func BenchmarkOpen500Steps(b *testing.B) {
	chromium, path := newBrowser(b), longReport(b, 40<<10)
	var painted float64
	for b.Loop() {
		chromium.open(path, "")
		chromium.await(decoded + `=== 2 && performance.getEntriesByName("first-contentful-paint").length`)
		painted += evaluate[float64](chromium, `performance.getEntriesByName("first-contentful-paint")[0].startTime`)
	}
	b.ReportMetric(painted/float64(b.N), "ms/first-paint")
}
