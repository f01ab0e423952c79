package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"droidscene/action"
	"droidscene/event"
)

func TestOnlyMovesThatAFileCanSayAreSaved(t *testing.T) {
	typing := func(target any, value string) []event.Move {
		return []event.Move{{Name: action.Back}, {Name: action.Input, Args: action.Args{"locate": target, "value": value}}}
	}
	secrets := map[string]string{"PASSWORD": "x"}
	require.Len(t, stepsOf(typing("the field", "$5 ${PASSWORD}"), secrets), 2)
	require.Empty(t, stepsOf(typing(action.Prompt{}, "a"), secrets))
	require.Empty(t, stepsOf(typing("the field", "${OTHER_TOKEN}"), secrets))
}
