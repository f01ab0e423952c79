package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"droidscene/action"
	"droidscene/adapters"
	"droidscene/adb"
	"droidscene/internal/env"
)

// Connect makes an agent from the environment, as the command line does: the
// only device or the one in ANDROID_SERIAL, and the model of MIDSCENE_MODEL_*
// if there is one. Close leaves the device as it was found.
func Connect(ctx context.Context, o Options) (*Agent, error) { return ConnectWith(ctx, env.Getenv, o) }

// ConnectWith is Connect with another source of variables.
func ConnectWith(ctx context.Context, getenv func(string) string, o Options) (*Agent, error) {
	models, err := adapters.FromEnv(getenv, nil)
	if err != nil && !errors.Is(err, adapters.ErrNotConfigured) {
		return nil, err
	}
	server, err := adb.ServerFromEnv(getenv)
	if err != nil {
		return nil, err
	}
	listings, err := server.Devices(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := adb.Choose(listings, server.Serial)
	if err != nil {
		return nil, err
	}
	dev, err := server.Open(ctx, chosen.Serial, adb.Options{Notice: func(text string) { o.Events.Notify("%s", text) }})
	if err != nil {
		return nil, err
	}
	a := New(dev, models, o)
	a.onClose(func() {
		if err := dev.Close(context.WithoutCancel(ctx)); err != nil {
			o.Events.Warn("%s", a.Redact(err.Error()))
		}
	})
	return a, nil
}

// Run runs any step by its name, with the arguments that it takes in YAML.
func (a *Agent) Run(ctx context.Context, name string, args action.Args) (any, error) {
	call, err := a.Bind(name, args)
	if err != nil {
		return nil, err
	}
	return a.Do(ctx, Step{Call: call})
}

func (a *Agent) try(ctx context.Context, name string, args action.Args) error {
	_, err := a.Run(ctx, name, args)
	return err
}

// Launch opens an app by its name, package or component, or a URL.
func (a *Agent) Launch(ctx context.Context, app string) error {
	return a.try(ctx, action.Launch, action.Args{"uri": app})
}

// Act has the model plan and act until it says that the goal is met.
func (a *Agent) Act(ctx context.Context, goal string) error {
	return a.try(ctx, action.Act, action.Args{"prompt": goal})
}

// Tap taps what the words describe.
func (a *Agent) Tap(ctx context.Context, target string) error {
	return a.try(ctx, action.Tap, action.Args{"locate": target})
}

// Input replaces the text of the field that the words describe.
func (a *Agent) Input(ctx context.Context, field, text string) error {
	return a.try(ctx, action.Input, action.Args{"locate": field, "value": text})
}

// Assert returns an error that wraps an *AssertionError unless the statement is true of the screen.
func (a *Agent) Assert(ctx context.Context, statement string) error {
	return a.try(ctx, action.Assert, action.Args{"prompt": statement})
}

// WaitFor waits until the statement is true of the screen.
func (a *Agent) WaitFor(ctx context.Context, statement string, timeout time.Duration) error {
	return a.try(ctx, action.WaitFor, action.Args{"prompt": statement, "timeout": timeout})
}

// Query reads a value of type T off the screen. For a struct, slice or map the
// model is given T's JSON Schema, and an answer that does not fit it is an error.
func Query[T any](ctx context.Context, a *Agent, question string) (result T, err error) {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		return result, fmt.Errorf("cannot ask for a %v: %w", reflect.TypeFor[T](), err)
	}
	name, simple := map[string]string{"boolean": action.Boolean, "number": action.NumberQuery, "integer": action.NumberQuery, "string": action.String}[schema.Type]
	if !simple {
		shape, _ := json.Marshal(schema)
		name, question = action.Query, question+"\nThe data must fit this JSON Schema: "+string(shape)
	}
	value, err := a.Run(ctx, name, action.Args{"prompt": question})
	if err != nil {
		return result, err
	}
	encoded, _ := json.Marshal(value)
	resolved, err := schema.Resolve(nil)
	if err == nil && value == nil {
		err = errors.New("it is null")
	}
	var plain any // the validator knows no json.Number, so it gets a rounded copy
	if err == nil {
		err = json.Unmarshal(encoded, &plain)
	}
	if err == nil {
		err = resolved.Validate(plain)
	}
	if err == nil {
		err = json.Unmarshal(encoded, &result)
	}
	if err != nil {
		return *new(T), fmt.Errorf("the model's answer %s is not a %v: %w", cut(string(encoded)), reflect.TypeFor[T](), err)
	}
	return result, nil
}
