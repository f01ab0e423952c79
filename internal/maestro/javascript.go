package maestro

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"go.yaml.in/yaml/v4"
)

// The JavaScript in most flows is names, literals and comparisons, which the parser of our own expressions reads alike.

const (
	jsString      = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`
	longestScript = 64 << 10
)

var (
	jsSpelling = regexp.MustCompile(jsString + "|===|!==|\\btypeof +([\\w.]+) *([!=]=)=? *[\"']undefined[\"']|`|\\b0\\d|\\|\\|?|\\^")
	jsBraces   = regexp.MustCompile(jsString + `|[{}]`)
)

// parse reads one expression. It returns nil for any that our parser would read otherwise than JavaScript does.
func parse(code string) ast.Node {
	foreign := len(code) > longestScript
	code = jsSpelling.ReplaceAllStringFunc(code, func(token string) string {
		switch m := jsSpelling.FindStringSubmatch(token); {
		case m[1] != "":
			return m[1] + " " + m[2] + " undefined"
		case token == "===" || token == "!==":
			return token[:2]
		case token != "||" && token[0] != '"' && token[0] != '\'':
			foreign = true
		}
		return token
	})
	if foreign {
		return nil
	}
	tree, err := parser.Parse(code)
	if err != nil {
		return nil
	}
	return tree.Node
}

// split cuts text at its first ${…}.
func split(text string) (before, code, after string, found bool) {
	start := strings.Index(text, "${")
	if start < 0 {
		return text, "", "", false
	}
	if start > 0 && text[start-1] == '\\' {
		before, code, after, found = split(text[start+2:])
		return text[:start-1] + "${" + before, code, after, found
	}
	for at, depth := start+1, 0; ; {
		token := jsBraces.FindStringIndex(text[at:])
		if token == nil {
			return text, "", "", false
		}
		depth += map[byte]int{'{': 1, '}': -1}[text[at+token[0]]]
		if at += token[1]; depth == 0 {
			return text[:start], text[start+2 : at-1], text[at:], true
		}
	}
}

// wholeScript is the code of a value that is one ${…}.
func wholeScript(text string) (code string, ok bool) {
	before, code, after, found := split(strings.TrimSpace(text))
	return code, found && before+after == ""
}

func (c *converter) refuseScript(code string) {
	c.fail("droidscene runs no JavaScript, and cannot convert %.100s", strings.Join(strings.Fields(code), " "))
}

// textOf converts a value, with the ${…} in it.
func (c *converter) textOf(n *yaml.Node) string {
	if isNull(n) {
		return ""
	}
	if n.Kind != yaml.ScalarNode || len(n.Value) > longestScript {
		c.fail("the value on line %d must be text, of at most %d KiB", n.Line, longestScript>>10)
		return ""
	}
	var converted strings.Builder
	for text, more := n.Value, true; more; {
		var before, code string
		before, code, text, more = split(text)
		if converted.WriteString(escape(before)); more {
			value, ok := c.text(parse(code))
			if converted.WriteString(value); !ok {
				c.refuseScript("${" + code + "}")
			}
		}
		if converted.Len() > longestScript {
			c.fail("the value on line %d grows past %d KiB", n.Line, longestScript>>10)
			return ""
		}
	}
	return converted.String()
}

// dotted is the name in a.b[0].c, or nil.
func dotted(n ast.Node) []string {
	switch n := n.(type) {
	case *ast.IdentifierNode:
		return []string{n.Value}
	case *ast.MemberNode:
		holder, field := dotted(n.Node), literal(n.Property)
		if holder != nil && field != nil && !n.Optional && fieldName.MatchString(*field) {
			return append(holder, *field)
		}
	}
	return nil
}

var fieldName = regexp.MustCompile(`^[\pL\pN_]+$`)

// literal is a constant's text, or nil.
func literal(n ast.Node) *string {
	switch n := n.(type) {
	case *ast.StringNode:
		return &n.Value
	case *ast.IntegerNode, *ast.BoolNode:
		return new(n.String())
	case *ast.FloatNode:
		return new(strconv.FormatFloat(n.Value, 'f', -1, 64))
	case *ast.UnaryNode:
		if inner := literal(n.Node); n.Operator == "-" && inner != nil && isNumber(n.Node) {
			return new("-" + *inner)
		}
	case *ast.MemberNode:
		if holder, _ := n.Node.(*ast.IdentifierNode); holder != nil && holder.Value == "maestro" && n.Property.String() == `"platform"` {
			return new("android")
		}
	}
	return nil
}

func isNumber(n ast.Node) bool {
	switch n.(type) {
	case *ast.IntegerNode, *ast.FloatNode:
		return true
	}
	return false
}

func isNothing(n ast.Node) bool {
	name := dotted(n)
	return len(name) == 1 && (name[0] == "undefined" || name[0] == "null")
}

// outputName is the result that stands for a field of Maestro's output.
func outputName(field string) string { return "output_" + field }

// nameOf converts a variable, a field of output or the copied text.
func (c *converter) nameOf(n ast.Node, fallback *string) (string, bool) {
	path := dotted(n)
	switch {
	case path == nil || isNothing(n) || fallback != nil && strings.ContainsAny(*fallback, "{}\n"):
		return "", false
	case len(path) == 1 && path[0] != "output" && identifier.MatchString(path[0]):
		return c.variable(path[0], fallback), true
	case len(path) > 1 && path[0] == "output":
		path = append([]string{outputName(path[1])}, path[2:]...)
	case len(path) == 2 && path[0] == "maestro" && path[1] == "copiedText":
		path = []string{copiedText}
	default:
		return "", false
	}
	if fallback != nil {
		return "${" + strings.Join(path, ".") + ":-" + *fallback + "}", true
	}
	return "${" + strings.Join(path, ".") + "}", true
}

// text converts an expression whose value is wanted as text.
func (c *converter) text(n ast.Node) (string, bool) {
	if constant := literal(n); constant != nil {
		return escape(*constant), true
	}
	switch n := n.(type) {
	case *ast.BinaryNode:
		if fallback := literal(n.Right); (n.Operator == "||" || n.Operator == "??") && fallback != nil {
			return c.nameOf(n.Left, fallback)
		} else if n.Operator == "+" && isText(n) {
			left, leftOK := c.text(n.Left)
			right, rightOK := c.text(n.Right)
			return left + right, leftOK && rightOK && (!strings.HasSuffix(left, "$") || !strings.HasPrefix(right, "{"))
		}
	case *ast.ConditionalNode:
		switch test, _ := c.test(n.Cond, true); {
		case test == "true":
			return c.text(n.Exp1)
		case test == "false":
			return c.text(n.Exp2)
		case testsPresence(n) && literal(n.Exp2) != nil:
			return c.nameOf(n.Exp1, literal(n.Exp2))
		}
	}
	return c.nameOf(n, nil)
}

// testsPresence knows "A ? A : b" and "A != undefined ? A : b".
func testsPresence(n *ast.ConditionalNode) bool {
	tested := n.Cond
	if comparison, ok := tested.(*ast.BinaryNode); ok && comparison.Operator == "!=" && isNothing(comparison.Right) {
		tested = comparison.Left
	}
	return tested.String() == n.Exp1.String()
}

// isText reports whether an expression is surely text, so that a + joins and does not add.
func isText(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.StringNode:
		return true
	case *ast.IdentifierNode:
		return true // a variable of the environment
	case *ast.BinaryNode:
		return n.Operator == "+" && (isText(n.Left) || isText(n.Right))
	}
	return strings.Join(dotted(n), ".") == "maestro.copiedText"
}

// expressionOf converts a condition. It is "true" or "false" if that is known now. With lenient, a variable may be unset.
func (c *converter) expressionOf(n *yaml.Node, lenient bool) string {
	code, isScript := wholeScript(n.Value)
	if constant := strings.ToLower(n.Value); constant == "true" || constant == "false" {
		return constant
	} else if !isScript {
		c.fail("the condition must be one ${…}; Maestro takes any other text as true")
		return ""
	}
	tree := parse(code)
	if value, ok := c.nameOf(tree, new("")); ok {
		return asOperand(value) + isTruthy
	}
	expression, ok := c.test(tree, lenient)
	if !ok {
		c.refuseScript(n.Value)
	}
	return expression
}

const isTruthy = ` not in ["", "false", "0", "null", "undefined"]`

// asOperand puts text in quotes, unless it is one variable.
func asOperand(text string) string {
	if wholeReference.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

var textTests = map[string]string{"includes": "contains", "startsWith": "startsWith", "endsWith": "endsWith"}

// test converts an expression that is true or false.
func (c *converter) test(n ast.Node, lenient bool) (string, bool) {
	switch n := n.(type) {
	case *ast.BoolNode:
		return n.String(), true
	case *ast.UnaryNode:
		inner, ok := c.test(n.Node, lenient)
		if opposite := map[string]string{"true": "false", "false": "true"}[inner]; opposite != "" {
			return opposite, n.Operator == "!"
		}
		return "not (" + inner + ")", ok && n.Operator == "!"
	case *ast.CallNode:
		if subject, method := methodOf(n); textTests[method] != "" && len(n.Arguments) == 1 {
			return c.binary(subject, textTests[method], n.Arguments[0], lenient)
		}
	case *ast.BinaryNode:
		switch n.Operator {
		case "&&", "||":
			return c.logic(n, lenient)
		case "==", "!=":
			if left, right := literal(n.Left), literal(n.Right); left != nil && right != nil && strings.Contains(n.String(), "maestro") {
				return fmt.Sprint((*left == *right) == (n.Operator == "==")), true
			} else if isNothing(n.Right) {
				value, ok := c.nameOf(n.Left, new(""))
				return asOperand(value) + " " + n.Operator + ` ""`, ok
			}
			fallthrough
		case "<", "<=", ">", ">=":
			return c.binary(n.Left, n.Operator, n.Right, lenient)
		}
	}
	// Within an expression, any text but the empty one is true.
	value, ok := c.nameOf(n, new(""))
	return asOperand(value) + map[bool]string{true: ` != ""`, false: isTruthy}[isText(n)], ok
}

func (c *converter) logic(n *ast.BinaryNode, lenient bool) (string, bool) {
	word, decisive, neutral := " and ", "false", "true"
	if n.Operator == "||" {
		word, decisive, neutral = " or ", "true", "false"
	}
	var sides []string
	for _, side := range []ast.Node{n.Left, n.Right} {
		test, ok := c.test(side, lenient)
		if inner, _ := side.(*ast.BinaryNode); inner != nil && inner.Operator == "||" && n.Operator == "&&" && strings.Contains(test, " or ") {
			test = "(" + test + ")"
		}
		if !ok || test == decisive {
			return test, ok
		} else if test != neutral {
			sides = append(sides, test)
		}
	}
	if sides == nil {
		return neutral, true
	}
	return strings.Join(sides, word), true
}

func (c *converter) binary(left ast.Node, operator string, right ast.Node, lenient bool) (string, bool) {
	a, leftOK := c.operand(left, lenient)
	b, rightOK := c.operand(right, lenient)
	return a + " " + operator + " " + b, leftOK && rightOK
}

func methodOf(call *ast.CallNode) (subject ast.Node, name string) {
	if member, ok := call.Callee.(*ast.MemberNode); ok && literal(member.Property) != nil {
		return member.Node, *literal(member.Property)
	}
	return nil, ""
}

var textFunctions = map[string]string{"toLowerCase": "lower", "toUpperCase": "upper", "trim": "trim"}

// operand converts one side of a comparison.
func (c *converter) operand(n ast.Node, lenient bool) (string, bool) {
	if _, isString := n.(*ast.StringNode); !isString && literal(n) != nil && dotted(n) == nil {
		return *literal(n), true
	}
	switch n := n.(type) {
	case *ast.CallNode:
		if subject, method := methodOf(n); textFunctions[method] != "" && len(n.Arguments) == 0 {
			inner, ok := c.operand(subject, lenient)
			return textFunctions[method] + "(" + inner + ")", ok
		} else if name := n.Callee.String(); (name == "Number" || name == "parseFloat") && len(n.Arguments) == 1 {
			return c.operand(n.Arguments[0], lenient) // text that holds a number counts as one
		}
	case *ast.MemberNode:
		if n.Property.String() == `"length"` {
			inner, ok := c.operand(n.Node, lenient)
			return "len(" + inner + ")", ok
		}
	case *ast.BinaryNode:
		if isArithmetic(n) {
			sum, ok := c.binary(n.Left, n.Operator, n.Right, false)
			return "(" + sum + ")", ok
		}
	case *ast.IdentifierNode:
		if p := c.param(n.Value); lenient && (p == nil || !p.declared) {
			value, ok := c.nameOf(n, new(""))
			return asOperand(value), ok
		}
	}
	text, ok := c.text(n)
	return asOperand(text), ok && !strings.Contains(text, "${$}")
}

// isArithmetic is false for a + that may join texts.
func isArithmetic(n ast.Node) bool {
	sum, ok := n.(*ast.BinaryNode)
	if ok && sum.Operator == "+" {
		return !isText(sum) && (isNumber(sum.Left) || isNumber(sum.Right) || isArithmetic(sum.Left))
	}
	return ok && strings.Contains("- * / %", sum.Operator)
}
