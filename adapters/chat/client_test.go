package chat

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	testKey    = "sk-test-0123456789"
	completion = `{"choices":[{"message":{"content":"hello"},"finish_reason":"stop"}],"usage":{"prompt_tokens":70,"completion_tokens":2,"total_tokens":75,"prompt_tokens_details":{"cached_tokens":64}}}`
)

func serve(t *testing.T, handle http.HandlerFunc) Endpoint {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return Endpoint{Model: "m", BaseURL: server.URL + "/v1", APIKey: testKey, Retries: 2, RetryInterval: time.Millisecond, RateLimitWait: time.Minute, Settings: "X_"}
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func askVia(ctx context.Context, e Endpoint, gate *Gate, r Request) (reply Reply, attempts []Attempt, err error) {
	client, err := New(e, cmp.Or(gate, NewGate(Limits{})))
	if err != nil {
		return Reply{}, nil, err
	}
	reply, err = client.Ask(ctx, r, Observer{Attempt: func(a Attempt) { attempts = append(attempts, a) }, Notice: func(string) {}})
	return reply, attempts, err
}

func saying(text string) Request { return Request{Messages: []Message{User(Text(text))}} }

func TestRequestOnTheWire(t *testing.T) {
	t.Parallel()
	e := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.Equal(t, "/v1/chat/completions?api-version=7", r.URL.String())
		assert.Equal(t, []string{"Bearer " + testKey, "qa"}, []string{r.Header.Get("Authorization"), r.Header.Get("X-Team")})
		assert.JSONEq(t, `{"model":"gpt-5.4","stream":false,"temperature":0.2,"top_k":0,"messages":[{"role":"system","content":"rules"},
			{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/jpeg;base64,AQI=","detail":"original"}}]}]}`, string(body))
		fmt.Fprint(w, completion)
	})
	e.Model, e.BaseURL, e.Headers = "gpt-5.4", e.BaseURL+"/chat/completions/?api-version=7", map[string]string{"X-Team": "qa"}
	reply, _, err := askVia(t.Context(), e, nil, Request{Detail: "original", Fields: map[string]any{"temperature": 0.2, "top_k": 0, "gone": nil},
		Messages: []Message{System("rules"), User(Text("")), User(Text(""), Picture("image/jpeg", []byte{1, 2}))}})
	require.NoError(t, err)
	assert.Equal(t, Reply{Text: "hello", InputTokens: 70, CachedTokens: 64, OutputTokens: 5}, reply)
}

func TestRepliesOfEveryShape(t *testing.T) {
	t.Parallel()
	for choice, want := range map[string]Reply{
		`"message":{"content":"a","reasoning_content":"r"}`:                                            {Text: "a", Reasoning: "r"},
		`"message":{"content":null,"reasoning":"r"}`:                                                   {Reasoning: "r"},
		`"message":{"content":[{"type":"text","text":"r","thought":true},{"type":"text","text":"a"}]}`: {Text: "a", Reasoning: "r"},
		`"message":{"content":"a"},"finish_reason":"sensitive"`:                                        {Text: "a", Cut: "content_filter"},
		`"message":{"content":"a","tool_calls":[{"function":{"name":"f","arguments":"{}"}}]}`:          {Text: "a\n<tool_call>\n{\"name\": \"f\", \"arguments\": {}}\n</tool_call>"},
		`"message":{"content":"a"},"finish_reason":"length"`:                                           {Text: "a", Cut: "length"},
	} {
		reply, _, err := askVia(t.Context(), serve(t, answering(200, `{"choices":[{`+choice+`}]}`)), nil, saying("hi"))
		require.NoError(t, err, choice)
		assert.Equal(t, want, reply, choice)
	}
}

func TestFailures(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status     int
		body, want string
		attempts   int
	}{
		{401, `{"error":{"message":"Incorrect key ` + testKey + `"}}`, "the key was rejected with HTTP 401: Incorrect key [API key]; check X_API_KEY", 1},
		{404, `{"error":"no such model"}`, "HTTP 404: no such model; check X_NAME and X_BASE_URL", 1},
		{400, `[{"error":{"message":"bad\u001b[2J\nimage"}}]`, "HTTP 400: bad [2J image", 1},
		{400, `[{"error":{"message":"Thinking level MINIMAL is not supported"}}]`, "set X_REASONING_ENABLED=default", 1},
		{422, `{"detail":[{"msg":"field required"}]}`, "HTTP 422: field required", 1},
		{403, `{"error":{"message":"flagged"}}`, "the model's server refused the request: m at", 1},
		{429, `{"error":{"message":"Check your plan and billing details.","code":"insufficient_quota"}}`, "HTTP 429: Check your plan", 1},
		{429, `{"error":{"message":"余额不足","code":"1113"}}`, "余额不足", 1},
		{429, `{"error":{"message":"suspended due to insufficient balance"}}`, "insufficient balance", 1},
		{429, `[{"error":{"message":"daily quota","details":[{"retryDelay":"7200s"}]}}]`, "daily quota; the server asks for a wait of 2h0m0s", 1},
		{429, `{"error":{"message":"please try again after 300 seconds"}}`, "a wait of 5m0s", 1},
		{429, `{"error":{"message":"Please try again in 6m1.5s."}}`, "a wait of 6m2s", 1},
		{400, `{"error":{"message":"Provider returned error","metadata":{"provider_name":"Acme","raw":"{\"error\":{\"message\":\"too big\"}}"}}}`, "error (Acme: too big)", 1},
		{200, `{"error":{"message":"no credit","code":402}}`, "error 402 in HTTP 200: no credit", 1},
		{200, `{"choices":[{"message":{"content":"ha"},"finish_reason":"error","error":{"code":502,"message":"disconnected"}}]}`, "broke off its reply (error): disconnected (3 attempts)", 3},
		{200, `{"choices":[{"message":{"content":"ha"},"finish_reason":"network_error"}]}`, "broke off its reply (network_error) (3 attempts)", 3},
		{200, `{"choices":[{"message":{},"finish_reason":"insufficient_system_resource"}]}`, "(insufficient_system_resource) (3 attempts)", 3},
		{502, "<html><style>h1{}</style><h1>Bad Gateway</h1></html>", "HTTP 502: Bad Gateway (3 attempts)", 3},
		{503, "", "HTTP 503: Service Unavailable", 3},
		{500, strings.Repeat("x", 9000), "xxx… (3 attempts)", 3},
		{200, `{"error":{"message":"upstream died"}}`, "no completion in HTTP 200: upstream died", 3},
		{308, "", "redirects are not followed", 1},
		{200, strings.Repeat(" ", maxReplyBytes) + completion, "longer than 2 MiB", 1},
	} {
		_, attempts, err := askVia(t.Context(), serve(t, answering(c.status, c.body)), nil, saying("hi"))
		require.ErrorIs(t, err, ErrUnavailable)
		assert.ErrorContains(t, err, c.want)
		assert.Len(t, attempts, c.attempts, c.want)
		assert.NotContains(t, fmt.Sprint(err, attempts[0].Err), testKey)
	}
}

func TestRetriesADroppedConnectionAndWaitsAsAsked(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	e := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		switch calls.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.Header().Set("Retry-After", "0.2")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			fmt.Fprint(w, completion)
		}
	})
	began := time.Now()
	reply, attempts, err := askVia(t.Context(), e, nil, saying("hi"))
	require.NoError(t, err)
	assert.Equal(t, "hello", reply.Text)
	assert.Len(t, attempts, 3)
	assert.GreaterOrEqual(t, time.Since(began), 200*time.Millisecond)
}

func TestDoesNotSitOutALongRetryAfter(t *testing.T) {
	t.Parallel()
	_, attempts, err := askVia(t.Context(), serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
		w.WriteHeader(http.StatusServiceUnavailable)
	}), nil, saying("hi"))
	assert.ErrorContains(t, err, "the server asks for a wait of")
	assert.Len(t, attempts, 1)
}

func TestDeadlineCoversTheBody(t *testing.T) {
	t.Parallel()
	e := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, `{"choices":[`)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	e.Timeout, e.Retries = 50*time.Millisecond, 0
	_, _, err := askVia(t.Context(), e, nil, saying("hi"))
	require.ErrorIs(t, err, ErrUnavailable)
	assert.NotErrorIs(t, err, context.DeadlineExceeded, "that would read as the step's own time-out")
	assert.ErrorContains(t, err, "no whole reply within 50ms; a slow model needs a larger X_TIMEOUT")
}

func TestProxyCarriesTheRequest(t *testing.T) {
	t.Parallel()
	e := serve(t, answering(500, "the proxy was passed by"))
	e.Proxy = strings.TrimSuffix(serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, e.BaseURL+"/chat/completions", r.RequestURI)
		fmt.Fprint(w, completion)
	}).BaseURL, "/v1")
	_, _, err := askVia(t.Context(), e, nil, saying("hi"))
	assert.NoError(t, err)
}

func TestASOCKSProxyCarriesTheRequest(t *testing.T) {
	t.Parallel()
	e := serve(t, answering(500, "the proxy was passed by"))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if !assert.NoError(t, err) {
			return
		}
		defer conn.Close()
		greeting, connect := make([]byte, 3), make([]byte, 10)
		_, _ = io.ReadFull(conn, greeting)
		_, _ = conn.Write([]byte{5, 0})
		_, _ = io.ReadFull(conn, connect)
		assert.Contains(t, e.BaseURL, fmt.Sprintf("%v:%d", net.IP(connect[4:8]), binary.BigEndian.Uint16(connect[8:])))
		_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		if request, err := http.ReadRequest(bufio.NewReader(conn)); assert.NoError(t, err) {
			_, _ = io.Copy(io.Discard, request.Body)
			fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(completion), completion)
		}
	}()
	e.Proxy = "socks://" + listener.Addr().String()
	_, _, err = askVia(t.Context(), e, nil, saying("hi"))
	assert.NoError(t, err)
}

func TestKeysInURLsAndHeadersStayOutOfErrors(t *testing.T) {
	t.Parallel()
	e := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(map[string]string{"error": r.URL.RawQuery + " " + r.Header.Get("Api-Key")})
	})
	e.BaseURL, e.Headers = e.BaseURL+"?key=in-the-query", map[string]string{"api-key": "in-a-header"}
	_, _, err := askVia(t.Context(), e, nil, saying("hi"))
	assert.ErrorContains(t, err, "HTTP 400: key=[API key] [API key]")
}

func TestBadEndpoints(t *testing.T) {
	t.Parallel()
	for want, e := range map[string]Endpoint{
		"BASE_URL must be":     {BaseURL: "localhost:8080"},
		"PROXY must be":        {BaseURL: "http://h", Proxy: "ftp://user:hunter2@h"},
		"API_KEY has a line":   {BaseURL: "http://h", APIKey: "hunter2\nx"},
		`the header "a b" has`: {BaseURL: "http://h", Headers: map[string]string{"a b": "hunter2"}},
	} {
		_, err := New(e, NewGate(Limits{}))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
