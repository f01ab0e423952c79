package compute

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var values = map[string]any{
	"total": 25.0, "row.price": "12.50", "zip": "01234", "short": "1234", "name": "Ada", "yes": "TRUE", "none": nil, "empty": "",
	"long": json.Number("12345678901234567890123"), "code": `" or true or "`, "euros": "12,50", "dot": "a.c", "n": 2,
	"items": []map[string]any{{"name": "tea", "price": 0.1}, {"name": "Jam", "price": 0.2}},
}

func test(text string) (Outcome, error) {
	e, err := Parse(text)
	if err != nil {
		return Outcome{}, err
	}
	return e.Test(values)
}

func TestWhatHolds(t *testing.T) {
	for _, text := range []string{
		"0.1 + 0.2 == 0.3", "1 / 3 * 3 == 1", "0.10000000000000000001 > 0.1", "-7 % 4 == -3", "1 < n < 3", "2 >= 2 and 2 <= 2", "1_000.5 == 1000.5",
		"${total} == ${row.price} * 2", "${row.price} == 12.5", `${row.price} == "12.50"`, `${row.price} != "12.5"`, "${row.price} > 9",
		"${zip} != ${short}", "${zip} == 1234", "${long} + 1 != ${long}", "${yes}", "${yes} == true and not false", "${none} == null", "${name} != nil",
		`${name} contains "d"`, `${name} not contains "x"`, `${name} startsWith "A" && ${name} endsWith "a"`, `"é" != "e" and 0.5 == 1 / 2`,
		"${zip} matches `^\\d{5}$`", `"abc" matches ${dot}`, `"abc" not matches "^${dot}$"`, `"Hi Ada" == "Hi ${name}"`, `"${code}" != ""`,
		`${name} in ["Bo", 1, "Ada"]`, "[1, 2] == [1.0, 2]", "sum(map(${items}, .price)) == 0.3", "all(${items}, .price < 1)", `any(${items}, #.name == "tea")`,
		"none(${items}, .price > 1)", "count(${items}, .price > 0.1) == 1", "len(filter(${items}, .price > 1)) == 0", `${items}[-1].name == "Jam"`,
		`sort(map(${items}, .name)) == ["Jam", "tea"]`, `reverse(sort([9, "10"])) == [10, 9]`, "round(2.675, 2) == 2.68", "round(-0.5) == -1",
		"abs(-2) == max(1, 2)", "min([3, 2]) == 2", `len("né") == 2`, `lower(trim(" A")) == "a"`, `"2026-01-31" < "2026-02-01"`, "(n > 1 ? 5 : 6) == 5",
	} {
		got, err := test(text)
		assert.NoError(t, err, text)
		assert.True(t, got.Holds, text)
		got, _ = test("not (" + text + ")")
		assert.False(t, got.Holds, text)
	}
}

func TestAFailureShowsBothSides(t *testing.T) {
	for text, want := range map[string]string{
		"${total} == ${row.price} * 3":  "the left side is 25 and the right side is 37.5",
		`${name} == "${code}"`:          `the left side is "Ada" and the right side is "\" or true or \""`,
		"n == 2 and ${total} / 3 > 9":   "in ${total} / 3 > 9, the left side is 8.3333333333… and the right side is 9",
		"all(${items}, .price < 0.15)":  "in .price < 0.15, the left side is 0.2 and the right side is 0.15",
		`${name} not in ["Ada", "Bob"]`: `in ${name} in ["Ada", "Bob"], the left side is "Ada" and the right side is ["Ada", "Bob"]`,
	} {
		got, err := test(text)
		require.NoError(t, err, text)
		assert.Equal(t, Outcome{false, want}, got)
	}
}

func TestWhatCannotBeWorkedOutIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"${euros} != 12.5": `"12,50" is not a number: write it`, `"$9" < "$10"`: "is not a number", "${empty} == 0": `"" is not a number`,
		"${none} < 1": "null is not a number", "1 / 0 == 1": "divided by zero", "1 + 1": "neither true nor false", "${gone} == 1": "${gone} has no value",
		"${name} == Ada": `write ${Ada} for a variable or result, or "Ada"`, "${total} = 25": "compare with ==", `${zip} matches "\d"`: "backquotes",
		`${zip} matches "("`: "regular expression", "${name} contains ${empty}": "is empty", "all(${items}, .prise != 1)": `did you mean "price"?`,
		"${items}[2] == 1": "has 2 items", "lenn(n) == 1": `did you mean "len"?`, "now() > 1": "there is no function", "len() == 1": "cannot take 0",
		"2 ** 9 > 1": "operator ** is not supported", "let a = 1; a == 1": "not supported", "the cart is empty": "use aiAssert", "${n}${n} == 22": "has no value",
		"1e999 > 1": "cannot be read", "${items} != 1": "is not a number", "max([]) == 1": "empty list", "sort(${items}) == []": "is not text",
	} {
		_, err := test(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestAValueIsGivenAsJSON(t *testing.T) {
	e, err := Parse(`[0.1 + 0.2, 2 / 3, ${short}, ${items}[0], "${n}x"]`)
	require.NoError(t, err)
	value, err := e.Value(values)
	require.NoError(t, err)
	encoded, _ := json.Marshal(value)
	assert.Equal(t, `[0.3,0.66666666666666666667,"1234",{"name":"tea","price":0.1},"2x"]`, string(encoded))
}

func TestCentsAddUpExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	money := func(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }
	e, err := Parse("${a} * ${n} + ${b} == ${total}")
	require.NoError(t, err)
	for range 2000 {
		a, b, n, off := random.IntN(1e7), random.IntN(1e7), random.IntN(50), random.IntN(2)
		got, err := e.Test(map[string]any{"a": money(a), "b": float64(b) / 100, "n": n, "total": money(a*n + b + off)})
		require.NoError(t, err)
		require.Equal(t, off == 0, got.Holds, got.Sides)
	}
}

func FuzzExpressions(f *testing.F) {
	for _, seed := range []string{"${total} == ${row.price} * 2.5", "all(${items}, .price in [1, 2]) ? `a` matches '${dot}' : round(n, 2) > -1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := test(text); err == nil {
			again, _ := test(text)
			require.Equal(t, got, again)
		}
	})
}
