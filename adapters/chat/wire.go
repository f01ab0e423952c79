package chat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

const maxReplyBytes = 2 << 20

type proxyKey struct{}

// web is one pool of connections for every client, so that a long suite does not gather sockets.
var web = &http.Client{
	// A redirect would turn the POST into a GET, and take the user's headers to another host.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: func() *http.Transport {
		t := http.DefaultTransport.(*http.Transport).Clone()
		t.MaxIdleConnsPerHost = 16
		t.Proxy = func(r *http.Request) (*url.URL, error) {
			if proxy, _ := r.Context().Value(proxyKey{}).(*url.URL); proxy != nil {
				return proxy, nil
			}
			return http.ProxyFromEnvironment(r)
		}
		return t
	}(),
}

// An exchange is the HTTP client that go-openai sees for one attempt. The
// library has no place for a vendor's fields, and drops parts of replies.
type exchange struct {
	*Client
	fields map[string]any
	status int
	header http.Header
	body   []byte // nil until all of it has come
}

var errTooLong = fmt.Errorf("the reply is longer than %d MiB", maxReplyBytes>>20)

func (x *exchange) Do(r *http.Request) (*http.Response, error) {
	body, err := withFields(r.Body, x.fields)
	if err != nil {
		return nil, err
	}
	link := *r.URL
	link.RawQuery = x.base.RawQuery
	out, err := http.NewRequestWithContext(context.WithValue(r.Context(), proxyKey{}, x.proxy), r.Method, link.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	out.Header = r.Header
	for name, value := range x.endpoint.Headers {
		out.Header.Set(name, value)
	}
	response, err := x.web.Do(out)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxReplyBytes:
		return nil, errTooLong
	}
	x.status, x.header, x.body = response.StatusCode, response.Header, data
	return &http.Response{StatusCode: x.status, Header: x.header, Body: io.NopCloser(bytes.NewReader(data))}, nil
}

// withFields adds fields to the end of an encoded object, which spares decoding its pictures.
func withFields(object io.Reader, fields map[string]any) ([]byte, error) {
	body, err := io.ReadAll(object)
	if err != nil || len(fields) == 0 {
		return body, err
	}
	more, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return append(append(body[:bytes.LastIndexByte(body, '}')], ','), more[1:]...), nil
}

// send makes one attempt. Its error is a *failure.
func (c *Client) send(ctx context.Context, r Request) (Reply, error) {
	if c.endpoint.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.endpoint.Timeout)
		defer cancel()
	}
	// The library writes these fields, so they must not come twice.
	x := &exchange{Client: c, fields: maps.Clone(r.Fields)}
	model, _ := r.Fields["model"].(string)
	delete(x.fields, "model")
	delete(x.fields, "stream")
	config := openai.DefaultConfig(c.endpoint.APIKey)
	config.BaseURL, config.HTTPClient = (&url.URL{Scheme: c.base.Scheme, User: c.base.User, Host: c.base.Host, Path: c.base.Path}).String(), x
	response, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx,
		openai.ChatCompletionRequest{Model: cmp.Or(model, c.endpoint.Model), Messages: r.wireMessages()})
	switch {
	case x.body == nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Reply{}, &failure{text: fmt.Sprintf("no whole reply within %v", c.endpoint.Timeout.Round(time.Millisecond)), cure: "a slow model needs a larger $TIMEOUT"}
	case x.body == nil:
		return Reply{}, c.unreached(err)
	case err != nil || x.status != http.StatusOK || len(response.Choices) == 0:
		return Reply{}, x.refused()
	}
	reply := replyOf(response, x.body)
	switch reason := strings.ToLower(string(response.Choices[0].FinishReason)); reason {
	case "error", "abort", "network_error", "insufficient_system_resource":
		return Reply{InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens}, x.stopped(reason)
	case "length", "max_tokens", "model_context_window_exceeded":
		reply.Cut = "length"
	case "content_filter", "sensitive":
		reply.Cut = "content_filter"
	}
	return reply, nil
}

func replyOf(response openai.ChatCompletionResponse, body []byte) Reply {
	choice := response.Choices[0]
	used := response.Usage
	// Some servers count thinking only in the total.
	reply := Reply{Text: choice.Message.Content, InputTokens: max(0, used.PromptTokens), OutputTokens: max(0, used.CompletionTokens, used.TotalTokens-used.PromptTokens)}
	if used.PromptTokensDetails != nil {
		reply.CachedTokens = max(0, min(used.PromptTokensDetails.CachedTokens, reply.InputTokens))
	}
	var dropped struct {
		Choices []struct {
			Message struct {
				Reasoning string
				Content   []struct {
					Text    string
					Thought bool
				}
			}
		}
	}
	// Content that is plain text does not fit this shape; the rest is filled all the same.
	_ = json.Unmarshal(body, &dropped)
	for _, c := range dropped.Choices[:min(1, len(dropped.Choices))] {
		reply.Reasoning = cmp.Or(choice.Message.ReasoningContent, c.Message.Reasoning)
		for _, part := range c.Message.Content {
			if part.Thought {
				reply.Reasoning += part.Text
			} else {
				reply.Text += part.Text
			}
		}
	}
	// Some servers take a model's <tool_call> out of its text, unasked.
	for _, call := range choice.Message.ToolCalls {
		reply.Text += fmt.Sprintf("\n<tool_call>\n{\"name\": %q, \"arguments\": %s}\n</tool_call>", call.Function.Name, call.Function.Arguments)
	}
	reply.Text = cmp.Or(reply.Text, choice.Message.Refusal)
	return reply
}
