package adapters

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"droidscene/adapters/chat"
	"droidscene/ground"
)

// Config is every model setting.
type Config struct {
	Default     Slot   // locates, and does whatever has no slot of its own
	Planning    *Slot  // plans; it inherits nothing from Default
	Insight     *Slot  // answers queries and assertions; it inherits nothing
	ReplanLimit int    // 0 leaves it to the planner's family
	Language    string // of the models' notes; empty follows the user's words
}

// A Slot is the settings of one model. NewSlot gives the defaults.
type Slot struct {
	chat.Endpoint
	Family      string             // empty for a model that only answers queries, or with Coords
	Coords      *ground.Convention // for an unlisted model, or in place of its family's
	MaxPixels   int                // the largest picture that the server leaves alone; 0 leaves it to the family
	MaxTokens   *int               // a reply's length; 0 sends no cap, and nil leaves it to the family
	Temperature *float64
	Reasoning   Reasoning
	NoJSONMode  bool
	ExtraBody   map[string]any // beats every other field; nil removes one
	Prompt      string         // replaces a custom planner's prompt
}

// NewSlot returns the default settings for a model.
func NewSlot(model, family, baseURL, apiKey string) Slot {
	return Slot{Family: family, Endpoint: chat.Endpoint{Model: model, BaseURL: baseURL, APIKey: apiKey,
		Timeout: 3 * time.Minute, Retries: 3, RateLimitWait: 2 * time.Minute, RetryInterval: 250 * time.Millisecond, Settings: defaultPrefix}}
}

const defaultPrefix = "MIDSCENE_MODEL_"

// olderNames stand in for the default slot's settings.
var olderNames = map[string]string{
	defaultPrefix + "BASE_URL":         "OPENAI_BASE_URL",
	defaultPrefix + "API_KEY":          "OPENAI_API_KEY",
	defaultPrefix + "INIT_CONFIG_JSON": "MIDSCENE_OPENAI_INIT_CONFIG_JSON",
	defaultPrefix + "HTTP_PROXY":       "MIDSCENE_OPENAI_HTTP_PROXY",
	defaultPrefix + "SOCKS_PROXY":      "MIDSCENE_OPENAI_SOCKS_PROXY",
}

// ConfigFromEnv reads the settings, and reports all that are wrong. With no
// model named, the error wraps ErrNotConfigured.
func ConfigFromEnv(getenv func(string) string) (Config, error) {
	e := &environment{getenv: getenv}
	c := Config{ReplanLimit: e.count("MIDSCENE_REPLANNING_CYCLE_LIMIT", 0), Language: e.text("MIDSCENE_PREFERRED_LANGUAGE")}
	main := e.slot(defaultPrefix)
	if main == nil {
		return c, fmt.Errorf("%w: set MIDSCENE_MODEL_NAME, MIDSCENE_MODEL_FAMILY, MIDSCENE_MODEL_BASE_URL and MIDSCENE_MODEL_API_KEY (see docs/models.md)", ErrNotConfigured)
	}
	if c.Default = *main; main.Family == "" {
		c.Default.Family = e.olderFamily()
	}
	c.Planning, c.Insight = e.slot("MIDSCENE_PLANNING_MODEL_"), e.slot("MIDSCENE_INSIGHT_MODEL_")
	return c, errors.Join(e.errs...)
}

type environment struct {
	getenv func(string) string
	errs   []error
}

func (e *environment) slot(prefix string) *Slot {
	s := NewSlot(e.text(prefix+"NAME"), e.text(prefix+"FAMILY"), e.text(prefix+"BASE_URL"), e.text(prefix+"API_KEY"))
	if s.Model == "" {
		return nil
	}
	if s.BaseURL == "" {
		e.fail(prefix+"BASE_URL", "is not set: give the address of the API that serves %s, such as http://127.0.0.1:8080/v1", s.Model)
	}
	if _, err := FindFamily(s.Family); s.Family != "" && err != nil {
		e.errs = append(e.errs, fmt.Errorf("%sFAMILY: %w", prefix, err))
	}
	s.Settings = prefix
	s.Proxy = cmp.Or(e.text(prefix+"HTTP_PROXY"), e.text(prefix+"SOCKS_PROXY"))
	s.Headers = e.headers(prefix + "INIT_CONFIG_JSON")
	s.Timeout = e.millis(prefix+"TIMEOUT", s.Timeout)
	s.Retries = e.count(prefix+"RETRY_COUNT", s.Retries)
	s.RetryInterval = e.millis(prefix+"RETRY_INTERVAL", s.RetryInterval)
	s.RateLimitWait = e.millis(prefix+"RATE_LIMIT_WAIT", s.RateLimitWait)
	s.MaxPixels = e.count(prefix+"MAX_PIXELS", 0)
	if tokens := e.count(prefix+"MAX_TOKENS", -1); tokens >= 0 {
		s.MaxTokens = &tokens
	}
	s.Temperature = e.number(prefix + "TEMPERATURE")
	s.Reasoning = Reasoning{Effort: e.text(prefix + "REASONING_EFFORT"), Budget: e.count(prefix+"REASONING_BUDGET", 0),
		Mode: choose(e, prefix+"REASONING_ENABLED", "true, false or default",
			map[string]ReasoningMode{"true": ReasoningOn, "1": ReasoningOn, "false": ReasoningOff, "0": ReasoningOff, "default": ReasoningDefault})}
	s.NoJSONMode = choose(e, prefix+"RESPONSE_FORMAT", "auto or none", map[string]bool{"auto": false, "none": true})
	s.ExtraBody = e.object(prefix + "EXTRA_BODY_JSON")
	if _, given := s.ExtraBody["messages"]; given || s.ExtraBody["stream"] == true {
		e.fail(prefix+"EXTRA_BODY_JSON", `cannot set "messages" or turn "stream" on`)
	}
	if text := e.text(prefix + "COORDINATES"); text != "" {
		coords, err := ground.ParseConvention(text)
		if s.Coords = &coords; err != nil {
			e.fail(prefix+"COORDINATES", "is wrong: %v", err)
		}
	}
	s.Prompt = e.file(prefix + "PROMPT_FILE")
	return &s
}

func (e *environment) olderFamily() string {
	var names, families []string
	for _, old := range [][2]string{{"QWEN_VL", "qwen2.5-vl"}, {"QWEN3_VL", "qwen3-vl"}, {"DOUBAO_VISION", "doubao-vision"}, {"GEMINI", "gemini"}, {"VLM_UI_TARS", "vlm-ui-tars"}} {
		name, family := "MIDSCENE_USE_"+old[0], old[1]
		value := strings.ToLower(e.text(name))
		if value == "" || value == "0" || value == "false" {
			continue
		}
		if family == "vlm-ui-tars" && value != "1" {
			family = "vlm-ui-tars-doubao-1.5"
		}
		names, families = append(names, name), append(families, family)
	}
	if len(names) > 1 {
		e.fail(strings.Join(names, " and "), "are set together: keep one, or set MIDSCENE_MODEL_FAMILY")
	}
	return cmp.Or(families...)
}

func (e *environment) fail(name, format string, args ...any) {
	e.errs = append(e.errs, fmt.Errorf("%s %s", name, fmt.Sprintf(format, args...)))
}

func (e *environment) text(name string) string {
	value := strings.TrimSpace(e.getenv(name))
	if older := olderNames[name]; value == "" && older != "" {
		return e.text(older)
	}
	return value
}

func (e *environment) number(name string) *float64 {
	text := e.text(name)
	if text == "" {
		return nil
	}
	n, err := strconv.ParseFloat(text, 64)
	if inRange := n >= 0 && n <= math.MaxInt32; err != nil || !inRange {
		e.fail(name, "must be a number from 0 to %d, not %.40q", math.MaxInt32, text)
		return nil
	}
	return &n
}

func (e *environment) count(name string, otherwise int) int {
	n := e.number(name)
	if n == nil {
		return otherwise
	}
	if *n != math.Trunc(*n) {
		e.fail(name, "must be a whole number, not %v", *n)
	}
	return int(*n)
}

func (e *environment) millis(name string, otherwise time.Duration) time.Duration {
	return time.Duration(e.count(name, int(otherwise.Milliseconds()))) * time.Millisecond
}

func choose[T any](e *environment, name, want string, choices map[string]T) T {
	text := e.text(name)
	choice, ok := choices[strings.ToLower(text)]
	if !ok && text != "" {
		e.fail(name, "must be %s, not %.40q", want, text)
	}
	return choice
}

// object does not quote a bad value, which may hold a key.
func (e *environment) object(name string) (object map[string]any) {
	if text := e.text(name); text != "" {
		if err := json.Unmarshal([]byte(text), &object); err != nil {
			e.fail(name, "must be a JSON object: %v", err)
		}
	}
	return object
}

func (e *environment) headers(name string) map[string]string {
	options := e.object(name)
	for _, key := range []string{"defaultHeaders", "extra_headers", "extraHeaders"} {
		if options[key] == nil {
			continue
		}
		given, ok := options[key].(map[string]any)
		if !ok {
			e.fail(name, "must have an object of names and values under %q", key)
		}
		headers := map[string]string{}
		for header, value := range given {
			if value != nil {
				headers[header] = fmt.Sprint(value)
			}
		}
		return headers
	}
	return nil
}

func (e *environment) file(name string) string {
	path := e.text(name)
	if path == "" {
		return ""
	}
	data, err := readFile(256<<10, path)
	text := strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(string(data), "\uFEFF"), "\r\n", "\n"))
	if err != nil {
		e.fail(name, "cannot be read: %v", err)
	} else if text == "" {
		e.fail(name, "names an empty file, %s", path)
	}
	return text
}
