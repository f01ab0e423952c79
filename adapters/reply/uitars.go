package reply

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A Call is one action in a vendor's own grammar, with its arguments as text.
type Call struct {
	Name string
	Args map[string]string
}

// More calls than this in one reply are a model repeating itself, blind.
const maxCalls = 4

var (
	tarsAction  = regexp.MustCompile(`Action[:：]\s*(?:` + "```" + `\w*\s*)?\w+\(`)
	tarsThought = regexp.MustCompile(`(?s)^.*Action_Summary[:：]|^.*?Thought[:：]`)
	tarsName    = regexp.MustCompile(`^(\w+)\(\s*`)
	tarsKey     = regexp.MustCompile(`^(\w+)\s*=\s*(['"])`)
	tarsNext    = regexp.MustCompile(`^\s*(?:,\s*\w+\s*=\s*['"]|,?\s*\)[ \t\r]*(?:\n\s*\w+\(|\s*$)|$)`)
	tarsWrapper = regexp.MustCompile("^(?:\\s|```\\w*)+|(?:\\s|```|\\[EOS\\]|</answer>|<\\|end_of_box\\|>)+$")

	tarsEscapes  = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n")
	tarsSynonyms = map[string]string{"point": "start", "start_point": "start", "start_box": "start", "end_point": "end", "end_box": "end"}
)

// ParseUITARS reads UI-TARS's "Thought: … Action: …". Positions, under any of
// their names, come back as the arguments "start" and "end". Empty arguments are left out.
func ParseUITARS(text string) (thought string, calls []Call, err error) {
	text = tarsWrapper.ReplaceAllString(text, "")
	at := lastAction(text)
	if at < 0 {
		return "", nil, errors.New(`the reply has no "Action:" followed by a call`)
	}
	thought = strings.TrimSpace(tarsThought.ReplaceAllString(text[:at], ""))
	rest := tarsWrapper.ReplaceAllString(strings.TrimLeft(text[at+len("Action"):], ":："), "")
	for rest != "" {
		if len(calls) == maxCalls {
			return "", nil, fmt.Errorf("the reply has more than %d actions; want one", maxCalls)
		}
		var call Call
		if call, rest, err = tarsCall(rest); err != nil {
			return "", nil, err
		}
		calls = append(calls, call)
	}
	return thought, calls, nil
}

// lastAction prefers a label that begins a line, since typed text may hold one too.
func lastAction(text string) int {
	last, lastOnOwnLine := -1, -1
	for _, m := range tarsAction.FindAllStringIndex(text, -1) {
		if last = m[0]; last == 0 || text[last-1] == '\n' {
			lastOnOwnLine = last
		}
	}
	if lastOnOwnLine >= 0 {
		return lastOnOwnLine
	}
	return last
}

func tarsCall(text string) (call Call, rest string, err error) {
	m := tarsName.FindStringSubmatch(text)
	if m == nil {
		return Call{}, "", fmt.Errorf("%.60q is not a call", text)
	}
	call, rest = Call{Name: m[1], Args: map[string]string{}}, text[len(m[0]):]
	for rest != "" && rest[0] != ')' {
		key := tarsKey.FindStringSubmatch(rest)
		if key == nil {
			return Call{}, "", fmt.Errorf("in %s, want name='value', not %.60q", call.Name, rest)
		}
		rest = rest[len(key[0]):]
		end := closingQuote(rest, key[2][0])
		if end < 0 {
			return Call{}, "", fmt.Errorf("in %s, the text of %s does not end", call.Name, key[1])
		}
		name := key[1]
		if synonym, ok := tarsSynonyms[name]; ok {
			name = synonym
		}
		if end > 0 {
			call.Args[name] = tarsEscapes.Replace(rest[:end])
		}
		rest = strings.TrimLeft(rest[end+1:], ", \t\r\n")
	}
	// The last bracket may be missing, but only where no argument can be missing with it.
	if rest == "" && (len(call.Args) == 0 || call.Name == "scroll" && len(call.Args) < 2) {
		return Call{}, "", errCutOff
	}
	return call, strings.TrimSpace(strings.TrimPrefix(rest, ")")), nil
}

// closingQuote tells a string's end from a bare apostrophe by what follows it.
func closingQuote(text string, quote byte) int {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == quote && tarsNext.MatchString(text[i+1:]):
			return i
		}
	}
	return -1
}
