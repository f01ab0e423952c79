package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"droidscene/adapters/chat"
	"droidscene/adapters/reply"
	"droidscene/event"
)

const (
	usualMaxTokens = 4096
	maxCorrections = 2
	// A correction repeats only this much of a bad reply, which may be one phrase over and over.
	maxRepeated = 2000
)

// A question is one thing to ask, however many requests it takes.
type question struct {
	kind        string // as in event.Exchange
	messages    []chat.Message
	coordinates bool // the reply has some
	format      any  // the response_format to ask for, if any
	noDetail    bool
	// read takes the answer out of a reply's text. Its error is sent to the model, which tries again.
	read func(text string) error
}

// ask returns the reply that q.read accepted.
func (m *model) ask(ctx context.Context, r Request, q question) (chat.Reply, error) {
	request := chat.Request{Messages: q.messages, Detail: m.detail(q), Unshared: r.Unshared}
	for tries := 1; ; tries++ {
		request.Fields, request.Optional = m.fields(q, tries > 1)
		var answered chat.Attempt
		answer, err := m.client.Ask(ctx, request, chat.Observer{Notice: func(text string) { r.warn("%s", text) }, Attempt: func(a chat.Attempt) {
			if answered = a; a.Err != nil {
				m.report(r, q, a)
			}
		}})
		if err != nil {
			return chat.Reply{}, err
		}
		if strings.TrimSpace(answer.Text) == "" && m.family.AnswersInThought {
			answer.Text = answer.Reasoning
		}
		answered.Err = m.read(q, answer)
		m.report(r, q, answered)
		if answered.Err == nil {
			return answer, nil
		}
		if tries > min(maxCorrections, m.slot.Retries) {
			if answer.Cut == "length" {
				answered.Err = fmt.Errorf("%w; if it needs more room, raise %sMAX_TOKENS or the server's context size", answered.Err, m.slot.Settings)
			}
			return chat.Reply{}, &ReplyError{Model: m.slot.Model, Reply: answer.Text, Tries: tries, Err: answered.Err}
		}
		answer.Text = cmp.Or(strings.TrimSpace(fmt.Sprintf("%.*s", maxRepeated, answer.Text)), "(nothing)")
		request.Messages = append(slices.Clip(q.messages), m.recall(answer),
			chat.User(chat.Text(fmt.Sprintf("That reply cannot be used: %v. Answer again, briefly, in exactly the format that was asked for.", answered.Err))))
	}
}

func (m *model) read(q question, answer chat.Reply) error {
	switch {
	case answer.Cut != "" && (answer.Cut != "length" || !reply.EndsInAnchors(answer.Text)):
		return fmt.Errorf("the server cut the reply off (%s)", answer.Cut)
	case strings.TrimSpace(answer.Text) == "":
		return errors.New("the reply is empty")
	}
	return q.read(answer.Text)
}

// recall is a reply as the model is shown it later.
func (m *model) recall(answer chat.Reply) chat.Message {
	message := chat.Assistant(answer.Text)
	if m.family.ReplaysReasoning {
		message.Reasoning = answer.Reasoning
	}
	return message
}

func (m *model) report(r Request, q question, a chat.Attempt) {
	if r.OnCall == nil {
		return
	}
	x := event.Exchange{Kind: q.kind, Model: m.slot.Model, Reply: a.Reply.Text, Reasoning: a.Reply.Reasoning,
		InputTokens: a.Reply.InputTokens, CachedTokens: a.Reply.CachedTokens, OutputTokens: a.Reply.OutputTokens, Took: event.Millis(a.Took), Shared: a.Shared}
	if a.Err != nil {
		x.Error = a.Err.Error()
	}
	r.OnCall(x)
}

func (m *model) detail(q question) string {
	switch {
	case q.noDetail:
		return ""
	case q.coordinates && m.family.OriginalDetail:
		return "original"
	}
	return "high"
}

// fields returns those that the user asked for, and those that are ours and may be left out.
func (m *model) fields(q question, again bool) (required, optional map[string]any) {
	s, f := m.slot, m.family
	required, optional = map[string]any{}, map[string]any{}
	set := func(name string, value any, users bool) {
		if _, ours := value.(chat.Fallbacks); value == nil || users && !ours {
			required[name] = value
		} else {
			optional[name] = value
		}
	}
	switch {
	case s.Temperature != nil:
		set("temperature", *s.Temperature, true)
	case f.OwnTemperature:
	case again:
		set("temperature", max(f.Temperature, 0.2), false) // at 0 it would tend to repeat its mistake
	default:
		set("temperature", f.Temperature, false)
	}
	if tokens := m.maxTokens(); tokens > 0 {
		set(cmp.Or(f.TokenField, "max_tokens"), tokens, s.MaxTokens != nil)
	}
	if q.format != nil && !s.NoJSONMode {
		set("response_format", q.format, false)
	}
	if f.Fields != nil {
		usual := f.Fields(Reasoning{})
		for name, value := range f.Fields(s.Reasoning) {
			set(name, value, !reflect.DeepEqual(value, usual[name]))
		}
	}
	maps.Copy(required, s.ExtraBody)
	return required, optional
}

// maxTokens stops a model that repeats itself. Thinking counts against the cap,
// so a model that may think gets none; nor does one with no family, whose field for it is unknown.
func (m *model) maxTokens() int {
	switch s := m.slot; {
	case s.ExtraBody["max_completion_tokens"] != nil || s.ExtraBody["max_tokens"] != nil:
		return 0
	case s.MaxTokens != nil:
		return *s.MaxTokens
	case s.Reasoning.Mode != ReasoningOff || s.Reasoning.Effort != "" || m.family.AlwaysReasons || s.Family == "":
		return 0
	}
	return cmp.Or(m.family.MaxTokens, usualMaxTokens)
}
