package reply

import (
	"errors"
	"regexp"
	"strings"
)

var gelabField = regexp.MustCompile(`(?:\A|[\t\n]) *(explain|action|value|point[12]?|return|summary)[:：]`)

// ParseGELab reads GELab's <THINK> and the key:value fields after it, which are parted by tabs. The call's Name is its action.
func ParseGELab(text string) (thought string, call Call, err error) {
	fields := afterReasoning(text)
	keys := gelabField.FindAllStringSubmatchIndex(fields, -1)
	call.Args = map[string]string{}
	for i, key := range keys {
		name, end := fields[key[2]:key[3]], len(fields)
		if i+1 < len(keys) {
			end = keys[i+1][0]
		}
		if _, twice := call.Args[name]; twice {
			return "", Call{}, errSeveralActions
		}
		call.Args[name] = strings.TrimSpace(fields[key[1]:end])
	}
	if call.Name = call.Args["action"]; call.Name == "" {
		return "", Call{}, errors.New(`the reply has no "action:" field; part the fields with tabs`)
	}
	return Tag(text, "think"), call, nil
}
