package script

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

// examples lists the project's own scenario files, and those that they include.
func examples(t testing.TB) []string {
	top, _ := filepath.Glob("../../scenarios/*.yaml")
	below, _ := filepath.Glob("../../scenarios/*/*.yaml")
	require.NotEmpty(t, below)
	return append(top, below...)
}

func validator(t *testing.T) func(text string) error {
	var s jsonschema.Schema
	require.NoError(t, json.Unmarshal(Schema(), &s))
	resolved, err := s.Resolve(nil)
	require.NoError(t, err)
	return func(text string) error {
		var document any
		require.NoError(t, yaml.Unmarshal([]byte(text), &document), text)
		return resolved.Validate(document)
	}
}

func TestTheSchemaAgreesWithLoad(t *testing.T) {
	t.Parallel()
	validate := validator(t)
	assert.NoError(t, validate(everyOption))
	for written := range shapes {
		assert.True(t, validate(inTask(written)) == nil, written)
	}
	for _, file := range examples(t) {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.True(t, validate(string(text)) == nil, file)
	}
	for _, wrong := range []string{"android: {}", "android: {deviceID: a}\n" + oneStep, inTask("- aiTpa: a"), inTask("- {aiTap: a, Tap: b}"),
		inTask("- {aiScroll: a, direction: dwon}"), inTask("- {aiWaitFor: a, timeout: soon}"), inTask("- {if: a, then: [aiTpa: a]}")} {
		assert.Error(t, validate(wrong), wrong)
	}
}

func TestTheExamplesLoadCleanly(t *testing.T) {
	t.Parallel()
	files, err := Expand([]string{"../../scenarios"})
	require.NoError(t, err)
	for _, file := range files {
		all, err := LoadAll(file, Options{LookupEnv: func(name string) (string, bool) {
			if IsSecretName(name) {
				return "x", true
			}
			return "", false
		}})
		require.NoError(t, err)
		assert.Empty(t, all[0].Warnings)
	}
}
