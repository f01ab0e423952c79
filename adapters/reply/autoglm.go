package reply

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var (
	glmStart    = regexp.MustCompile(`do\(\s*action\s*=|finish\(\s*message\s*=`)
	glmFinish   = regexp.MustCompile(`(?s)^finish\(\s*message\s*=\s*["'](.*)["']\s*\)`)
	glmType     = regexp.MustCompile(`(?s)^do\(\s*action\s*=\s*["']Type(?:_Name)?["']\s*,\s*text\s*=\s*["'](.*)["']\s*\)`)
	glmArgument = regexp.MustCompile(`(?s)^\s*(\w+)\s*=\s*(?:"(.*?)"|'(.*?)'|(\[[^\]]*\]))\s*([,)])`)
	glmThinking = regexp.MustCompile(`(?i)</?think>|<answer>`)
)

// ParseAutoGLM reads AutoGLM's do(…) or finish(…). The call's Name is the
// action's, or "finish"; source is the call as it was written.
func ParseAutoGLM(text string) (thought string, call Call, source string, err error) {
	from := len(text) - len(afterReasoning(text))
	if answer, _ := find(text[from:], "answer"); answer.closed {
		text, from = text[:from+answer.end-len("</answer>")], from+answer.start
	}
	at := glmStart.FindStringIndex(text[from:])
	if at == nil {
		return "", Call{}, "", errors.New("the reply has no do(…) or finish(…) call")
	}
	thought, source = strings.TrimSpace(glmThinking.ReplaceAllString(text[:from+at[0]], "")), text[from+at[0]:]
	// Free text runs to the last quote, whatever is in it.
	if m := glmFinish.FindStringSubmatch(source); m != nil {
		return thought, Call{"finish", map[string]string{"message": m[1]}}, m[0], nil
	}
	if m := glmType.FindStringSubmatch(source); m != nil {
		return thought, Call{"Type", map[string]string{"text": m[1]}}, m[0], nil
	}
	args, rest := map[string]string{}, strings.TrimPrefix(source, "do(")
	for closed := false; !closed; {
		m := glmArgument.FindStringSubmatch(rest)
		if m == nil {
			return "", Call{}, "", fmt.Errorf(`want name="text" or name=[x,y] and a closing bracket, not %.60q`, rest)
		}
		args[m[1]], rest, closed = m[2]+m[3]+m[4], rest[len(m[0]):], m[5] == ")"
	}
	call = Call{args["action"], args}
	delete(args, "action")
	return thought, call, strings.TrimSuffix(source, rest), nil
}
