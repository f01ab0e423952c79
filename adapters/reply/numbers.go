package reply

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"droidscene/ground"
)

// Numbers reads a list of numbers or numeric strings, or one string of numbers
// parted by commas and spaces. Of a list of lists it reads the first.
func Numbers(value any) ([]float64, error) {
	var items []any
	switch v := firstList(value).(type) {
	case []any:
		items = v
	case string:
		for _, field := range strings.Fields(strings.ReplaceAll(v, ",", " ")) {
			items = append(items, field)
		}
	}
	numbers := make([]float64, len(items))
	for i, item := range items {
		text := fmt.Sprint(item)
		if decimal.FindString(text) != text {
			return nil, fmt.Errorf("%w: %.40q is not a number", ground.ErrMalformed, text)
		}
		var err error
		if numbers[i], err = strconv.ParseFloat(text, 64); err != nil {
			return nil, fmt.Errorf("%w: %.40q is not a number", ground.ErrMalformed, text)
		}
	}
	return numbers, nil
}

var plainNumber = regexp.MustCompile(`\A(?:\+|(-))?0*(\d+\.\d+|\d+|\.\d+)([eE][-+]?\d+)?\z`)

// Number reads one decimal number: as a float64 if it has at most 15 digits, and otherwise as a json.Number, so that it is never rounded.
func Number(text string) (value any, ok bool) {
	const exactDigits = 15
	m := plainNumber.FindStringSubmatch(text)
	if m == nil {
		return nil, false
	}
	sign, digits, exponent := m[1], m[2], m[3]
	n, err := strconv.ParseFloat(text, 64)
	if err == nil && len(strings.TrimLeft(strings.Replace(digits, ".", "", 1), "0")) <= exactDigits {
		return n, true
	}
	if digits[0] == '.' {
		digits = "0" + digits
	}
	return json.Number(sign + digits + exponent), err == nil
}

var decimal = regexp.MustCompile(`-?\d*\.?\d+(?:e[-+]\d+)?`)

// NumbersIn reads every number in a value's text, whatever stands between them.
func NumbersIn(value any) ([]float64, error) {
	items, isList := firstList(value).([]any)
	if !isList {
		items = []any{value}
	}
	var found []any
	for _, item := range items {
		text, isText := item.(string)
		if !isText {
			found = append(found, item)
		}
		for _, number := range decimal.FindAllString(text, -1) {
			found = append(found, number)
		}
	}
	return Numbers(found)
}

func firstList(value any) any {
	if list, _ := value.([]any); len(list) > 0 {
		if inner, nested := list[0].([]any); nested {
			return inner
		}
	}
	return value
}
