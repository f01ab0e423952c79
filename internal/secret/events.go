package secret

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"droidscene/event"
)

// Value redacts every string in value, at any depth, and replaces a number that
// is a secret. The value given is not changed, and is returned if it holds none.
func (r *Redactor) Value(value any) any {
	redacted, _ := r.redact(value)
	return redacted
}

// Holds reports whether any secret of the run is in a text or another value.
func (r *Redactor) Holds(value any) bool {
	_, changed := r.Run().redact(value)
	return changed
}

// Sink returns a sink that takes every secret of the run out of each event, and passes it on.
func (r *Redactor) Sink(next event.Sink) event.Sink {
	if r == nil || next == nil {
		return next
	}
	return func(e event.Event) {
		e.Body = r.Run().Value(e.Body)
		next(e)
	}
}

// Error returns err with a redacted message. errors.Is and errors.As still see through it.
func (r *Redactor) Error(err error) error {
	if err == nil || !r.Holds(err.Error()) {
		return err
	}
	return &redactedError{err, r.Run().Text(err.Error())}
}

type redactedError struct {
	err     error
	message string
}

func (e *redactedError) Error() string { return e.message }
func (e *redactedError) Unwrap() error { return e.err }

// identifiers are the fields of events that programs go by, and that never come from
// a device or a model. With the password "test", results must still go to test/out.json.
// Of a map, only the keys are spared. Every other field is redacted, new ones too.
var identifiers = map[reflect.Type][]string{
	reflect.TypeFor[event.Attempt]():     {"Values"},
	reflect.TypeFor[event.Device]():      {"Serial"},
	reflect.TypeFor[event.Exchange]():    {"Kind"},
	reflect.TypeFor[event.Frame]():       {"ID"},
	reflect.TypeFor[event.Job]():         {"File", "Serial"},
	reflect.TypeFor[event.Move]():        {"Name", "Args", "Before", "After"},
	reflect.TypeFor[event.NamedResult](): {"Name"},
	reflect.TypeFor[event.Options]():     {"FileName", "Output", "LogFile"},
	reflect.TypeFor[event.Place]():       {"File"},
	reflect.TypeFor[event.Step]():        {"Before", "After"},
	reflect.TypeFor[event.StepInfo]():    {"Name"},
}

func (r *Redactor) redact(value any) (_ any, changed bool) {
	if r == nil || value == nil {
		return value, false
	}
	if digits := printNumber(value); digits != "" {
		if label := r.Text(digits); label != digits {
			return label, true
		}
		return value, false
	}
	redacted, changed := r.walk(reflect.ValueOf(value), false)
	return redacted.Interface(), changed
}

// printNumber returns "" for anything but a number.
func printNumber(value any) string {
	switch n := value.(type) {
	case int, int32, int64, uint, uint32, uint64:
		return fmt.Sprint(n)
	case float64:
		return strconv.FormatFloat(n, 'f', -1, 64)
	case json.Number:
		if f, err := n.Float64(); err == nil && strings.ContainsAny(n.String(), ".eE") {
			return printNumber(f)
		}
		return n.String()
	}
	return ""
}

// walk returns v, or a copy of the same type if anything in it had to change.
func (r *Redactor) walk(v reflect.Value, identifier bool) (_ reflect.Value, changed bool) {
	switch v.Kind() {
	case reflect.String:
		if identifier || v.Type() == reflect.TypeFor[event.Status]() || v.Type() == reflect.TypeFor[event.Cause]() {
			break
		}
		if text := r.Text(v.String()); text != v.String() {
			return reflect.ValueOf(text).Convert(v.Type()), true
		}
	case reflect.Interface:
		if inner, changed := r.redact(v.Interface()); changed {
			return reflect.ValueOf(inner), true
		}
	case reflect.Pointer:
		if v.IsNil() {
			break
		}
		if inner, changed := r.walk(v.Elem(), false); changed {
			return copyOf(inner).Addr(), true
		}
	case reflect.Struct:
		return r.walkStruct(v)
	case reflect.Slice, reflect.Array:
		return r.walkList(v)
	case reflect.Map:
		return r.walkMap(v, identifier)
	}
	return v, false
}

func copyOf(v reflect.Value) reflect.Value {
	fresh := reflect.New(v.Type()).Elem()
	if v.Kind() == reflect.Slice {
		v = reflect.AppendSlice(fresh, v)
	}
	fresh.Set(v)
	return fresh
}

func (r *Redactor) walkStruct(v reflect.Value) (_ reflect.Value, changed bool) {
	spared := identifiers[v.Type()]
	for i := range v.NumField() {
		field := v.Type().Field(i)
		if !field.IsExported() {
			continue
		}
		if redacted, differs := r.walk(v.Field(i), slices.Contains(spared, field.Name)); differs {
			if !changed {
				v, changed = copyOf(v), true
			}
			v.Field(i).Set(redacted)
		}
	}
	return v, changed
}

func (r *Redactor) walkList(v reflect.Value) (_ reflect.Value, changed bool) {
	if v.Type().Elem().Kind() == reflect.Uint8 { // a picture
		return v, false
	}
	for i := range v.Len() {
		if redacted, differs := r.walk(v.Index(i), false); differs {
			if !changed {
				v, changed = copyOf(v), true
			}
			v.Index(i).Set(redacted)
		}
	}
	return v, changed
}

func (r *Redactor) walkMap(v reflect.Value, spareKeys bool) (_ reflect.Value, changed bool) {
	redacted := reflect.MakeMapWithSize(v.Type(), v.Len())
	for key, item := range v.Seq2() {
		key, keyDiffers := r.walk(key, spareKeys)
		item, itemDiffers := r.walk(item, false)
		redacted.SetMapIndex(key, item)
		changed = changed || keyDiffers || itemDiffers
	}
	if !changed {
		return v, false
	}
	return redacted, true
}
