package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"droidscene/internal/suggest"
)

// Limits on arguments, far above real use.
const (
	maxNumber = 1e6
	maxMillis = float64(24 * time.Hour / time.Millisecond)
	maxText   = 256 << 10
)

// A ParamError says which argument of a step is wrong, so that a reader of files can point at it.
type ParamError struct {
	Step, Param string
	Err         error
}

func (e *ParamError) Error() string { return fmt.Sprintf("%s: %q %v", e.Step, e.Param, e.Err) }
func (e *ParamError) Unwrap() error { return e.Err }

// Bind finds a step by name and checks its arguments.
func (s Set) Bind(name string, args Args) (Call, error) {
	d := s.Find(name)
	if d == nil {
		return Call{}, fmt.Errorf("unknown step %q%s", name, suggest.Hint(name, s.Spellings()))
	}
	return d.Bind(args)
}

// Bind checks arguments as JSON or YAML give them. Text may stand for a number
// or a flag; nil counts as absent; an unknown name is an error.
func (d *Def) Bind(args Args) (Call, error) {
	call := Call{Def: d, Args: Args{}}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		p, known := d.Param(name)
		if !known {
			return Call{}, &ParamError{d.Key(), name, errors.New("is not one of its parameters" + suggest.Hint(name, d.ParamNames()))}
		}
		if args[name] == nil {
			continue
		}
		if call.Has(p.Name) {
			return Call{}, &ParamError{d.Key(), name, fmt.Errorf("repeats %q under another name; keep one", p.Name)}
		}
		value, err := p.Convert(args[name])
		if err != nil {
			return Call{}, &ParamError{d.Key(), name, err}
		}
		call.Args[p.Name] = value
	}
	for _, p := range d.Params {
		if p.Required && !call.Has(p.Name) {
			return Call{}, &ParamError{d.Key(), p.Name, errors.New("is missing: " + p.Help)}
		}
	}
	if _, locates := d.Param("deepLocate"); locates && call.Has("scroll") && len(call.Targets()) == 0 {
		return Call{}, &ParamError{d.Key(), "scroll", errors.New("looks for the step's target, and there is none; describe one")}
	}
	if d.Check != nil {
		if err := d.Check(call); err != nil {
			return Call{}, fmt.Errorf("%s: %w", d.Key(), err)
		}
	}
	return call, nil
}

// ParamNames lists the names of the step's parameters.
func (d *Def) ParamNames() []string {
	names := make([]string, len(d.Params))
	for i, p := range d.Params {
		names[i] = p.Name
	}
	return names
}

// Convert checks one value and returns it in the type of the parameter's Kind.
// An error reads on from the parameter's name: "must be a number".
func (p Param) Convert(value any) (any, error) {
	switch p.Kind {
	case Words, Target:
		return toPrompt(value)
	case List, FileList:
		return toList(value)
	case View:
		return toView(value)
	case Argv:
		return toArgv(value)
	case TextMap:
		return toTextMap(value)
	case Data:
		if _, err := json.Marshal(value); err != nil {
			return nil, fmt.Errorf("must be data that JSON can hold: %w", err)
		}
		return value, nil
	case Demand:
		if fields, ok := value.(map[string]any); ok && len(fields) > 0 {
			return fields, nil
		}
	}
	text, err := toText(value)
	if err != nil {
		return nil, err
	}
	if p.Kind == Text {
		return text, nil
	}
	if text = strings.TrimSpace(text); text == "" {
		return nil, errors.New("is empty")
	}
	switch p.Kind {
	case Number, Count, Millis:
		return p.toNumber(text)
	case Flag:
		return toFlag(text)
	case Choice:
		return p.toChoice(text)
	case Keys:
		_, err = ParseKeys(text)
	case Pattern:
		err = checkPattern(text)
	}
	return text, err
}

func toText(value any) (string, error) {
	switch v := value.(type) {
	case string:
		if len(v) > maxText {
			return "", fmt.Errorf("is longer than %d KiB", maxText>>10)
		}
		return v, nil
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), nil
	case json.Number, int, int64, bool, time.Duration:
		return fmt.Sprint(v), nil
	}
	return "", errors.New("must be a single value, not a list or mapping")
}

func (p Param) toNumber(text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	limit, want := float64(maxNumber), "a number"
	switch p.Kind {
	case Count:
		want = "a whole number"
	case Millis:
		limit, want = maxMillis, `milliseconds, or a time such as "2s",`
		if d, unitErr := time.ParseDuration(strings.ReplaceAll(text, " ", "")); unitErr == nil {
			n, err = float64(d)/float64(time.Millisecond), nil
		}
	}
	if p.Max > 0 {
		limit = p.Max
	}
	if inRange := n >= p.Min && n <= limit; err != nil || !inRange || p.Kind == Count && n != math.Trunc(n) {
		return 0, fmt.Errorf("must be %s from %v to %.0f, not %.40q", want, p.Min, limit, text)
	}
	return n, nil
}

func toFlag(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("must be true or false, not %.40q", text)
}

func (p Param) toChoice(text string) (string, error) {
	for old, current := range p.Renamed {
		if strings.EqualFold(old, text) {
			return current, nil
		}
	}
	for _, choice := range p.Choices {
		if strings.EqualFold(choice, text) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("must be one of %s, not %.40q%s", strings.Join(p.Choices, ", "), text, suggest.Hint(text, p.Choices))
}

// toTexts takes one value as a list of one.
func toTexts(value any) ([]string, error) {
	items, isList := value.([]any)
	if texts, ok := value.([]string); ok {
		for _, text := range texts {
			items = append(items, text)
		}
	} else if !isList {
		items = []any{value}
	}
	list := make([]string, len(items))
	for i, item := range items {
		var err error
		if list[i], err = toText(item); err != nil {
			return nil, fmt.Errorf("has an item that %w", err)
		}
	}
	if len(list) == 0 {
		return nil, errors.New("is an empty list")
	}
	return list, nil
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func toList(value any) ([]string, error) {
	list, err := toTexts(value)
	if slices.ContainsFunc(list, isBlank) {
		return nil, errors.New("must be text, or a list of texts, none of them empty")
	}
	return list, err
}

func toArgv(value any) ([]string, error) {
	if text, isText := value.(string); isText && len(strings.Fields(text)) > 1 {
		return nil, errors.New("must be a list, such as [./seed.sh, --user, ada], since no shell splits it into words")
	}
	list, err := toTexts(value)
	if err == nil && isBlank(list[0]) {
		return nil, errors.New("must begin with the program to run")
	}
	return list, err
}

func toTextMap(value any) (map[string]string, error) {
	if texts, ok := value.(map[string]string); ok {
		return texts, nil
	}
	fields, isMapping := value.(map[string]any)
	if !isMapping {
		return nil, errors.New("must be a mapping of names to values")
	}
	texts := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text, err := toText(fields[name])
		if err != nil {
			return nil, fmt.Errorf("has a value for %.60q that %w", name, err)
		}
		texts[name] = text
	}
	return texts, nil
}

// toPrompt takes a Prompt as it is, even one with no words: a custom planner's
// target is only a place.
func toPrompt(value any) (prompt Prompt, err error) {
	switch v := value.(type) {
	case Prompt:
		return v, nil
	case map[string]any:
		encoded, _ := json.Marshal(v)
		if json.Unmarshal(encoded, &prompt) != nil {
			return Prompt{}, errors.New("must be text, or {prompt: text, images: [{name, url}]}")
		}
	default:
		if prompt.Text, err = toText(value); err != nil {
			return Prompt{}, err
		}
	}
	if _, err := toText(prompt.Text); err != nil {
		return Prompt{}, err
	}
	if prompt.Text = strings.TrimSpace(prompt.Text); prompt.Text == "" {
		return Prompt{}, errors.New("is empty: describe it in words")
	}
	if slices.ContainsFunc(prompt.Images, func(img Image) bool { return img.URL == "" }) {
		return Prompt{}, errors.New(`has an image without a "url"`)
	}
	return prompt, nil
}
