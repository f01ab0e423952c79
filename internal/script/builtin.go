package script

import (
	"fmt"
	"hash/fnv"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/brianvoe/gofakeit/v7"

	"droidscene/event"
	"droidscene/internal/suggest"
)

// A Run is what ${run.…}, ${device.…} and ${random.…} come from.
type Run struct {
	ID          string
	Device      event.Device
	DeviceIndex int
	Seed        uint64
}

func (run Run) values() map[string]map[string]any {
	d := run.Device
	return map[string]map[string]any{
		"run":    {"id": run.ID},
		"device": {"serial": d.Serial, "index": run.DeviceIndex, "model": d.Model, "api": d.API, "release": d.Release},
	}
}

const keyRandom = "random"

// builtins check the fields of the names that every scenario has.
var builtins = map[string]func(fields []string) error{
	"run":    oneOf(Run{}.values()["run"]),
	"device": oneOf(Run{}.values()["device"]),
	keyRandom: func(fields []string) error {
		if randomKind(fields[0]) != nil {
			return nil
		}
		return unknownField(fields[0], append(slices.Sorted(maps.Keys(randomKinds)), "digits6", "letters8"))
	},
}

func oneOf(values map[string]any) func([]string) error {
	return func(fields []string) error {
		if _, known := values[strings.Join(fields, ".")]; known {
			return nil
		}
		return unknownField(strings.Join(fields, "."), slices.Sorted(maps.Keys(values)))
	}
}

func unknownField(field string, known []string) error {
	if hint := suggest.Hint(field, known); hint != "" {
		return fmt.Errorf("there is no such value%s", hint)
	}
	return fmt.Errorf("there is no such value; use one of %s", strings.Join(known, ", "))
}

type faker = gofakeit.Faker

func username(f *faker) string { return strings.ToLower(f.LetterN(6)) + f.DigitN(6) }

// An address or a number must reach nobody: example.com and 555-01xx are set aside for that.
var randomKinds = map[string]func(*faker) string{
	"email":     func(f *faker) string { return username(f) + "@example.com" },
	"phone":     func(f *faker) string { return "+120255501" + f.DigitN(2) },
	"number":    func(f *faker) string { return strconv.Itoa(f.Number(100_000, 999_999)) },
	"username":  username,
	"name":      (*faker).Name,
	"firstName": (*faker).FirstName,
	"lastName":  (*faker).LastName,
	"city":      (*faker).City,
	"country":   (*faker).Country,
	"color":     (*faker).SafeColor,
	"word":      (*faker).NounConcrete,
	"uuid":      (*faker).UUID,
}

var sizedKind = regexp.MustCompile(`^(digits|letters)([1-9]\d{0,2})$`)

// randomKind returns nil if there is no such kind.
func randomKind(kind string) func(*faker) string {
	match := sizedKind.FindStringSubmatch(kind)
	if match == nil {
		return randomKinds[kind]
	}
	size, _ := strconv.ParseUint(match[2], 10, 32)
	if match[1] == "digits" {
		return func(f *faker) string { return f.DigitN(uint(size)) }
	}
	return func(f *faker) string { return strings.ToLower(f.LetterN(uint(size))) }
}

// randomValue depends on nothing but its arguments, so a step that is skipped or added changes no other value.
func randomValue(seed uint64, scenario string, fields []string) string {
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%d %q %q", seed, scenario, fields)
	return randomKind(fields[0])(gofakeit.New(hash.Sum64() | 1)) // 0 would ask for a random seed
}
