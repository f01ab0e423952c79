package chat

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"

	openai "github.com/sashabaranov/go-openai"
)

// A Message is one turn of a conversation.
type Message struct {
	Role      string
	Parts     []Part
	Reasoning string // an assistant's, for the models that want it back
}

// A Part is text or a picture. An empty one is left out.
type Part struct {
	Text     string
	ImageURL string
}

// Text makes a part of text.
func Text(text string) Part { return Part{Text: text} }

// Picture makes a part of an encoded picture.
func Picture(mediaType string, data []byte) Part {
	return Part{ImageURL: "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)}
}

// System makes a system message.
func System(text string) Message {
	return Message{Role: openai.ChatMessageRoleSystem, Parts: []Part{Text(text)}}
}

// User makes a user's message.
func User(parts ...Part) Message { return Message{Role: openai.ChatMessageRoleUser, Parts: parts} }

// Assistant makes a model's message.
func Assistant(text string) Message {
	return Message{Role: openai.ChatMessageRoleAssistant, Parts: []Part{Text(text)}}
}

// A Request is one question.
type Request struct {
	Messages []Message
	Unshared bool           // it gets an answer of its own, even if another client is asking the same
	Detail   string         // the pictures' detail; empty sends none
	Fields   map[string]any // set in the body's top level; nil removes an optional field
	// Optional fields, and Detail, are left out or lowered to their next Fallbacks if the server refuses them.
	Optional map[string]any
}

// A Reply is a model's answer.
type Reply struct {
	Text, Reasoning           string
	Cut                       string // why the server stopped it early, if it did
	InputTokens, OutputTokens int
	CachedTokens              int // those of InputTokens that came from the provider's cache
}

func (r Request) wireMessages() []openai.ChatCompletionMessage {
	var messages []openai.ChatCompletionMessage
	for _, m := range r.Messages {
		wire := openai.ChatCompletionMessage{Role: m.Role, ReasoningContent: m.Reasoning}
		parts := slices.DeleteFunc(slices.Clone(m.Parts), func(p Part) bool { return p == Part{} })
		switch {
		case len(parts) == 0:
			continue
		case len(parts) == 1 && parts[0].ImageURL == "":
			wire.Content = parts[0].Text
		default:
			for _, p := range parts {
				wire.MultiContent = append(wire.MultiContent, p.wire(r.Detail))
			}
		}
		messages = append(messages, wire)
	}
	return messages
}

func (p Part) wire(detail string) openai.ChatMessagePart {
	if p.ImageURL == "" {
		return openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: p.Text}
	}
	return openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL,
		ImageURL: &openai.ChatMessageImageURL{URL: p.ImageURL, Detail: openai.ImageURLDetail(detail)}}
}

type digest [sha256.Size]byte

func digestOf(e Endpoint, r Request) (digest, error) {
	h := sha256.New()
	err := json.NewEncoder(h).Encode([]any{e, r})
	return digest(h.Sum(nil)), err
}
