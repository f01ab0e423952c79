// Package compute works out the expressions of assert steps and conditions.
// The syntax is expr-lang's. The arithmetic is exact, and values are bound by
// name, so nothing that a value holds is ever read as part of the expression.
package compute

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"droidscene/internal/suggest"
)

const longest = 8 << 10

// While an expression is parsed, each ${…} is an identifier that holds its number.
var (
	reference = regexp.MustCompile(`\$\{([^{}\n]*)\}`)
	slot      = regexp.MustCompile(`\$_(\d+)_\$`)
)

// An Expression is parsed and checked. It is safe for concurrent use.
type Expression struct {
	// References are what stands within each ${…}, and Words are the names
	// without braces. Both are keys of the values that Test needs.
	References, Words []string

	root   ast.Node
	source []rune
}

// Parse reads an expression, and refuses what Test cannot work out.
func Parse(text string) (*Expression, error) {
	if len(text) > longest {
		return nil, fmt.Errorf("the expression is longer than %d KiB; split it", longest>>10)
	}
	if found := slot.FindString(text); found != "" {
		return nil, fmt.Errorf("the expression cannot hold the text %s; put that in a variable", found)
	}
	e := &Expression{}
	text = reference.ReplaceAllStringFunc(text, func(written string) string {
		e.References = append(e.References, written[2:len(written)-1])
		return fmt.Sprintf("$_%d_$", len(e.References)-1)
	})
	tree, err := parser.Parse(text)
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("the expression cannot be read: %.200s; %s", e.restore(syntax.Message), cure(text, syntax.Message))
	} else if err != nil {
		return nil, err
	}
	e.root, e.source = tree.Node, []rune(text)
	c := checker{Expression: e}
	if ast.Walk(&e.root, &c); c.err != nil {
		return nil, c.err
	}
	return e, nil
}

var loneEquals = regexp.MustCompile(`[^=!<>]=[^=]`)

func cure(text, message string) string {
	switch {
	case strings.Contains(message, "escape"):
		return "put a regular expression in backquotes, as in `^\\d+$`"
	case loneEquals.MatchString(text):
		return "compare with =="
	}
	return `write a comparison such as ${total} > 40 or ${title} == "Cart", or use aiAssert for a statement about the screen`
}

// restore writes each reference as the user did.
func (e *Expression) restore(text string) string {
	return slot.ReplaceAllStringFunc(text, func(found string) string { return "${" + e.key(found) + "}" })
}

// key returns the name under which an identifier's value is bound.
func (e *Expression) key(identifier string) string {
	if match := slot.FindStringSubmatch(identifier); match != nil && match[0] == identifier {
		if i, _ := strconv.Atoi(match[1]); i < len(e.References) {
			return e.References[i]
		}
	}
	return identifier
}

// IsTest reports whether the expression as a whole compares or combines, and so can only be true or false.
func (e *Expression) IsTest() bool {
	switch n := e.root.(type) {
	case *ast.BinaryNode:
		return arithmetic[n.Operator] == nil
	case *ast.UnaryNode:
		return isNot(n)
	case *ast.BuiltinNode:
		return slices.Contains([]string{"all", "any", "none"}, n.Name)
	}
	return false
}

// CheckWords returns an error unless each word has a value.
func (e *Expression) CheckWords(values map[string]any) error {
	for _, word := range e.Words {
		if _, bound := values[word]; !bound {
			return fmt.Errorf("%.60s has no value; write ${%.60[1]s} for a variable or result, or %.60[1]q for the text", e.restore(word))
		}
	}
	return nil
}

func isNot(n *ast.UnaryNode) bool { return n.Operator == "not" || n.Operator == "!" }

// A checker finds the words, and the first thing that cannot be worked out.
type checker struct {
	*Expression
	err error
}

func (c *checker) Visit(node *ast.Node) {
	if c.err == nil {
		c.err = c.check(*node)
	}
}

func (c *checker) check(node ast.Node) error {
	switch n := node.(type) {
	case *ast.NilNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.StringNode, *ast.ArrayNode,
		*ast.UnaryNode, *ast.MemberNode, *ast.PredicateNode, *ast.ConditionalNode:
		return nil
	case *ast.PointerNode:
		if n.Name == "" {
			return nil
		}
	case *ast.IdentifierNode:
		if n.Value != "null" && slot.FindString(n.Value) != n.Value {
			c.Words = append(c.Words, n.Value)
		}
		return nil
	case *ast.BinaryNode:
		if pattern, isText := n.Right.(*ast.StringNode); isText && n.Operator == "matches" {
			_, err := compilePattern(slot.ReplaceAllString(pattern.Value, "x"))
			return err
		}
		if _, isLogic := decides[n.Operator]; isLogic || arithmetic[n.Operator] != nil || slices.Contains(comparisons, n.Operator) {
			return nil
		}
		return fmt.Errorf("the operator %s is not supported", n.Operator)
	case *ast.BuiltinNode:
		return checkCall(n.Name, len(n.Arguments))
	case *ast.CallNode:
		return checkCall(c.restore(n.Callee.String()), -1)
	}
	return fmt.Errorf("%.60q is not supported in an expression", c.restore(node.String()))
}

func checkCall(name string, arguments int) error {
	f, known := functions[name]
	if slices.Contains(listTests, name) {
		f, known = function{least: 2, most: 2}, true
	}
	if !known {
		names := slices.Concat(slices.Sorted(maps.Keys(functions)), listTests)
		if hint := suggest.Hint(name, names); hint != "" {
			return fmt.Errorf("there is no function %.60q%s", name, hint)
		}
		return fmt.Errorf("there is no function %.60q; there are %s", name, strings.Join(names, ", "))
	}
	if arguments < f.least || arguments > f.most {
		return fmt.Errorf("%s cannot take %d arguments", name, arguments)
	}
	return nil
}
