package env

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxFileSize = 1 << 20

// A Setting says what became of one variable of a .env file. It does not hold the value.
type Setting struct {
	Name    string
	Applied bool // false: the environment has another value
}

// Load adds the variables of a .env file to this process's environment. Those
// that are already set stay as they are, unless override is true. A missing
// file is no error, and neither is a folder: Python users keep one of that name.
func Load(path string, override bool) ([]Setting, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s: is larger than %d MiB", path, maxFileSize>>20)
	}
	values, err := parse(path, string(text))
	if err != nil {
		return nil, err
	}
	var settings []Setting
	for _, name := range slices.Sorted(maps.Keys(values)) {
		// CI systems turn a secret that does not exist into an empty variable.
		applied := override || os.Getenv(name) == "" || os.Getenv(name) == values[name]
		if applied {
			if err := os.Setenv(name, values[name]); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", path, name, err)
			}
		}
		settings = append(settings, Setting{name, applied})
	}
	return settings, nil
}

// The usual dotenv libraries expand $NAME and drop backslashes, which would
// quietly change a password or a Windows path, so the grammar is spelled out here.
var (
	blankLine  = regexp.MustCompile(`^[^\S\n]*(?:#.*)?\n`)
	assignment = regexp.MustCompile(`^[^\S\n]*(?:export[ \t]+)?([\w.-]+)[ \t]*(?:=|:[ \t])[ \t]*`)
	// The alternatives: in double quotes, in single quotes, bare, and none.
	value = regexp.MustCompile(`^(?:(?:"((?:\\"|[^"])*?)"|'([^']*)')[ \t]*(?:#.*)?|([^"'#\n].*?)[ \t]*?(?:[ \t]#.*)?|(?:#.*)?)\n`)

	unescape = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\"`, `"`)
	newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// parse gives errors that name a line and never a value.
func parse(path, text string) (map[string]string, error) {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, fmt.Errorf("%s: is not UTF-8 text; save it as UTF-8 (PowerShell's > writes UTF-16)", path)
	}
	text = newlines.Replace(strings.TrimPrefix(text, "\uFEFF")) + "\n"
	values := map[string]string{}
	for rest := text; rest != ""; {
		line := func() int { return 1 + strings.Count(text[:len(text)-len(rest)], "\n") }
		if blank := blankLine.FindString(rest); blank != "" {
			rest = rest[len(blank):]
			continue
		}
		name := assignment.FindStringSubmatch(rest)
		if name == nil {
			return nil, fmt.Errorf("%s:%d: expected NAME=value; start the line with # if it is a comment", path, line())
		}
		rest = rest[len(name[0]):]
		found := value.FindStringSubmatch(rest)
		if found == nil {
			return nil, fmt.Errorf("%s:%d: the quotes of %s do not pair up; close them, or wrap the value in the other kind", path, line(), name[1])
		}
		values[name[1]], rest = unescape.Replace(found[1])+found[2]+found[3], rest[len(found[0]):]
	}
	return values, nil
}
