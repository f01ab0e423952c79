package sim

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"regexp"
	"slices"
	"strings"

	"droidscene/sim/internal/scene"
)

// A chat is a request as the stand-in reads it, and what it has seen in it.
type chat struct {
	model          string
	hasTemperature bool
	text           string   // of all messages
	prompt         string   // of those before the first reply
	words          string   // of the user's among these
	replies        []string // the assistant's so far
	pictures       []string // URLs, the newest message's first

	dialect  dialect
	sight    *scene.Match // nil if no picture was recognised
	size     image.Point  // of the picture
	evidence bool         // it was asked for, and is given
	anchors  bool         // likewise
	unknown  []string
}

// content is a message's text, or its list of parts.
type content []struct {
	Text     string
	ImageURL struct{ URL string } `json:"image_url"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	type parts content
	if bytes.HasPrefix(data, []byte(`"`)) {
		data = slices.Concat([]byte(`[{"text":`), data, []byte(`}]`))
	}
	return json.Unmarshal(data, (*parts)(c))
}

// background is what a client tells the model besides the user's words.
var background = regexp.MustCompile(`(?is)<(high_priority_knowledge|context|background|PageDescription)>.*?</\w+>`)

func readChat(body []byte) (*chat, error) {
	var request struct {
		Model       string
		Temperature *float64
		Messages    []struct {
			Role    string
			Content content
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, fmt.Errorf("the body is not a chat request: %w", err)
	}
	if len(request.Messages) == 0 {
		return nil, errors.New("the request has no messages")
	}
	c := &chat{model: request.Model, hasTemperature: request.Temperature != nil}
	for _, message := range request.Messages {
		var text string
		var pictures []string
		for _, part := range message.Content {
			if part.ImageURL.URL != "" {
				pictures = append(pictures, part.ImageURL.URL)
			} else {
				text += part.Text + "\n"
			}
		}
		c.text, c.pictures = c.text+text, append(pictures, c.pictures...)
		if message.Role == "assistant" {
			c.replies = append(c.replies, text)
		} else if c.replies == nil {
			if c.prompt += text; message.Role == "user" {
				c.words += text
			}
		}
	}
	return c, nil
}

func decodePicture(url string) (image.Image, error) {
	kind, encoded, _ := strings.Cut(url, ";base64,")
	data := base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded))
	if kind == "data:image/png" {
		return png.Decode(data)
	}
	return jpeg.Decode(data)
}

// between returns the text within the last pair of tags, or else all of it.
func between(text, tag string) string {
	if at := strings.LastIndex(text, "<"+tag+">"); at >= 0 {
		text, _, _ = strings.Cut(text[at+len(tag)+2:], "</"+tag+">")
	}
	return strings.TrimSpace(text)
}

// answer works out what the stand-in says to a chat.
func (m *Model) answer(c *chat) Request {
	r := Request{Model: c.model, Text: c.text, Words: c.words}
	var named bool
	if c.dialect, named = dialects[strings.TrimPrefix(c.model, "sim/")]; !named || !strings.HasPrefix(c.model, "sim/") {
		c.dialect = dialects[m.options.Family]
	}
	c.dialect.shortSide = m.options.ShortSide
	// Besides the screenshot there may be older ones, and reference pictures.
	for _, url := range c.pictures {
		picture, err := decodePicture(url)
		if err != nil {
			continue
		}
		if c.sight = m.recogniser.Recognise(picture); c.sight != nil {
			r.Picture, r.Screen, c.size = picture, Screen(c.sight.Screen), picture.Bounds().Size()
			break
		} else if r.Picture == nil {
			r.Picture = picture
		}
	}
	if c.sight == nil && r.Picture != nil {
		c.unknown = append(c.unknown, fmt.Sprintf("a picture of %v", r.Picture.Bounds().Size()))
	}
	c.words = background.ReplaceAllString(c.words, "")

	asks := func(format string) bool { return strings.Contains(c.prompt, format) }
	c.evidence = !m.options.NoEvidence && (asks("<evidence>") || asks(`"evidence"`))
	c.anchors = !m.options.NoEvidence && c.dialect.grammar == nil && (asks("<anchors>") || asks(`"anchors"`))
	switch {
	case asks("<data-json>") && !asks("<action-type>"):
		r.Kind, r.Answer = Extract, c.extract(between(c.words, "DATA_DEMAND"))
	case c.dialect.grammar != nil:
		r.Kind, r.Answer = c.answerIn(c.dialect.grammar)
	case asks("<action-type>"):
		r.Kind, r.Answer = Plan, c.standardMove(c.plan(between(c.words, "user_instruction")))
	case asks("Thought:") && asks("Action:"):
		r.Kind, r.Answer = c.answerIn(uiTARSGrammar)
	default:
		r.Kind, r.Answer = Locate, c.locate()
	}
	return r
}
