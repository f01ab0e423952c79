package script

import (
	"slices"
	"strings"
	"time"

	"droidscene/action"
)

func put(m *map[string]string, key, text string) {
	if *m == nil {
		*m = map[string]string{}
	}
	(*m)[key] = text
}

// settings reads the options among pairs, and warns of keys that are neither options nor others.
func (r *reader) settings(pairs []pair, options []option, others ...string) {
	for _, p := range pairs {
		if o, known := findOption(options, p.key.text); known {
			r.setting(o, p.value)
		} else if !slices.Contains(others, p.key.text) {
			r.ignore(p.key, append(optionNames(options), others...))
		}
	}
}

func (r *reader) setting(o option, n *node) {
	entries, isMap := o.into.(*map[string]string)
	later, isStep := o.into.(**node)
	switch {
	case n.isNull():
	case isStep:
		*later = n
	case isMap:
		for _, p := range r.mapping(n, o.Name) {
			r.entry(o, entries, p)
		}
	case o.fields != nil && (n.isMapping() || o.Kind != action.Flag):
		if o.Kind == action.Flag {
			store(o.into, true)
		}
		r.settings(r.mapping(n, o.Name), o.fields)
	case o.secret:
		store(o.into, r.reveal(n, o.Name))
	default:
		errorsBefore := r.errorCount
		v := value[any](r, n, o.Param)
		if v == nil || r.errorCount > errorsBefore {
			return
		}
		store(o.into, v)
	}
}

func (r *reader) entry(o option, into *map[string]string, p pair) {
	key := p.key.text
	if !o.secret {
		if keys := append(action.Builtin.Spellings(), "default"); o.Name == "aiContexts" && !slices.Contains(keys, key) {
			r.ignore(p.key, keys)
		}
		put(into, key, r.text(p.value, key))
		return
	}
	text := r.reveal(p.value, key)
	if strings.HasSuffix(key, "_FILE") && text != "" {
		text, _ = r.locate(p.value, text)
	}
	put(into, key, text)
}

func store(into, v any) {
	switch p := into.(type) {
	case func(any):
		p(v)
	case *string:
		*p = v.(string)
	case *[]string:
		*p = v.([]string)
	case *bool:
		*p = v.(bool)
	case **bool:
		*p = new(v.(bool))
	case *float64:
		*p = v.(float64)
	case *int:
		*p = int(v.(float64))
	case **int:
		*p = new(int(v.(float64)))
	case **time.Duration:
		*p = new(millis(v.(float64)))
	case *time.Duration:
		*p = millis(v.(float64))
	}
}
