package compute

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"droidscene/internal/suggest"
)

// mostWork bounds the operations of one test, which nested list functions multiply.
const mostWork = 5_000_000

// An Outcome is what an expression came to.
type Outcome struct {
	Holds bool
	// Sides gives the values on both sides of the comparisons that decided it.
	Sides string
}

// Test works the expression out. It is an error if that is neither true nor false.
func (e *Expression) Test(values map[string]any) (Outcome, error) {
	ev, err := e.newEvaluator(values)
	if err != nil {
		return Outcome{}, err
	}
	result, err := ev.truth(e.root)
	return Outcome{result, ev.sides()}, err
}

// Value works the expression out, and returns what it comes to as JSON would give it.
func (e *Expression) Value(values map[string]any) (any, error) {
	ev, err := e.newEvaluator(values)
	if err != nil {
		return nil, err
	}
	value, err := ev.eval(e.root)
	if err != nil {
		return nil, err
	}
	return toJSON(value), nil
}

func (e *Expression) newEvaluator(values map[string]any) (*evaluator, error) {
	if err := e.CheckWords(values); err != nil {
		return nil, err
	}
	ev := &evaluator{Expression: e, values: map[string]any{}}
	for _, key := range slices.Concat(e.References, e.Words) {
		given, bound := values[key]
		if !bound {
			return nil, fmt.Errorf("${%.60s} has no value", key)
		}
		var err error
		if ev.values[key], err = bind(given); err != nil {
			return nil, fmt.Errorf("${%.60s}: %w", key, err)
		}
	}
	return ev, nil
}

type comparison struct {
	node        *ast.BinaryNode
	left, right any
	result      bool
}

type evaluator struct {
	*Expression
	values map[string]any
	item   any // what # stands for
	work   int
	latest []comparison // the last few, all with one result
}

func (ev *evaluator) sides() string {
	var parts []string
	for _, c := range ev.latest {
		where := ""
		if ast.Node(c.node) != ev.root {
			where = "in " + ev.restore(c.node.String()) + ", "
		}
		parts = append(parts, fmt.Sprintf("%sthe left side is %s and the right side is %s", where, show(c.left), show(c.right)))
	}
	return strings.Join(parts, "; ")
}

func (ev *evaluator) truth(node ast.Node) (bool, error) {
	value, err := ev.eval(node)
	if err != nil {
		return false, err
	}
	return truth(value)
}

func (ev *evaluator) evalAll(nodes ...ast.Node) ([]any, error) {
	values := make([]any, len(nodes))
	for i, node := range nodes {
		var err error
		if values[i], err = ev.eval(node); err != nil {
			return nil, err
		}
		if items, isList := values[i].([]any); isList {
			ev.work += len(items)
		}
	}
	return values, nil
}

func (ev *evaluator) eval(node ast.Node) (any, error) {
	if ev.work++; ev.work > mostWork {
		return nil, errors.New("the expression takes too long to work out; use shorter lists")
	}
	switch n := node.(type) {
	case *ast.BoolNode:
		return n.Value, nil
	case *ast.IntegerNode:
		return whole(n.Value), nil
	case *ast.FloatNode: // whose Value is already rounded
		return number(strings.ReplaceAll(string(ev.source[n.Location().From:n.Location().To]), "_", ""))
	case *ast.StringNode:
		return ev.fill(n.Value, func(text string) string { return text })
	case *ast.IdentifierNode:
		return ev.values[ev.key(n.Value)], nil
	case *ast.PointerNode:
		return ev.item, nil
	case *ast.PredicateNode:
		return ev.eval(n.Node)
	case *ast.ArrayNode:
		return ev.evalAll(n.Nodes...)
	case *ast.MemberNode:
		return ev.member(n)
	case *ast.ConditionalNode:
		return ev.choose(n)
	case *ast.UnaryNode:
		return ev.unary(n)
	case *ast.BinaryNode:
		return ev.binary(n)
	case *ast.BuiltinNode:
		if slices.Contains(listTests, n.Name) {
			return ev.overList(n)
		}
		args, err := ev.evalAll(n.Arguments...)
		if err != nil {
			return nil, err
		}
		return functions[n.Name].call(args)
	}
	return nil, nil // the nil literal: Parse has refused all else
}

// fill puts values into text in quotes.
func (ev *evaluator) fill(literal string, escape func(string) string) (filled string, failure error) {
	filled = slot.ReplaceAllStringFunc(literal, func(found string) string {
		written, err := text(ev.values[ev.key(found)])
		failure = errors.Join(failure, err)
		return escape(written)
	})
	return filled, failure
}

func (ev *evaluator) member(n *ast.MemberNode) (any, error) {
	holder, property, err := both(func(node any) (any, error) { return ev.eval(node.(ast.Node)) }, n.Node, n.Property)
	if err != nil {
		return nil, err
	}
	switch v := holder.(type) {
	case map[string]any:
		name, _ := text(property)
		if field, found := v[name]; found {
			return field, nil
		}
		return nil, fmt.Errorf("%s has no field %s%s", show(v), show(property), suggest.Hint(name, slices.Sorted(maps.Keys(v))))
	case []any:
		if i, err := number(property); err == nil && i.IsInt() && i.Cmp(whole(len(v))) < 0 && i.Cmp(whole(-len(v))) >= 0 {
			return v[(int(i.Num().Int64())+len(v))%len(v)], nil
		}
		return nil, fmt.Errorf("the list has %d items, counted from 0, and no %s", len(v), show(property))
	}
	return nil, fmt.Errorf("%s has no field %s", show(holder), show(property))
}

func (ev *evaluator) choose(n *ast.ConditionalNode) (any, error) {
	first, err := ev.truth(n.Cond)
	if err != nil {
		return nil, err
	} else if first {
		return ev.eval(n.Exp1)
	}
	return ev.eval(n.Exp2)
}

func (ev *evaluator) unary(n *ast.UnaryNode) (any, error) {
	if isNot(n) {
		result, err := ev.truth(n.Node)
		return !result, err
	}
	value, err := ev.eval(n.Node)
	if err != nil {
		return nil, err
	}
	return calculate(n.Operator, new(big.Rat), value)
}

func (ev *evaluator) binary(n *ast.BinaryNode) (any, error) {
	if settled, isLogic := decides[n.Operator]; isLogic {
		if left, err := ev.truth(n.Left); err != nil || left == settled {
			return left, err
		}
		return ev.truth(n.Right)
	}
	sides, err := ev.evalAll(n.Left, n.Right)
	if pattern, isText := n.Right.(*ast.StringNode); isText && n.Operator == "matches" && err == nil {
		sides[1], err = ev.fill(pattern.Value, regexp.QuoteMeta)
	}
	if err != nil {
		return nil, err
	}
	if arithmetic[n.Operator] != nil {
		return calculate(n.Operator, sides[0], sides[1])
	}
	result, err := holds(n.Operator, sides[0], sides[1])
	if len(ev.latest) > 0 && ev.latest[0].result != result {
		ev.latest = nil
	}
	ev.latest = append(ev.latest[max(0, len(ev.latest)-2):], comparison{n, sides[0], sides[1], result})
	return result, err
}

func (ev *evaluator) overList(n *ast.BuiltinNode) (any, error) {
	value, err := ev.eval(n.Arguments[0])
	if err != nil {
		return nil, err
	}
	items, err := list(value)
	if err != nil {
		return nil, err
	}
	defer func(outer any) { ev.item = outer }(ev.item)
	kept := []any{}
	for _, ev.item = range items {
		answer, err := ev.eval(n.Arguments[1])
		if err != nil {
			return nil, err
		}
		if n.Name == "map" {
			kept = append(kept, answer)
			continue
		}
		switch passes, err := truth(answer); {
		case err != nil:
			return nil, err
		case n.Name == "all" && !passes, n.Name == "none" && passes:
			return false, nil
		case n.Name == "any" && passes:
			return true, nil
		case passes:
			kept = append(kept, ev.item)
		}
	}
	switch n.Name {
	case "count":
		return whole(len(kept)), nil
	case "map", "filter":
		return kept, nil
	}
	return n.Name != "any", nil
}
