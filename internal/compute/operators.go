package compute

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// decides holds, for each logical operator, the left side that settles it.
var decides = map[string]bool{"and": false, "&&": false, "or": true, "||": true}

var arithmetic = map[string]func(z, x, y *big.Rat) *big.Rat{
	"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo,
	"%": func(z, x, y *big.Rat) *big.Rat {
		z.Quo(x, y)
		z.SetInt(new(big.Int).Quo(z.Num(), z.Denom()))
		return z.Sub(x, z.Mul(z, y))
	},
}

const mostBits = 1 << 13

func calculate(operator string, a, b any) (*big.Rat, error) {
	x, y, err := both(number, a, b)
	if err != nil {
		return nil, err
	}
	if (operator == "/" || operator == "%") && y.Sign() == 0 {
		return nil, fmt.Errorf("%s is divided by zero", show(x))
	}
	z := arithmetic[operator](new(big.Rat), x, y)
	if z.Num().BitLen()+z.Denom().BitLen() > mostBits {
		return nil, errors.New("a number has grown past 2,000 digits")
	}
	return z, nil
}

var comparisons = strings.Fields("== != < <= > >= in contains startsWith endsWith matches")

func holds(operator string, a, b any) (bool, error) {
	switch operator {
	case "==", "!=":
		alike, err := equal(a, b)
		return alike == (operator == "=="), err
	case "<", "<=", ">", ">=":
		order, err := compare(a, b)
		return strings.Contains(operator, []string{"<", "=", ">"}[order+1]), err
	case "in":
		return contains(b, a)
	case "contains":
		return contains(a, b)
	}
	x, y, err := both(text, a, b)
	switch {
	case err != nil:
		return false, err
	case y == "":
		return false, errEmpty
	case operator == "startsWith":
		return strings.HasPrefix(x, y), nil
	case operator == "endsWith":
		return strings.HasSuffix(x, y), nil
	}
	pattern, err := compilePattern(y)
	return err == nil && pattern.MatchString(x), err
}

var errEmpty = errors.New("the text to look for is empty, so any text would hold it")

func compilePattern(text string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("matches needs a regular expression: %.200w", err)
	}
	return pattern, nil
}

// contains looks for an item in a list, a key in a mapping, or text in text.
func contains(all, part any) (bool, error) {
	switch v := all.(type) {
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return same(item, part) }), nil
	case map[string]any:
		key, err := text(part)
		_, found := v[key]
		return found, err
	}
	x, y, err := both(text, all, part)
	if err == nil && y == "" {
		err = errEmpty
	}
	return strings.Contains(x, y), err
}

// listTests take a list, and an expression in which # is each item.
var listTests = strings.Fields("all any none count filter map")

type function struct {
	least, most int // arguments
	call        func(args []any) (any, error)
}

var functions = map[string]function{
	"len":   {1, 1, length},
	"lower": onText(strings.ToLower),
	"upper": onText(strings.ToUpper),
	"trim":  onText(strings.TrimSpace),
	"abs": {1, 1, func(args []any) (any, error) {
		n, err := number(args[0])
		if err != nil {
			return nil, err
		}
		return new(big.Rat).Abs(n), nil
	}},
	"round": {1, 2, round},
	"sum": {1, 1, func(args []any) (any, error) {
		items, err := list(args[0])
		total := whole(0)
		for i := 0; i < len(items) && err == nil; i++ {
			total, err = calculate("+", total, items[i])
		}
		return total, err
	}},
	"min":     extreme(slices.MinFunc[[]any]),
	"max":     extreme(slices.MaxFunc[[]any]),
	"sort":    {1, 1, func(args []any) (any, error) { return sorted(args[0]) }},
	"reverse": {1, 1, reverse},
}

func onText(change func(string) string) function {
	return function{1, 1, func(args []any) (any, error) {
		written, err := text(args[0])
		return change(written), err
	}}
}

func length(args []any) (any, error) {
	switch v := args[0].(type) {
	case []any:
		return whole(len(v)), nil
	case map[string]any:
		return whole(len(v)), nil
	}
	written, err := text(args[0])
	return whole(utf8.RuneCountInString(written)), err
}

// round rounds halves away from zero, as prices are.
func round(args []any) (any, error) {
	n, places, err := both(number, args[0], append(args, whole(0))[1])
	if err != nil {
		return nil, err
	}
	if !places.IsInt() || places.Sign() < 0 || places.Cmp(whole(100)) > 0 {
		return nil, fmt.Errorf("round takes from 0 to 100 places, not %s", show(places))
	}
	return number(n.FloatString(int(places.Num().Int64())))
}

func extreme(pick func([]any, func(a, b any) int) any) function {
	return function{1, 100, func(args []any) (any, error) {
		if items, isList := args[0].([]any); isList && len(args) == 1 {
			args = items
		}
		if len(args) == 0 {
			return nil, errors.New("an empty list has no least or greatest item")
		}
		var failure error
		best := pick(args, func(a, b any) int {
			order, err := compare(a, b)
			if err != nil {
				failure = err
			}
			return order
		})
		return best, failure
	}}
}

// sorted orders numbers by size, and other text alphabetically in any letter case.
func sorted(value any) ([]any, error) {
	items, failure := list(value)
	numbers := !slices.ContainsFunc(items, func(item any) bool { _, err := number(item); return err != nil })
	items = slices.SortedStableFunc(slices.Values(items), func(a, b any) int {
		if numbers {
			order, _ := compare(a, b)
			return order
		}
		x, y, err := both(text, a, b)
		if err != nil {
			failure = err
		}
		return strings.Compare(strings.ToLower(x), strings.ToLower(y))
	})
	return items, failure
}

func reverse(args []any) (any, error) {
	items, err := list(args[0])
	items = slices.Clone(items)
	slices.Reverse(items)
	return items, err
}
