package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// Each shell asks "droidscene __complete WORDS... =CURRENT", and offers files too where they fit.
// The "=" keeps an empty word from being dropped on the way.
var completionScripts = map[string]string{
	"bash": `_droidscene() {
	local IFS=$'\n' current=${COMP_WORDS[COMP_CWORD]}
	COMPREPLY=($(droidscene __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "=$current" 2>/dev/null))
}
complete -o default -F _droidscene droidscene
`,
	"zsh": `#compdef droidscene
_droidscene() {
	local -a offers
	offers=(${(f)"$(droidscene __complete "${(@)words[2,CURRENT-1]}" "=${words[CURRENT]}" 2>/dev/null)"})
	if (( $#offers )); then compadd -a offers; else _files; fi
}
if [[ ${funcstack[1]} == _droidscene ]]; then _droidscene "$@"; else compdef _droidscene droidscene; fi
`,
	"fish": `complete -c droidscene -a '(droidscene __complete (commandline -opc)[2..] "="(commandline -ct) 2>/dev/null)'
`,
	"powershell": `Register-ArgumentCompleter -Native -CommandName droidscene -ScriptBlock {
	param($current, $line, $cursor)
	$before = @($line.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
	droidscene __complete @before "=$current" 2>$null | ForEach-Object { [System.Management.Automation.CompletionResult]::new($_) }
}
`,
}

func shells() []string { return slices.Sorted(maps.Keys(completionScripts)) }

func (s *system) completion(c *cli.Context) error {
	text, known := completionScripts[strings.ToLower(c.Args().First())]
	if !known || c.NArg() != 1 {
		return fmt.Errorf("name one shell: %s", strings.Join(shells(), ", "))
	}
	_, err := fmt.Fprint(s.stdout, text)
	return err
}

func (s *system) complete(c *cli.Context) error {
	if words := c.Args().Slice(); len(words) > 0 {
		last := len(words) - 1
		for _, offer := range completions(c.App.Commands, words[:last], strings.TrimPrefix(words[last], "=")) {
			fmt.Fprintln(s.stdout, offer)
		}
	}
	return nil
}

// completions lists the words that could finish current. None means that it is a path or a free value.
func completions(commands []*cli.Command, before []string, current string) []string {
	var offers []string
	switch {
	case strings.HasPrefix(current, "-"):
		if command, _, err := pickCommand(commands, before); err == nil {
			offers = flagNames(command.Flags)
		}
	case len(before) == 0, slices.Equal(before, []string{"help"}):
		offers = commandNames(commands)
	case slices.Equal(before, []string{"completion"}):
		offers = shells()
	}
	return slices.DeleteFunc(offers, func(offer string) bool { return !strings.HasPrefix(offer, current) })
}
