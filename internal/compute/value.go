package compute

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"droidscene/internal/clip"
	"droidscene/internal/data"
)

// A value is nil, a bool, a *big.Rat, a string, a numeral, a []any or a map[string]any.

// A numeral is bound text that holds a number as people write one, such as a cell of a CSV file.
// It is text beside other text, and a number beside a number or another numeral.
type numeral string

var (
	// Leading zeros mark a code, such as a postcode, rather than an amount.
	amount  = regexp.MustCompile(`^[-+]?(0|[1-9]\d{0,200})(\.\d{1,200})?$`)
	decimal = regexp.MustCompile(`^[-+]?(\d{1,200}\.?\d{0,200}|\.\d{1,200})([eE][-+]?\d{1,3})?$`)
)

// bind turns any Go value that JSON can hold into a value.
func bind(given any) (any, error) {
	plain, err := data.Plain(given)
	return fromJSON(plain), err
}

func fromJSON(plain any) any {
	plain, _ = data.Map(plain, func(text string) (any, error) {
		if amount.MatchString(strings.TrimSpace(text)) {
			return numeral(text), nil
		}
		return text, nil
	})
	plain, _ = data.Map(plain, func(written json.Number) (any, error) {
		if n, err := number(written.String()); err == nil {
			return n, nil
		}
		return written.String(), nil
	})
	return plain
}

// mostPlaces is where a fraction with no end, such as a third, is rounded.
const mostPlaces = 20

func toJSON(value any) any {
	value, _ = data.Map(value, func(n numeral) (any, error) { return string(n), nil })
	value, _ = data.Map(value, func(n *big.Rat) (any, error) {
		places, exact := n.FloatPrec()
		if !exact {
			places = mostPlaces
		}
		return json.Number(n.FloatString(places)), nil
	})
	return value
}

func whole(n int) *big.Rat { return big.NewRat(int64(n), 1) }

func number(value any) (*big.Rat, error) {
	switch v := value.(type) {
	case *big.Rat:
		return v, nil
	case numeral:
		return number(string(v))
	case string:
		if v = strings.TrimSpace(v); decimal.MatchString(v) {
			if n, ok := new(big.Rat).SetString(v); ok {
				return n, nil
			}
		} else if strings.ContainsAny(v, "0123456789") {
			return nil, fmt.Errorf("%s is not a number: write it with digits and a dot alone, or read it with aiNumber", show(v))
		}
	}
	return nil, fmt.Errorf("%s is not a number", show(value))
}

func text(value any) (string, error) {
	switch v := value.(type) {
	case string:
		return v, nil
	case numeral:
		return string(v), nil
	case *big.Rat, bool:
		return show(v), nil
	}
	return "", fmt.Errorf("%s is not text", show(value))
}

func truth(value any) (bool, error) {
	if written, err := text(value); err == nil && (strings.EqualFold(written, "true") || strings.EqualFold(written, "false")) {
		return strings.EqualFold(written, "true"), nil
	}
	return false, fmt.Errorf("%s is neither true nor false", show(value))
}

func list(value any) ([]any, error) {
	items, isList := value.([]any)
	if !isList {
		return nil, fmt.Errorf("%s is not a list", show(value))
	}
	return items, nil
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

// equal fails on values that cannot be compared, or "12,50" != 12.5 would pass.
func equal(a, b any) (bool, error) {
	switch {
	case a == nil || b == nil:
		return a == nil && b == nil, nil
	case is[*big.Rat](a) || is[*big.Rat](b) || is[numeral](a) && is[numeral](b):
		order, err := compare(a, b)
		return order == 0, err
	case is[bool](a) || is[bool](b):
		x, y, err := both(truth, a, b)
		return x == y, err
	case is[[]any](a):
		x, y, err := both(list, a, b)
		return slices.EqualFunc(x, y, same), err
	case is[map[string]any](a) && is[map[string]any](b):
		return maps.EqualFunc(a.(map[string]any), b.(map[string]any), same), nil
	}
	x, y, err := both(text, a, b)
	return x == y, err
}

// same is equal for the items of lists, which may be of mixed kinds.
func same(a, b any) bool {
	alike, err := equal(a, b)
	return alike && err == nil
}

var date = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

// compare orders numbers, and dates such as 2026-01-31. Other text has no order, since "$9" sorts after "$10".
func compare(a, b any) (int, error) {
	if x, y, err := both(text, a, b); err == nil && date.MatchString(x) && date.MatchString(y) {
		return strings.Compare(x, y), nil
	}
	x, y, err := both(number, a, b)
	if err != nil {
		return 0, err
	}
	return x.Cmp(y), nil
}

func both[T any](convert func(any) (T, error), a, b any) (x, y T, err error) {
	if x, err = convert(a); err == nil {
		y, err = convert(b)
	}
	return x, y, err
}

const mostShown = 20 // items of a list or mapping

// show writes a value for a message.
func show(value any) string {
	var parts []string
	switch v := value.(type) {
	case nil:
		return "null"
	case *big.Rat:
		if digits, exact := v.FloatPrec(); exact {
			return v.FloatString(digits)
		}
		return v.FloatString(10) + "…"
	case string, numeral:
		return fmt.Sprintf("%q", clip.Bytes(fmt.Sprint(v), 500))
	case []any:
		for _, item := range v[:min(len(v), mostShown)] {
			parts = append(parts, show(item))
		}
		return "[" + listed(parts, len(v)) + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v))[:min(len(v), mostShown)] {
			parts = append(parts, name+": "+show(v[name]))
		}
		return "{" + listed(parts, len(v)) + "}"
	}
	return fmt.Sprint(value)
}

func listed(parts []string, total int) string {
	if total > len(parts) {
		parts = append(parts, fmt.Sprintf("and %d more", total-len(parts)))
	}
	return clip.Bytes(strings.Join(parts, ", "), 1000)
}
