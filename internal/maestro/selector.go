package maestro

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"

	"go.yaml.in/yaml/v4"
)

var places = [][2]string{{"below", "below"}, {"above", "above"}, {"leftOf", "leftOf"}, {"rightOf", "rightOf"}, {"childOf", "within"}, {"containsChild", "containing"}}

// selector converts the options that choose a view.
func (c *converter) selector(o *options) *yaml.Node {
	view := mapping()
	if o.get("text") != nil {
		key, value := c.pattern(o.text("text"), false)
		add(view, key, value)
	}
	if o.get("id") != nil {
		key, value := c.pattern(o.text("id"), true)
		add(view, key, value)
	}
	for _, state := range []string{"enabled", "checked", "focused", "selected"} {
		if o.get(state) != nil {
			add(view, state, o.flag(state, false))
		}
	}
	named := len(view.Content) > 0
	for _, place := range places {
		if other := o.get(place[0]); other != nil {
			add(view, place[1], shortest(o.view(other)))
		}
	}
	if inner := items(o.get("containsDescendants")); len(inner) == 1 && get(view, "containing") == nil {
		add(view, "containing", shortest(o.view(inner[0])))
	} else if len(inner) > 0 {
		c.fail("a view can be chosen by only one view inside it")
	}
	if add(view, "index", o.number("index")); !named {
		c.fail("a view is chosen by its text, id or state, and this gives none; describe it in words with aiTap or aiAssert")
	}
	return view
}

// view converts a selector that is the value of one of these options.
func (o *options) view(n *yaml.Node) *yaml.Node {
	inner := o.c.optionsOf(n, "text")
	view := o.c.selector(inner)
	inner.ignore("label")
	// Older flows say in the selector that the command may fail.
	o.optional = inner.flag("optional", false) || o.optional
	inner.finish()
	return view
}

// shortest writes a selector of only a text as that text.
func shortest(view *yaml.Node) *yaml.Node {
	if len(view.Content) == 2 && view.Content[0].Value == "text" {
		return view.Content[1]
	}
	return view
}

// viewStep is a step with a selector and more options.
func viewStep(name string, view *yaml.Node, more ...any) *yaml.Node {
	if len(view.Content) > 0 && view.Content[0].Value == "text" {
		step := mapping(name, view.Content[1])
		step.Content = append(step.Content, view.Content[2:]...)
		return add(step, more...)
	}
	return mapping(name, add(view, more...))
}

// While a pattern is examined, this stands for each ${…} in it.
const slot = "\ue001"

var (
	// Nobody means a pattern by the signs in "8.0 GB", "Loading...", "a.png", an address, "$5" or "Cart (2)".
	plainSigns    = regexp.MustCompile(`\d\.\d|\.+(\s|$)|\w\.[a-z]{2,4}$|[\w.]+@[\w.-]+|\$\d+(\.\d+)?|\([\pL\pN ` + slot + `]+\)`)
	plainID       = regexp.MustCompile(`^[\w.:/ ` + slot + `-]+$`)
	surelyPattern = regexp.MustCompile(`\\|\.[*+]`)
	javaEscape    = regexp.MustCompile(`\\u([[:xdigit:]]{4})|\\.`)
	escapedSign   = regexp.MustCompile(`\\([[:punct:]])`)
)

func hasSigns(text string) bool { return regexp.QuoteMeta(text) != text }

// pattern converts a text or id. To Maestro it is a regular expression for the whole
// value, in any letter case, which also matches its own text.
func (c *converter) pattern(text string, isID bool) (key, value string) {
	references := reference.FindAllString(text, -1)
	restore := func(text string) string {
		for i := 0; strings.Contains(text, slot) && len(references) > 0; i++ {
			text = strings.Replace(text, slot, references[i%len(references)], 1)
		}
		return text
	}
	exact, matches := "text", "matches"
	if isID {
		exact, matches = "id", "idMatches"
	}
	written := reference.ReplaceAllString(text, slot)
	if strings.TrimSpace(written) == "" || strings.Contains(text, slot) {
		c.fail("%q has nothing to look for", exact)
		return exact, text
	}
	if !hasSigns(plainSigns.ReplaceAllString(written, "")) && written != "." || isID && plainID.MatchString(written) {
		return exact, text
	}
	if !hasSigns(escapedSign.ReplaceAllString(written, "")) {
		return exact, restore(escape(escapedSign.ReplaceAllString(written, "$1")))
	}
	if inner, found := strings.CutPrefix(written, ".*"); found && !isID && strings.HasSuffix(inner, ".*") {
		if inner = strings.TrimSuffix(inner, ".*"); inner != "" && inner == strings.TrimSpace(inner) && !hasSigns(inner) {
			return "contains", restore(inner)
		}
	}
	expression, err := wholeMatch(written)
	if err != nil {
		c.fail("the regular expression %.80q needs what only Java's have, such as looking ahead", restore(written))
	}
	if expression == "" {
		return exact, text
	}
	return matches, restore(expression)
}

// wholeMatch rewrites a pattern of Java's for Go. It returns "" for text that is no pattern, which Maestro takes as it is.
func wholeMatch(written string) (string, error) {
	pattern := javaEscape.ReplaceAllStringFunc(written, func(escape string) string {
		if len(escape) == len(`\uXXXX`) {
			return `\x{` + escape[2:] + "}"
		}
		return escape
	})
	compiled, err := regexp.Compile("(?is)^(?:" + pattern + ")$")
	if _, alone := regexp.Compile(pattern); alone != nil {
		err = alone
	}
	fault, failed := errors.AsType[*syntax.Error](err)
	switch {
	case failed && (fault.Code == syntax.ErrInvalidPerlOp || fault.Code == syntax.ErrInvalidNamedCapture || surelyPattern.MatchString(written)):
		return "", err
	case failed:
		return "", nil
	case strings.Contains(pattern, "&&") && strings.Contains(pattern, "["):
		return "", errors.New("the intersection of classes")
	case !surelyPattern.MatchString(written) && !strings.HasPrefix(written, "^") && !compiled.MatchString(written):
		return "(?is)^(" + pattern + "|" + regexp.QuoteMeta(written) + ")$", nil
	case strings.Contains(pattern, "|"):
		return "(?is)^(" + pattern + ")$", nil
	}
	if !strings.HasSuffix(pattern, "$") || strings.HasSuffix(pattern, `\$`) {
		pattern += "$"
	}
	return "(?is)^" + strings.TrimPrefix(pattern, "^"), nil
}
