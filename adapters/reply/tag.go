// Package reply reads what models write. It knows grammars only: nothing of
// pictures, devices or HTTP. It repairs what has one reading and rejects the rest,
// in words that can be sent back to the model.
package reply

import (
	"regexp"
	"strings"
)

// A span is one element of a reply. These are not real XML: there are no
// entities, names ignore ASCII case, and any text may stand around them.
type span struct {
	start, end int // of the whole element
	text       string
	closed     bool
}

// find takes the last closing tag and the nearest opening tag before it. With no
// closing tag, it reads from the last opening tag to the next "<".
func find(text, name string) (s span, ok bool) {
	folded, opener, closer := lowerASCII(text), "<"+name+">", "</"+name+">"
	if end := strings.LastIndex(folded, closer); end >= 0 {
		if start := strings.LastIndex(folded[:end], opener); start >= 0 {
			return span{start, end + len(closer), strings.TrimSpace(text[start+len(opener) : end]), true}, true
		}
	}
	start := strings.LastIndex(folded, opener)
	if start < 0 {
		return span{}, false
	}
	inner, _, _ := strings.Cut(text[start+len(opener):], "<")
	return span{start, start + len(opener) + len(inner), strings.TrimSpace(inner), false}, true
}

func (s span) removeFrom(text string) string { return text[:s.start] + text[s.end:] }

// Tag returns the trimmed text of the first of the named elements that has any. Names are in lower case.
func Tag(text string, names ...string) string {
	for _, name := range names {
		if s, _ := find(text, name); s.text != "" {
			return s.text
		}
	}
	return ""
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

var leadingReasoning = regexp.MustCompile(`(?is)\A\s*(?:<think>.*?(?:</think>|\z)|<thinking>.*?</thinking>|<grounding_think>.*?</grounding_think>|<thought>.*?</thought>|<planning>.*?</planning>|<observation>.*?</observation>)`)

// boxMarkers are what GLM puts around whichever part of its reply it holds to be the answer.
var boxMarkers = strings.NewReplacer("<|begin_of_box|>", "", "<|end_of_box|>", "")

func answerOf(text string) string { return boxMarkers.Replace(afterReasoning(text)) }

// afterReasoning drops the reasoning that opens a reply, so that a draft or a
// quotation in it is never taken for the answer.
func afterReasoning(text string) string {
	// Some chat templates write the opening tag themselves.
	if before, after, found := strings.Cut(text, "</think>\n"); found && !strings.Contains(before, "<think>") {
		text = after
	}
	for {
		end := len(leadingReasoning.FindString(text))
		if end == 0 {
			return text
		}
		text = text[end:]
	}
}

func thoughtOf(text string) string { return Tag(text, "thought", "planning", "observation") }
