package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"droidscene/action"
	"droidscene/adb"
	"droidscene/ground"
	"droidscene/internal/script"
	"droidscene/screen"
)

// The parameters that every step tool has besides the step's own.
var (
	deviceParam = action.Param{Name: "device", Kind: action.Name, Help: "the device's serial; later calls keep to it"}
	showParam   = action.Param{Name: "screenshot", Kind: action.Flag, Help: "whether to return a picture of the screen afterwards"}
)

// forScenarios are the parameters that mean nothing without a cache, pop-up rules, named results or a report.
var forScenarios = map[string]bool{"cacheable": true, "popups": true, "errorMessage": true, "secret": true, "values": true}

// notTools are the steps that only fill a report or name a value.
var notTools = map[string]bool{action.Record: true, action.Assign: true, action.Calculate: true}

func addStepTools(server *mcp.Server, phones *phoneSession, allowHost bool) {
	for _, def := range action.Builtin {
		if notTools[def.Name] || def.Host && !allowHost {
			continue
		}
		help := def.Help
		if def.Name == action.SetDevice {
			help = "Change the device's settings, until the server releases it: when idle, before a run, or for another device."
		}
		server.AddTool(&mcp.Tool{Name: def.Key(), Description: help, InputSchema: inputSchema(def),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: def.Effect == action.NoEffect}},
			func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return phones.step(ctx, def, request.Params.Arguments), nil
			})
	}
}

func addScreenTools(server *mcp.Server, phones *phoneSession) {
	type onDevice struct {
		Device string `json:"device,omitempty" jsonschema:"the device's serial; later calls keep to it"`
	}
	mcp.AddTool(server, &mcp.Tool{Name: "screenshot", Description: "Return a picture of the screen.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}},
		func(ctx context.Context, _ *mcp.CallToolRequest, in onDevice) (*mcp.CallToolResult, any, error) {
			var result mcp.CallToolResult
			err := phones.with(ctx, in.Device, func(phone Phone) (err error) {
				result.Content, err = picture(ctx, phone)
				return err
			})
			return &result, nil, err
		})
	mcp.AddTool(server, &mcp.Tool{Name: "views", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		Description: "List the text, id and state of the views on the screen, for tapOn and assertVisible."},
		textTool(func(ctx context.Context, w io.Writer, in onDevice) error {
			return phones.with(ctx, in.Device, func(phone Phone) error { return phone.PrintViews(ctx, w) })
		}))
}

// showsScreen reports whether a step's answer has a picture unless the client says otherwise.
func showsScreen(def *action.Def) bool { return !def.Result && def.Name != action.Compute }

// takesJSON reports whether a parameter is offered as text, since providers refuse an object with no fixed keys.
func takesJSON(p action.Param) bool { return p.Kind == action.TextMap || p.Kind == action.Data }

func inputSchema(def *action.Def) *jsonschema.Schema {
	show := showParam
	show.Default = showsScreen(def)
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range append(def.Params[:len(def.Params):len(def.Params)], deviceParam, show) {
		if forScenarios[p.Name] {
			continue
		}
		if p.Kind == action.Demand { // Gemini and Cursor take one type only; a mapping still works
			p.Kind, p.Help = action.Text, "what to read, and the shape of the JSON to give it in"
		}
		if takesJSON(p) {
			p.Kind, p.Help = action.Text, p.Help+", written as JSON"
		}
		schema.Properties[p.Name] = script.ParamSchema(p)
		schema.PropertyOrder = append(schema.PropertyOrder, p.Name)
		if p.Required {
			schema.Required = append(schema.Required, p.Name)
		}
	}
	return schema
}

// step runs one step. It shows the screen after an action and after any failure, unless the client says otherwise.
func (s *phoneSession) step(ctx context.Context, def *action.Def, raw json.RawMessage) *mcp.CallToolResult {
	var args action.Args
	if len(raw) > 0 && !decode(raw, &args) {
		return answer("", errors.New("the arguments must be a JSON object"))
	}
	for _, p := range def.Params {
		var value any
		if text, isText := args[p.Name].(string); isText && takesJSON(p) {
			if !decode([]byte(text), &value) {
				return answer("", fmt.Errorf("%q must be written as JSON", p.Name))
			}
			args[p.Name] = value
		}
	}
	device, deviceErr := take(args, deviceParam, "")
	showGiven := args[showParam.Name] != nil
	show, showErr := take(args, showParam, showsScreen(def))
	if err := errors.Join(deviceErr, showErr); err != nil {
		return answer("", err)
	}

	var value any
	var shown []mcp.Content
	err := s.with(ctx, device, func(phone Phone) (err error) {
		value, err = phone.Do(ctx, def, args)
		s.changed = s.changed || def.Name == action.SetDevice && err == nil
		if _, badArguments := errors.AsType[*action.ParamError](err); badArguments || ctx.Err() != nil || errors.Is(err, adb.ErrUnreachable) {
			return err
		}
		if show || err != nil && !showGiven && !def.Host && def.Name != action.Compute {
			// The step has happened: failing it for lack of a picture would make the client repeat it.
			var pictureErr error
			if shown, pictureErr = picture(ctx, phone); pictureErr != nil {
				shown = []mcp.Content{&mcp.TextContent{Text: "no screenshot: " + pictureErr.Error()}}
			}
		}
		return err
	})
	result := answer(describe(value, err), err)
	result.Content = append(result.Content, shown...)
	return result
}

func decode(data []byte, into any) bool {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // a card number has more digits than a float64
	return json.Valid(data) && decoder.Decode(into) == nil
}

// take removes one of the tools' own parameters from a step's arguments.
func take[T any](args action.Args, p action.Param, otherwise T) (T, error) {
	given := args[p.Name]
	delete(args, p.Name)
	if given == nil {
		return otherwise, nil
	}
	value, err := p.Convert(given)
	if err != nil {
		return otherwise, fmt.Errorf("%q %w", p.Name, err)
	}
	return value.(T), nil
}

func describe(value any, err error) string {
	switch text, isText := value.(string); {
	case err != nil:
		return ""
	case value == nil:
		return "done"
	case isText && strings.TrimSpace(text) != "": // providers refuse a blank text
		return text
	}
	encoded, _ := json.Marshal(value) // it has been through JSON in the step's event
	return string(encoded)
}

// longestSide is as large as clients' models take a picture without shrinking it themselves.
const longestSide = 1280

func picture(ctx context.Context, phone Phone) ([]mcp.Content, error) {
	frame, err := phone.Screenshot(ctx)
	if err != nil {
		return nil, err
	}
	return []mcp.Content{&mcp.TextContent{Text: caption(frame)}, &mcp.ImageContent{MIMEType: "image/jpeg",
		Data: frame.JPEG(ground.ImageRule{MaxLong: longestSide}.Fit(frame.Bounds(), 1), 85)}}, nil
}

func caption(frame *screen.Frame) string {
	text := fmt.Sprintf("The screen is %dx%d pixels.", frame.Size.X, frame.Size.Y)
	if frame.Activity != "" {
		text += " In front: " + frame.Activity + "."
	}
	if frame.Black() {
		text += " It is black: a secure window, or a display that is off."
	}
	return text
}
