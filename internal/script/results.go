package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"droidscene/adb"
	"droidscene/internal/data"
	"droidscene/internal/suggest"
	"droidscene/internal/web"
)

var errNotYet = errors.New("results are not known before the run")

// scopedMark begins the name of a value that no step yields, which no file can write.
const scopedMark = "#"

// Results are the values that the steps of one attempt have yielded.
type Results struct {
	Values map[string]any // as JSON gives them
	// OnSecret is told of the secrets within secret results, at the latest before a step uses one.
	// The name is empty if the step has none.
	OnSecret func(name, value string)

	scenario *Scenario
	seed     uint64
	unnamed  int
	failed   map[string]bool
	hidden   map[string]any // the secret results
	scoped   map[string]any // the run's own values, and the item of each forEach
}

// NewResults starts an attempt's results.
func (s *Scenario) NewResults(run Run) *Results {
	r := &Results{Values: map[string]any{}, OnSecret: func(string, string) {}, scenario: s, seed: run.Seed,
		failed: map[string]bool{}, hidden: map[string]any{}, scoped: map[string]any{}}
	for name, values := range run.values() {
		r.scoped[scopedMark+name] = values
	}
	return r
}

// Follow makes the results those of s, which is their scenario after an edit.
func (r *Results) Follow(s *Scenario) { r.scenario = s }

// Keep stores a value under name or, if that is empty, under the next of "0", "1"… It returns the key.
func (r *Results) Keep(name string, value any, secret bool) (string, error) {
	plain, err := data.Plain(value)
	if err != nil {
		return "", err
	}
	tell := r.OnSecret
	if name == "" {
		name, tell = strconv.Itoa(r.unnamed), func(_, value string) { r.OnSecret("", value) }
		r.unnamed++
	}
	if delete(r.hidden, name); secret {
		r.announce(tell, name, name, plain)
		r.hidden[name], plain = plain, data.Hidden
	}
	r.Values[name], r.failed[name] = plain, false
	return name, nil
}

// announce tells of the parts of a secret result that a step will use or that are named like a secret,
// since the app may show or log one at any time. Others, such as "ok", would be taken out of every text.
func (r *Results) announce(tell func(name, value string), path, key string, value any) {
	switch v := value.(type) {
	case map[string]any:
		for field, inner := range v {
			r.announce(tell, path+"."+field, field, inner)
		}
	case []any:
		for i, item := range v {
			r.announce(tell, path+"."+strconv.Itoa(i), key, item)
		}
	case string, json.Number:
		isWhole := path == key || key == "body" // a program's output, or a response, that is plain text
		if text := strings.TrimRight(fmt.Sprint(v), "\r\n"); text != "" && (isWhole || r.scenario.secretFields[path] || IsSecretName(key)) {
			tell(path, text)
		}
	}
}

// MarkFailed notes that the step named name has failed, so that later steps do not take an older value for its.
func (r *Results) MarkFailed(name string) { r.failed[name] = true }

// isStatus tells the one field of a secret result that is no secret.
func isStatus(path []string) bool { return len(path) == 2 && path[1] == "status" }

func (r *Results) isSecret(p piece) bool {
	if p.result == nil || r == nil {
		return p.secret
	}
	_, isHidden := r.hidden[p.result[0]]
	return isHidden && !isStatus(p.result)
}

// fill puts results into a template, once: what they hold is never read as a reference.
func (r *Results) fill(t template) (string, error) {
	var whole, open strings.Builder // open is the whole without its secrets
	for _, p := range t {
		text, err := r.text(p)
		if err != nil {
			return "", err
		}
		if r.isSecret(p) {
			if p.result != nil {
				name := strings.Join(p.result, ".")
				r.OnSecret(name, text)
				text = "${" + name + "}"
			}
			open.WriteString("\n")
		} else {
			text = p.escape.apply(whole.String(), text)
			open.WriteString(text)
		}
		if whole.WriteString(text); p.result != nil && whole.Len() > longestText {
			return "", fmt.Errorf("%s makes the text longer than %d KiB", p.text, longestText>>10)
		}
	}
	return whole.String(), r.checkNames(open.String())
}

func (how escape) apply(before, text string) string {
	switch how {
	case forShell:
		return adb.Quote(text)
	case forURL:
		return web.Escape(before, text)
	case forPattern:
		return regexp.QuoteMeta(text)
	}
	return text
}

// checkNames refuses text that names a secret. The device gets a secret wherever its name stands, so only the scenario may write that.
func (r *Results) checkNames(text string) error {
	if r == nil || !strings.Contains(text, "${") {
		return nil
	}
	for _, match := range braces.FindAllStringSubmatch(text, -1) {
		result, _, _ := strings.Cut(match[1], ".")
		if _, isSecret := r.scenario.Secrets[match[1]]; isSecret || r.scenario.secretResults[result] {
			return fmt.Errorf("a result or variable holds the text %s, which names a secret; to use the secret, write its name in the step", match[0])
		}
	}
	return nil
}

var jsonScalar = regexp.MustCompile(`^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$`)

// typed is fill for data. A result keeps its type, and other text that reads as a number or flag becomes one.
func (r *Results) typed(t template) (any, error) {
	if len(t) != 1 || !t[0].typed || r.isSecret(t[0]) {
		return r.fill(t)
	}
	if p := t[0]; p.result != nil {
		value, err := r.value(p)
		if _, isText := value.(string); err == nil && !isText && (value != nil || p.fallback == nil) {
			return value, r.checkNames(encode(value))
		} else if isText && (value != "" || p.fallback == nil) {
			return r.fill(t)
		}
	}
	text, err := r.fill(t)
	if err == nil && jsonScalar.MatchString(text) {
		return data.Parse([]byte(text))
	}
	return text, err
}

func (r *Results) text(p piece) (string, error) {
	if p.result == nil {
		return p.text, nil
	}
	value, err := r.value(p)
	text, isText := value.(string)
	if !isText && value != nil {
		text = encode(value)
	}
	switch text = strings.TrimRight(text, "\r\n"); { // as a shell trims a command's output
	case r != nil && p.fallback != nil && text == "":
		return *p.fallback, nil
	case err != nil:
		return "", err
	case value == nil:
		return "", fmt.Errorf("%s has no value: the result is null", p.text)
	case p.required && strings.TrimSpace(text) == "":
		return "", emptyError(p.source)
	}
	return text, nil
}

func emptyError(source string) error {
	return fmt.Errorf("%s is empty, which changes what the step looks for; if that is meant, write %s:-}", source, strings.TrimSuffix(source, "}"))
}

func encode(value any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return strings.TrimSuffix(encoded.String(), "\n")
}

func (r *Results) value(p piece) (any, error) {
	if r == nil {
		return nil, errNotYet
	}
	name, fields := p.result[0], p.result[1:]
	if name == scopedMark+keyRandom {
		return randomValue(r.seed, r.scenario.key, fields), nil
	}
	var value any
	found := false
	for _, values := range []map[string]any{r.scoped, r.hidden, r.Values} {
		if !found {
			value, found = values[name]
		}
	}
	if !found || r.failed[name] {
		return nil, fmt.Errorf("%s has no value: the step named %q did not run, or failed", p.text, name)
	}
	for i, field := range fields {
		if inner, isMapping := value.(map[string]any); isMapping && i == 1 && fields[0] == "headers" {
			field = sameButForCase(field, inner)
		}
		var err error
		if value, err = fieldOf(value, field); err != nil {
			return nil, fmt.Errorf("%s has no value: %w", p.text, err)
		}
	}
	return value, nil
}

func fieldOf(value any, field string) (any, error) {
	switch v := value.(type) {
	case map[string]any:
		if inner, found := v[field]; found {
			return inner, nil
		}
		names := slices.Sorted(maps.Keys(v))
		hint := suggest.Hint(field, names)
		if hint == "" && len(names) > 0 {
			hint = fmt.Sprintf("; it has %.40q", names[:min(len(names), 12)])
		}
		return nil, fmt.Errorf("it has no field %q%s", field, hint)
	case []any:
		if field == "length" {
			return len(v), nil
		}
		if i, err := strconv.Atoi(field); err == nil && i >= 0 && i < len(v) {
			return v[i], nil
		}
		return nil, fmt.Errorf("the list has %d items, counted from 0, and no %q", len(v), field)
	}
	return nil, fmt.Errorf("it is a single value, with no field %q", field)
}
