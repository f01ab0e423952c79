package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"droidscene/sim/internal/scene"
)

// ModelOptions describe a stand-in model.
type ModelOptions struct {
	// Family is the dialect that it answers in, whatever the client expects; default qwen3-vl.
	// A request for the model "sim/FAMILY" is answered in that family's instead.
	Family     string
	Think      time.Duration // how long each answer takes
	APIKey     string        // any other key is rejected with 401; default "sim-key-0123456789"
	NoEvidence bool          // it never says what an answer rests on: no evidence, and no anchors
	ShortSide  int           // like some providers, it shrinks pictures to this short side and answers in those pixels
}

// A Kind is what a request asks for.
type Kind string

// The kinds of request, told apart by the reply format that the prompt asks for.
const (
	Locate  Kind = "locate"
	Extract Kind = "extract"
	Plan    Kind = "plan"
)

// A Request is one call to the model.
type Request struct {
	N       int // counts from 1
	Kind    Kind
	Model   string
	Header  http.Header
	Body    []byte      // as sent
	Text    string      // the text of all messages
	Words   string      // the text of the user messages before the first reply: the target, question or goal
	Picture image.Image // the screenshot, if any
	Screen  Screen      // what the picture shows; empty if it was not recognised
	Answer  string      // what the stand-in says unless a Reply replaces it
}

// A Reply replaces or spoils the model's answer. The zero value changes nothing.
type Reply struct {
	Content string        // the assistant's message
	Status  int           // an HTTP status; an error status comes with an error body
	Body    string        // the whole HTTP body
	Header  http.Header   // such as Retry-After
	Delay   time.Duration // added to the thinking time
	Hang    bool          // never answer
	Drop    bool          // break the connection
}

const (
	keptRequests = 512
	largestBody  = 64 << 20
)

// A Model is a stand-in for a vision model behind an OpenAI-compatible API.
type Model struct {
	options    ModelOptions
	url        string
	http       *http.Server
	recogniser scene.Recogniser

	mu       sync.Mutex
	calls    int
	active   int
	peak     int
	requests []Request
	unknown  []string
	script   []Reply
	hook     func(Request) Reply
}

// NewModel starts a model on a free loopback port.
func NewModel(o ModelOptions) (*Model, error) {
	o.Family, o.APIKey = cmp.Or(o.Family, "qwen3-vl"), cmp.Or(o.APIKey, "sim-key-0123456789")
	if _, known := dialects[o.Family]; !known {
		return nil, fmt.Errorf("the stand-in model knows no family %q; it knows %s", o.Family, strings.Join(Families(), ", "))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the stand-in model: %w", err)
	}
	m := &Model{options: o, url: "http://" + listener.Addr().String() + "/v1", recogniser: scene.Recogniser{Library: sampleLibrary}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", m.complete)
	m.http = &http.Server{Handler: mux}
	go func() { _ = m.http.Serve(listener) }()
	return m, nil
}

// Families lists the dialects that the stand-in speaks.
func Families() []string { return slices.Sorted(maps.Keys(dialects)) }

// URL is the API's base URL.
func (m *Model) URL() string { return m.url }

// Env returns the MIDSCENE_MODEL_ variables that lead a client to the model.
func (m *Model) Env() map[string]string {
	return map[string]string{"MIDSCENE_MODEL_BASE_URL": m.url, "MIDSCENE_MODEL_NAME": "sim",
		"MIDSCENE_MODEL_FAMILY": m.options.Family, "MIDSCENE_MODEL_API_KEY": m.options.APIKey}
}

// Close stops the model and breaks off its calls.
func (m *Model) Close() error { return m.http.Close() }

// Script queues replies, one for each of the next requests.
func (m *Model) Script(replies ...Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, replies...)
}

// Intercept has hook decide the reply to each request that no script covers.
// It runs while the model "thinks", so it may block or change a phone. Nil removes it.
func (m *Model) Intercept(hook func(Request) Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hook = hook
}

// Calls counts the requests received.
func (m *Model) Calls() int { return locked(&m.mu, func() int { return m.calls }) }

// Peak is the greatest number of requests that were open at once.
func (m *Model) Peak() int { return locked(&m.mu, func() int { return m.peak }) }

// Requests returns the latest 512 requests, oldest first.
func (m *Model) Requests() []Request {
	return locked(&m.mu, func() []Request { return slices.Clone(m.requests) })
}

// Unknown lists the statements, questions and goals that the model did not
// understand, and the pictures that it did not recognise.
func (m *Model) Unknown() []string {
	return locked(&m.mu, func() []string { return slices.Clone(m.unknown) })
}

// Reset forgets the requests so far, and any script.
func (m *Model) Reset() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls, m.peak, m.requests, m.unknown, m.script = 0, m.active, nil, nil, nil
}

func locked[T any](mu *sync.Mutex, read func() T) T {
	mu.Lock()
	defer mu.Unlock()
	return read()
}

func (m *Model) complete(w http.ResponseWriter, r *http.Request) {
	arrived := time.Now()
	m.mu.Lock()
	m.active++
	m.peak = max(m.peak, m.active)
	m.mu.Unlock()
	// A call stops counting before its answer leaves, or a client's next call could seem to overlap it.
	finished := sync.OnceFunc(func() { locked(&m.mu, func() int { m.active--; return 0 }) })
	defer finished()

	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestBody))
	if err != nil {
		writeError(w, http.StatusBadRequest, err.Error())
		return
	}
	c, err := readChat(body)
	if err != nil {
		writeError(w, http.StatusBadRequest, err.Error())
		return
	}
	request := m.answer(c)
	request.Header, request.Body = r.Header, body
	reply := m.record(request, c.unknown)
	if r.Header.Get("Authorization") != "Bearer "+m.options.APIKey {
		writeError(w, http.StatusUnauthorized, "Incorrect API key provided.")
		return
	}
	if c.hasTemperature && c.dialect.noTemperature {
		writeError(w, http.StatusBadRequest, "`temperature` is deprecated for this model.")
		return
	}
	if reply.Hang {
		<-r.Context().Done()
	}
	if pause(r.Context(), m.options.Think+reply.Delay-time.Since(arrived)) != nil || reply.Drop {
		panic(http.ErrAbortHandler)
	}
	finished()
	maps.Copy(w.Header(), reply.Header)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case reply.Body != "":
		w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
		_, _ = io.WriteString(w, reply.Body)
	case reply.Status >= http.StatusBadRequest:
		writeError(w, reply.Status, http.StatusText(reply.Status))
	default:
		writeCompletion(w, request, cmp.Or(reply.Content, request.Answer))
	}
}

// record notes a request, and returns the reply that a script or the hook has for it.
func (m *Model) record(request Request, unknown []string) Reply {
	m.mu.Lock()
	m.calls++
	request.N = m.calls
	m.unknown = append(m.unknown, unknown...)
	if len(m.requests) == keptRequests {
		m.requests = slices.Delete(m.requests, 0, 1)
	}
	m.requests = append(m.requests, request)
	hook := m.hook
	if len(m.script) > 0 {
		scripted := m.script[0]
		m.script, hook = m.script[1:], func(Request) Reply { return scripted }
	}
	m.mu.Unlock()
	if hook == nil {
		return Reply{}
	}
	return hook(request)
}

type object = map[string]any

func writeError(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"error": object{"message": message, "type": "sim_error"}})
}

// writeCompletion counts a token for four bytes of text or 28x28 pixels.
func writeCompletion(w io.Writer, request Request, content string) {
	in, out := len(request.Text)/4, len(content)/4+1
	if request.Picture != nil {
		in += request.Picture.Bounds().Dx() * request.Picture.Bounds().Dy() / (28 * 28)
	}
	_ = json.NewEncoder(w).Encode(object{
		"id": "chatcmpl-sim", "object": "chat.completion", "model": request.Model,
		"choices": []object{{"index": 0, "finish_reason": "stop", "message": object{"role": "assistant", "content": content}}},
		"usage":   object{"prompt_tokens": in, "completion_tokens": out, "total_tokens": in + out},
	})
}
