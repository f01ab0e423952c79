package verdict

import (
	"regexp"

	"droidscene/action"
)

// A statement's words can only make a verdict more careful than the model's anchors ask for.
var (
	quoted   = regexp.MustCompile(`"[^"]*"|“[^”]*”|\[[^\]]*\]`)
	negation = regexp.MustCompile(`(?i)\b(no|not|none|nothing|never|without|neither|lacks?|gone|absent|hidden|disappear\w*)\b|n['’]t\b|没有|不|无|未`)
	trouble  = regexp.MustCompile(`(?i)\b(error|fail|warning|exception|crash|invalid|wrong)|错误|失败|异常`)
)

// isAbsence reports whether a statement says that something is not there. A small model may give anchors for one.
func isAbsence(call action.Call) bool {
	return negation.MatchString(quoted.ReplaceAllString(call.Prompt("prompt").Text, ""))
}

// DeniesError reports whether a statement says that no error is shown.
func DeniesError(call action.Call) bool {
	return isAbsence(call) && trouble.MatchString(call.Prompt("prompt").Text)
}
