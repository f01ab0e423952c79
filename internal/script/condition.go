package script

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"droidscene/action"
	"droidscene/event"
	"droidscene/internal/compute"
	"droidscene/internal/data"
)

// A Condition is true or false: a question about the screen, an expression or a value.
type Condition struct {
	Place event.Place
	Ask   *Action // nil unless it is about the screen

	expression *compute.Expression
	values     map[string]any // trees, for the expression
	value      template
	equals     *template
}

// Where is the step's place in its file.
func (c *Condition) Where() event.Place { return c.Place }

// Holds tests a condition that asks nothing.
func (c *Condition) Holds(results *Results) (bool, error) {
	if anyPiece(c.operands(), results.isSecret) {
		return false, errors.New("a condition cannot test a secret; test another value")
	}
	if c.expression != nil {
		values, err := renderData(c.values, results)
		if err != nil {
			return false, err
		}
		outcome, err := c.expression.Test(values.(map[string]any))
		return outcome.Holds, err
	}
	text, err := results.fill(c.value)
	if err != nil {
		return false, err
	}
	if c.equals != nil {
		other, err := results.fill(*c.equals)
		return strings.TrimSpace(text) == strings.TrimSpace(other), err
	}
	truth, err := action.Param{Kind: action.Flag}.Convert(text)
	if err != nil {
		return false, fmt.Errorf(`the condition %w; compare it with ==, or ask about the screen with {aiBoolean: …}`, err)
	}
	return truth.(bool), nil
}

// Uses reports whether a condition that asks nothing holds a result for which named returns true.
func (c *Condition) Uses(named func(name string) bool) bool { return usesResult(c.operands(), named) }

func (c *Condition) operands() []any {
	if c.equals != nil {
		return []any{c.value, *c.equals}
	}
	return []any{c.value, c.values}
}

// condition reads the condition under a key of n.
func (r *reader) condition(n *node, key string) Condition {
	c, p, equals, errorsBefore := Condition{Place: r.place(n)}, n.find(key), n.get("equals"), r.errorCount
	switch written := p.value; {
	case written.isMapping() && len(written.pairs) > 0 && equals == nil:
		c.Ask = r.question(written)
	case !written.isScalar() || written.isBlank():
		r.fail(p.key, "%q needs a statement about the screen, {isVisible: text}, or an expression such as ${count} > 0", key)
	case equals != nil || written.isBool || braces.FindString(written.text) == strings.TrimSpace(written.text):
		c.value = r.template(written, false)
		if equals != nil {
			if !equals.isScalar() {
				r.fail(equals, `"equals" must be a single value; write "" for empty text`)
			}
			c.equals = new(r.template(equals, false))
		}
	case isExpression(written.text):
		c.values = map[string]any{}
		c.expression = r.expression(written, c.values)
	default:
		c.Ask = r.implied(action.Boolean, written)
	}
	if c.Ask != nil {
		c.Ask.Place, c.Ask.Keep = c.Place, c.Ask.Name != ""
	} else if r.errorCount == errorsBefore {
		// With results still open, there is nothing to find but a secret.
		if _, err := c.Holds(nil); err != nil && !errors.Is(err, errNotYet) {
			r.fail(p.value, "%v", err)
		}
	}
	return c
}

// question reads a step that answers true or false, or returns nil.
func (r *reader) question(n *node) *Action {
	head, found := r.head(n)
	if !found {
		return nil
	}
	if def := action.Builtin.Find(head.key.text); def == nil || def.Name != action.Boolean && def.Name != action.IsVisible {
		r.fail(head.key, "%q does not answer true or false; use aiBoolean or isVisible", head.key.text)
		return nil
	}
	step := r.action(n, head)
	if step.Optional {
		r.fail(head.key, `a condition cannot be "optional": one that cannot be answered never counts as false`)
	}
	return step
}

var (
	quotedText = regexp.MustCompile("\"[^\"]*\"|'[^']*'|`[^`]*`")
	// comparesAValue is the shape of "${PLAN} == pro", whose author forgot the quotes.
	comparesAValue = regexp.MustCompile(`^\s*\$\{[^{}]*\}\s*(==|!=)`)
	onlySigns      = regexp.MustCompile(`^\PL*[=<>]\PL*$`)
)

// isExpression tells an expression, or an attempt at one, from a statement about the screen, which has words of its own.
func isExpression(text string) bool {
	if e, err := compute.Parse(text); err == nil && len(e.Words) == 0 && e.IsTest() {
		return true
	}
	return comparesAValue.MatchString(text) || onlySigns.MatchString(quotedText.ReplaceAllString(braces.ReplaceAllString(text, ""), ""))
}

// expression checks an expression, and adds the value of each ${…} in it to values. It is nil after a mistake.
func (r *reader) expression(n *node, values map[string]any) *compute.Expression {
	errorsBefore := r.errorCount
	r.checkBraces(n, quotedText.ReplaceAllString(n.text, ""), false)
	e, err := compute.Parse(n.text)
	if err == nil {
		err = e.CheckWords(values)
	}
	if err != nil && r.errorCount == errorsBefore {
		r.fail(n, "%v", err)
	}
	if r.errorCount > errorsBefore {
		return nil
	}
	for _, inside := range slices.Compact(slices.Sorted(slices.Values(e.References))) {
		// Text that reads as a number is left as text, for the expression to compare as either.
		values[inside] = eachPiece(r.data(scalar("${"+inside+"}", n.place)), func(p *piece) { p.typed = p.typed && p.result != nil })
	}
	return e
}

func renderData(tree any, results *Results) (any, error) { return data.Map(tree, results.typed) }
