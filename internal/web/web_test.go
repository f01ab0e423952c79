package web

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/internal/secret"
)

const token = `a/b&c="d" +é`

func send(t *testing.T, handler http.HandlerFunc, path string, args action.Args) (*Response, error) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	secrets := secret.NewValues(secret.NewRedactor())
	secrets.Add("TOKEN", token)
	secrets.Add("SERVER", server.URL)
	args["url"] = "${SERVER}" + path
	call, err := action.New(action.HTTP, args)
	require.NoError(t, err)
	return Send(t.Context(), call, secrets)
}

func TestSecretsArriveWhole(t *testing.T) {
	var got []string
	response, err := send(t, func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Key []string }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		got = []string{r.Method, r.Header.Get("Content-Type"), r.URL.Path, r.URL.Query().Get("t"), r.URL.Query().Get("q"), r.Header.Get("X-Key"), body.Key[0]}
		w.Header().Set("X-Id", "7")
		_, _ = io.WriteString(w, "\ufeff"+`{"id": 12345678901234567890}`)
	}, "/u/${TOKEN}?t=${TOKEN}&q=a é", action.Args{"headers": action.Args{"X-Key": "${TOKEN}"}, "json": action.Args{"key": []any{"${TOKEN}"}}})
	require.NoError(t, err)
	assert.Equal(t, []string{"POST", "application/json", "/u/" + token, token, "a é", token, token}, got)
	assert.Equal(t, []any{200, "7", map[string]any{"id": json.Number("12345678901234567890")}}, []any{response.Status, response.Headers["x-id"], response.Body})
}

func TestStatusesAndBodies(t *testing.T) {
	gone := func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "012345", http.StatusNotFound) }
	response, err := send(t, gone, "/", action.Args{})
	assert.EqualError(t, err, "the server answered 404 Not Found, not 2xx")
	assert.Equal(t, "012345\n", response.Body)
	for _, status := range []any{404, "4XX", "any", []any{200, 404}} {
		_, err := send(t, gone, "/", action.Args{"status": status})
		assert.NoError(t, err, status)
	}
	_, err = send(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, largestBody+1)) }, "/", action.Args{})
	assert.ErrorContains(t, err, "larger than 8 MiB")
	_, err = send(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "/", action.Args{"timeout": 20})
	assert.ErrorContains(t, err, "did not answer within 20ms")
	_, err = send(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "/?t=${TOKEN}", action.Args{})
	assert.EqualError(t, err, "the request failed: EOF")
}

func TestHeadersDoNotFollowARedirectToAnotherServer(t *testing.T) {
	seen := make(chan string, 10)
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header.Get("X-Key") + r.Referer() }))
	defer other.Close()
	away := http.RedirectHandler(other.URL, http.StatusTemporaryRedirect).ServeHTTP
	for _, args := range []action.Args{{"headers": action.Args{"X-Key": "${TOKEN}"}}, {"body": "${TOKEN}"}} {
		_, err := send(t, away, "/", args)
		assert.ErrorContains(t, err, "would get its headers and body")
	}
	response, err := send(t, away, "/", action.Args{"status": 307})
	require.NoError(t, err)
	assert.Equal(t, other.URL, response.Headers["location"])
	assert.Empty(t, seen)

	_, err = send(t, away, "/?t=${TOKEN}", action.Args{})
	require.NoError(t, err)
	assert.Empty(t, <-seen)
}

func TestAnEscapedValueStaysOneValue(t *testing.T) {
	random, bits := rand.New(rand.NewPCG(1, 2)), strings.Split(`/,?,#,&,=,+,%,%41, ,.,é,a,;,\,@,:`, ",")
	for range 1000 {
		value := ""
		for range random.IntN(6) {
			value += bits[random.IntN(len(bits))]
		}
		u, err := ParseURL("http://host/a/" + Escape("http://host/a/", value) + "?v=" + Escape("http://host/a/x?v=", value))
		require.NoError(t, err, value)
		require.Equal(t, []any{"/a/" + value, 2, url.Values{"v": {value}}}, []any{u.Path, strings.Count(u.EscapedPath(), "/"), u.Query()})
	}
}
