package loop

import (
	"context"
	"errors"
	"strings"

	"droidscene/action"
	"droidscene/internal/compute"
	"droidscene/internal/data"
	"droidscene/internal/host"
	"droidscene/internal/secret"
	"droidscene/internal/web"
)

// A SecretResult is the result of a step with "secret: true". It prints, and is written as JSON, without its value.
type SecretResult struct{ value func() any }

// Reveal returns the result itself.
func (s SecretResult) Reveal() any { return s.value() }

func (SecretResult) String() string { return data.Hidden }

// MarshalText keeps the value out of JSON.
func (SecretResult) MarshalText() ([]byte, error) { return []byte(data.Hidden), nil }

// dataSteps runs the steps that need no screen.
type dataSteps struct {
	secrets   *secret.Values
	redactor  *secret.Redactor
	allowHost bool
}

func (d dataSteps) http(ctx context.Context, m *move) error {
	response, err := web.Send(ctx, m.call, d.secrets)
	if response != nil {
		plain, _ := data.Plain(response) // it is made of JSON's types
		m.value = resultOf(m.call, plain)
	}
	if status, ok := errors.AsType[*web.StatusError](err); ok {
		return d.withOutput(m.call, err, status.Body)
	}
	return err
}

func (d dataSteps) runHost(ctx context.Context, m *move) error {
	if !d.allowHost {
		return errors.New("runHost runs a program on this computer; allow that with --allow-host, or in Go with Options.AllowHost")
	}
	output, err := host.Run(ctx, m.call, d.secrets)
	if exit, ok := errors.AsType[*host.ExitError](err); ok {
		return d.withOutput(m.call, err, exit.Stderr)
	} else if err == nil {
		m.value = resultOf(m.call, output)
	}
	return err
}

func resultOf(call action.Call, value any) any {
	if call.Flag("secret") {
		return SecretResult{func() any { return value }}
	}
	return value
}

// withOutput adds what a server or program said to its error, unless that is secret.
func (d dataSteps) withOutput(call action.Call, err error, output string) error {
	if call.Flag("secret") {
		return err
	}
	return errors.New(withReason(err.Error(), cut(d.redactor.Text(strings.TrimSpace(output)))))
}

func (d dataSteps) assign(_ context.Context, call action.Call) (any, error) {
	return data.Plain(call.Args["value"])
}

// expression reads a call's expression and values, and reports whether a secret is among those.
func (d dataSteps) expression(call action.Call) (e *compute.Expression, values map[string]any, hasSecret bool, err error) {
	given, _ := data.Plain(call.Args["values"]) // Bind has checked it
	given, _ = data.Map(given, func(text string) (any, error) {
		revealed, found := d.secrets.Reveal(text, nil)
		hasSecret = hasSecret || found
		return revealed, nil
	})
	values, isMapping := given.(map[string]any)
	if !isMapping && given != nil {
		return nil, nil, false, errors.New(`"values" must be a mapping of names to values`)
	} else if !isMapping {
		values = map[string]any{}
	}
	if e, err = compute.Parse(call.Text("expression")); err != nil {
		return nil, nil, false, err
	}
	for _, name := range e.References {
		if _, bound := values[name]; bound {
			continue
		}
		if revealed, found := d.secrets.Reveal("${"+name+"}", nil); found {
			values[name], hasSecret = revealed, true
		}
	}
	return e, values, hasSecret, nil
}

func (d dataSteps) assert(_ context.Context, call action.Call) (any, error) {
	e, values, hasSecret, err := d.expression(call)
	if err != nil {
		return nil, err
	}
	outcome, err := e.Test(values)
	if hasSecret { // what is worked out from a secret cannot be recognised, and so not redacted
		if outcome.Sides = "its values are not shown, since one is a secret"; err != nil {
			err = errors.New("the expression cannot be worked out; " + outcome.Sides)
		}
	}
	if err == nil && !outcome.Holds {
		err = &AssertionError{Statement: call.Text("expression"), Reason: outcome.Sides, Message: call.Text("errorMessage")}
	}
	return nil, err
}

func (d dataSteps) calculate(_ context.Context, call action.Call) (any, error) {
	e, values, hasSecret, err := d.expression(call)
	if err != nil {
		return nil, err
	} else if hasSecret {
		return nil, errors.New("calculate cannot use a secret, since its result is kept")
	}
	return e.Value(values)
}
