package chat

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type handlerTransport http.HandlerFunc

func (h handlerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	h(w, r)
	return w.Result(), nil
}

// A caller asks a handler at the shipped timings, with no socket, so that synctest's clock applies.
type caller struct {
	*Client
	notices *atomic.Int32
}

func newCaller(t *testing.T, handle http.HandlerFunc) caller {
	c, err := New(Endpoint{Model: "m", BaseURL: "http://127.0.0.1/v1", Retries: 3, RetryInterval: 250 * time.Millisecond, RateLimitWait: 2 * time.Minute}, NewGate(Limits{}))
	require.NoError(t, err)
	c.web = &http.Client{Transport: handlerTransport(handle)}
	return caller{c, new(atomic.Int32)}
}

func (c caller) ask(ctx context.Context, r Request) error {
	_, err := c.Ask(ctx, r, Observer{Attempt: func(Attempt) {}, Notice: func(string) { c.notices.Add(1) }})
	return err
}

func limitedUntil(end *time.Time, calls *atomic.Int32, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1); time.Now().Before(*end) {
			answering(429, body)(w, r)
		} else {
			fmt.Fprint(w, completion)
		}
	}
}

const dashScopeLimit = `{"error":{"code":"insufficient_quota","message":"Check your plan and billing details. See error-code#token-limit"}}`

func TestAllCallersWaitOutARateLimit(t *testing.T) {
	for body, mostCalls := range map[string]int32{dashScopeLimit: 60, `[{"error":{"message":"quota","details":[{"retryDelay":"60s"}]}}]`: 11} {
		synctest.Test(t, func(t *testing.T) {
			var calls atomic.Int32
			end := time.Now().Add(time.Minute)
			c := newCaller(t, limitedUntil(&end, &calls, body))
			var callers sync.WaitGroup
			for i := range 10 {
				callers.Go(func() { assert.NoError(t, c.ask(t.Context(), saying(fmt.Sprint(i)))) })
				time.Sleep(time.Second)
			}
			callers.Wait()
			assert.WithinRange(t, time.Now(), end, end.Add(10*time.Second))
			assert.LessOrEqual(t, calls.Load(), mostCalls)
			assert.EqualValues(t, 1, c.notices.Load())
		})
	}
}

func TestTheTimeForARateLimitIsSharedAndComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		began, end := time.Now(), time.Now().Add(time.Hour)
		c := newCaller(t, limitedUntil(&end, &calls, dashScopeLimit))
		brief, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		assert.ErrorIs(t, c.ask(brief, saying("a")), ErrUnavailable, "a step that runs out of time here has not failed")
		for range 5 {
			err := c.ask(t.Context(), saying("b"))
			require.ErrorIs(t, err, ErrUnavailable)
			assert.ErrorContains(t, err, "RATE_LIMIT_WAIT")
			assert.InDelta(t, 120, time.Since(began).Seconds(), 2)
		}
		end = time.Now()
		require.NoError(t, c.ask(t.Context(), saying("c")))
		end = time.Now().Add(100 * time.Second)
		assert.NoError(t, c.ask(t.Context(), saying("d")))
	})
}

func TestARefusedOptionalFieldIsLoweredOrDropped(t *testing.T) {
	t.Parallel()
	level := func(name string) any { return map[string]any{"google": map[string]any{"thinking_level": name}} }
	request := Request{Messages: []Message{User(Picture("image/png", nil))}, Detail: "original", Fields: map[string]any{"top_k": 1},
		Optional: map[string]any{"temperature": 0, "top_p": 1, "response_format": map[string]any{"type": "json_object"}, "extra_body": Fallbacks{level("minimal"), level("low")}}}
	for _, c := range []struct {
		refused, complaint, kept string
		calls                    int
	}{
		{"temperature", `{"error":{"message":"temperature is deprecated; it stopped working"}}`, `"top_p"`, 2},
		{"temperature", `{"error":{"message":"Unsupported value","param":"temperature"}}`, `"top_p"`, 2},
		{"top_p", `{"detail":[{"loc":["body","top_p"],"msg":"Extra inputs","input":{"temperature":0}}]}`, `"temperature"`, 2},
		{"json_object", `{"error":"'response_format.type' must be 'json_schema' or 'text'"}`, `"minimal"`, 2},
		{"minimal", `[{"error":{"message":"Thinking level MINIMAL is not supported"}}]`, `"low"`, 2},
		{"thinking_level", `[{"error":{"message":"Thinking level is not supported"}}]`, `"original"`, 3},
		{"original", `{"error":{"message":"Invalid value","param":"messages[0].content[0].image_url.detail"}}`, `"detail":"high"`, 2},
		{"top_k", `{"error":{"message":"top_k is unknown"}}`, "", 1},
	} {
		var bodies []string
		client := newCaller(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			assert.True(t, json.Valid(body))
			if bodies = append(bodies, string(body)); strings.Contains(string(body), c.refused) {
				answering(400, c.complaint)(w, r)
			} else {
				fmt.Fprint(w, completion)
			}
		})
		err := client.ask(t.Context(), request)
		require.Len(t, bodies, c.calls, c.complaint)
		if c.kept == "" {
			assert.ErrorContains(t, err, "top_k is unknown", "the user's own field is never dropped")
			continue
		}
		require.NoError(t, err)
		require.NoError(t, client.ask(t.Context(), request))
		assert.Len(t, bodies, c.calls+1, "it is remembered")
		assert.Contains(t, bodies[c.calls], c.kept)
		assert.EqualValues(t, 1, client.notices.Load())
	}
}

func FuzzComplaint(f *testing.F) {
	f.Add(dashScopeLimit)
	f.Add(`{"error":{"message":"a","loc":[1],"metadata":{"raw":"[{\"msg\":\"b\"}]"}}}`)
	f.Fuzz(func(t *testing.T, body string) {
		if said := complaintOf(body); json.Valid([]byte(body)) {
			require.NotEmpty(t, said.message)
		}
	})
}
