package maestro

import (
	"regexp"
	"strings"

	"github.com/expr-lang/expr/ast"
	"go.yaml.in/yaml/v4"
)

func (c *converter) assertTrue(o *options) steps {
	condition := o.get("condition")
	if condition == nil {
		return c.fail(`"condition" is missing`)
	}
	return steps{mapping("assert", c.expressionOf(condition, false))}
}

func (c *converter) evalScript(o *options) steps {
	script := o.get("script")
	if script == nil {
		return c.fail("the script is missing")
	}
	code, isScript := wholeScript(script.Value)
	if strings.HasPrefix(strings.TrimSpace(code), "console.log(") && parse(code) != nil {
		c.remark("%s is left out", code)
		return nil
	}
	converted, ok := c.assignments(code)
	if !ok || !isScript {
		c.refuseScript(script.Value)
	}
	return converted
}

func (c *converter) runScript(o *options) steps {
	return c.when(o, func() steps {
		given, name := c.arguments(o.get("env")), o.need("file")
		code, err := readText(c.beside(name))
		if err != nil {
			return c.fail("droidscene runs no JavaScript, and %.100s cannot be read", name)
		}
		return c.with(given, func() steps {
			converted, ok := c.assignments(code)
			if !ok {
				c.fail("droidscene runs no JavaScript, and %.100s does more than give values to output; see the steps http, runHost and set", name)
			}
			c.remark("from %s", name)
			return converted
		})
	})
}

var (
	jsComment  = regexp.MustCompile(jsString + `|//.*|(?s:/\*.*?\*/)`)
	assignment = regexp.MustCompile(`(?m)(?:^|;)\s*output\.([\pL_][\pL\pN_]*)\s*(\+\+|[-+]?=)`)
)

// assignments converts code that only gives values to fields of output, as page objects and counters do.
func (c *converter) assignments(code string) (all steps, ok bool) {
	code = jsComment.ReplaceAllStringFunc(code, func(token string) string {
		if token[0] == '/' {
			return " "
		}
		return token
	})
	found := assignment.FindAllStringSubmatchIndex(code, -1)
	if found == nil || strings.TrimSpace(code[:found[0][0]]) != "" {
		return nil, false
	}
	for i, at := range found {
		end := len(code)
		if i+1 < len(found) {
			end = found[i+1][0]
		}
		field, operator, value := code[at[2]:at[3]], code[at[4]:at[5]], strings.TrimRight(code[at[1]:end], "; \t\n")
		if operator == "++" {
			value = "output." + field + " + 1" + value
		} else if operator != "=" {
			value = "output." + field + " " + operator[:1] + " (" + value + ")"
		}
		tree := parse(value)
		if isArithmetic(tree) {
			sum, converted := c.operand(tree, false)
			all, ok = append(all, mapping("calculate", sum[1:len(sum)-1], "name", c.result(outputName(field)))), converted
		} else {
			data := c.data(tree)
			all, ok = append(all, c.set(outputName(field), data)), data != nil
		}
		if !ok {
			return nil, false
		}
	}
	return all, true
}

// data converts a value that may be a list or an object. It returns nil if it cannot.
func (c *converter) data(n ast.Node) *yaml.Node {
	var holder *yaml.Node
	var parts []ast.Node
	switch n := n.(type) {
	case *ast.ArrayNode:
		holder, parts = node(steps{}), n.Nodes
	case *ast.MapNode:
		holder = mapping()
		for _, pair := range n.Pairs {
			parts = append(parts, pair.(*ast.PairNode).Key, pair.(*ast.PairNode).Value)
		}
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.UnaryNode:
		if constant := literal(n); constant != nil {
			return node(plain(*constant))
		}
		return nil
	default:
		if text, ok := c.text(n); ok {
			return node(text)
		}
		return nil
	}
	for _, part := range parts {
		inner := c.data(part)
		if inner == nil {
			return nil
		}
		holder.Content = append(holder.Content, inner)
	}
	return holder
}
