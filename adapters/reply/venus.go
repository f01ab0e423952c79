package reply

import (
	"errors"
	"fmt"
	"regexp"
)

var (
	venusCall     = regexp.MustCompile(`(?s)\A(\w+)\((.*)\)\z`)
	venusText     = regexp.MustCompile(`(?s)\A\s*(content|app)\s*=\s*(?:'(.*)'|"(.*)")\s*\z`)
	venusArgument = regexp.MustCompile(`\A\s*(\w+)\s*=\s*['"]?([(\[][^)\]]*[)\]]|\w*)['"]?\s*(?:,|\z)`)
	venusNextCall = regexp.MustCompile(`['"]\)\s*\n\s*\w+\(`)
)

// ParseVenus reads UI-Venus's <think>, <action> and <conclusion>.
func ParseVenus(text string) (thought, conclusion string, call Call, err error) {
	answer := afterReasoning(text)
	element, _ := find(answer, "action")
	rest := element.removeFrom(answer)
	if _, another := find(rest, "action"); another || venusNextCall.MatchString(element.text) {
		return "", "", Call{}, errSeveralActions
	}
	m := venusCall.FindStringSubmatch(element.text)
	if m == nil || !element.closed {
		return "", "", Call{}, errors.New("the reply has no <action> element with one call in it")
	}
	call = Call{m[1], map[string]string{}}
	arguments := m[2]
	// Free text runs to the last quote, whatever is in it.
	if free := venusText.FindStringSubmatch(arguments); free != nil {
		call.Args[free[1]], arguments = tarsEscapes.Replace(free[2]+free[3]), ""
	}
	for arguments != "" {
		argument := venusArgument.FindStringSubmatch(arguments)
		if argument == nil {
			return "", "", Call{}, fmt.Errorf("in %s, want name=(x,y) or name='text', not %.60q", call.Name, arguments)
		}
		call.Args[argument[1]], arguments = argument[2], arguments[len(argument[0]):]
	}
	return Tag(text, "think"), Tag(rest, "conclusion"), call, nil
}
