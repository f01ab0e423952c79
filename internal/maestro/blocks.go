package maestro

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A condition is one test of a "when" or "while".
type condition struct {
	test    *yaml.Node
	negated bool
}

// conditions converts a "when" or "while", all of whose tests must hold. If one never does on Android, possible is false.
func (c *converter) conditions(n *yaml.Node) (all []condition, possible bool) {
	o := c.optionsOf(n, "")
	if o.get("platform") != nil && o.choice("platform", map[string]string{"android": "yes", "ios": "no", "web": "no"}) == "no" {
		return nil, false
	}
	if written := o.get("true"); written != nil {
		switch expression := c.expressionOf(written, true); expression {
		case "false":
			return nil, false
		case "true":
		default:
			all = append(all, condition{test: node(expression)})
		}
	}
	if view := o.get("visible"); view != nil {
		all = append(all, condition{test: viewStep("isVisible", o.view(view), "timeout", shortTimeout)})
	}
	if view := o.get("notVisible"); view != nil {
		all = append(all, condition{test: viewStep("isVisible", o.view(view)), negated: true})
	}
	o.ignore("label")
	o.finish()
	return all, true
}

// guarded runs body only if every condition holds.
func guarded(conditions []condition, body steps) steps {
	for _, when := range slices.Backward(conditions) {
		if len(body) > 0 {
			body = steps{mapping("if", when.test, map[bool]string{false: "then", true: "else"}[when.negated], body)}
		}
	}
	return body
}

// when converts a command that may have a condition. One that never runs on Android stays as a comment.
func (c *converter) when(o *options, body func() steps) steps {
	conditions, possible := c.conditions(o.get("when"))
	if possible {
		return guarded(conditions, body())
	}
	return c.neverRuns(o)
}

func (c *converter) neverRuns(o *options) steps {
	c.remark("this never runs on Android:")
	written, _ := dump(node(steps{mapping(o.command, o.node)}))
	for line := range strings.Lines(string(written)) {
		c.comments = append(c.comments, "# "+strings.TrimRight(line, " \n"))
	}
	takeComments(o.node)
	for key := range pairs(o.node) {
		o.get(key.Value)
	}
	return nil
}

func (c *converter) runFlow(o *options) steps {
	return c.when(o, func() steps { return c.body(o) })
}

// body converts the commands, or the file, that a command runs.
func (c *converter) body(o *options) steps {
	given := c.arguments(o.get("env"))
	commands, file := o.get("commands"), o.get("file")
	switch {
	case (commands == nil) == (file == nil):
		return c.fail(`it needs either "commands" or a "file"`)
	case file != nil:
		return c.call(file.Value, given)
	}
	return c.with(given, func() steps { return c.inner(o) })
}

// inner converts a command's own commands, unless it has failed already: they are then kept as they are.
func (c *converter) inner(o *options) steps {
	commands := o.get("commands")
	if o.finish(); commands == nil || commands.Kind != yaml.SequenceNode {
		c.fail(`"commands" must be a list`)
	}
	if c.fault != nil {
		return nil
	}
	return c.block(commands.Content)
}

func (c *converter) call(file string, given map[string]string) steps {
	callee := c.flows[c.beside(file)]
	switch {
	case strings.Contains(file, "${"):
		return c.fail("the file to run must be known before the run")
	case callee == nil:
		return c.fail("there is no file %.200s", shown(c.beside(file)))
	case callee.converting:
		return c.fail("%.200s runs itself; use repeat", shown(callee.path))
	}
	c.convert(callee, c.depth)
	c.include(callee.target)
	c.airplane = ""
	with := mapping()
	for _, p := range callee.params {
		value, isGiven := given[p.name]
		delete(given, p.name)
		switch {
		case p.fixed && isGiven:
			c.note("%s is not passed, since the env of %s overrides it", p.name, file)
		case p.fixed:
		case isGiven:
			add(with, p.name, value)
		case c.isLocal(p.name) || c.asFlow():
			// In Maestro a subflow sees all of its caller's variables.
			add(with, p.name, c.variable(p.name, p.fallback()))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		c.remark("%s: %s is not passed, since no converted step of %s uses it", name, given[name], file)
	}
	for _, name := range callee.results {
		c.result(name)
	}
	return steps{mapping("runFlow", escape(callee.name), "with", with)}
}

// A "while" alone has no bound in Maestro.
const mostRounds = 1000

func (c *converter) repeat(o *options) steps {
	times := o.number("times")
	conditions, possible := c.conditions(o.get("while"))
	switch {
	case !possible:
		return c.neverRuns(o)
	case times == "" && len(conditions) != 1:
		return c.fail(`it needs "times", or exactly one condition under "while"`)
	}
	body := c.inner(o)
	if len(body) == 0 {
		return nil
	}
	if times != "" {
		// Maestro goes on when the rounds are used up, where a "while" of ours would fail.
		return steps{mapping("repeat", times, "flow", guarded(conditions, body))}
	}
	return steps{mapping("repeat", mostRounds, map[bool]string{false: "while", true: "until"}[conditions[0].negated], conditions[0].test, "flow", body)}
}

func (c *converter) retry(o *options) steps {
	retries := cmp.Or(o.number("maxRetries"), "1")
	if body := c.body(o); len(body) > 0 {
		return steps{mapping("retry", retries, "flow", body)}
	}
	return nil
}
