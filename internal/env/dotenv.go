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

	"github.com/joho/godotenv"
)

const (
	maxFileSize   = 1 << 20
	maxValueLines = 1000
)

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

// godotenv expands $NAME and drops backslashes, which would quietly change a
// password or a Windows path. While it parses, they travel as noncharacters.
var (
	hide   = strings.NewReplacer("$", "\uFDD0", `\n`, `\n`, `\r`, `\r`, `\"`, `\"`, `\`, "\uFDD1")
	reveal = strings.NewReplacer("\uFDD0", "$", "\uFDD1", `\`)

	assignment = regexp.MustCompile(`^\s*(?:export\s+)?([\w.-]+)\s*(?:=|:\s)\s*(.*)$`)
)

// parse hands godotenv one value at a time. Its own errors give no line, and
// quote the rest of the file, keys and all.
func parse(path, text string) (map[string]string, error) {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, fmt.Errorf("%s: is not UTF-8 text; save it as UTF-8 (PowerShell's > writes UTF-16)", path)
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF")), "\n")
	values := map[string]string{}
	for i := 0; i < len(lines); i++ {
		if line := strings.TrimSpace(lines[i]); line == "" || line[0] == '#' {
			continue
		}
		match := assignment.FindStringSubmatch(lines[i])
		if match == nil {
			return nil, fmt.Errorf("%s:%d: expected NAME=value; start the line with # if it is a comment", path, i+1)
		}
		name, first := match[1], match[2]
		value, more, ok := parseValue(first, lines[i+1:])
		if !ok {
			return nil, fmt.Errorf("%s:%d: the quotes of %s do not pair up; close them, or wrap the value in the other kind", path, i+1, name)
		}
		values[name] = value
		i += more
	}
	return values, nil
}

// parseValue reads a value that starts as text and, if quoted, may take up more of the lines that follow.
func parseValue(text string, following []string) (value string, more int, ok bool) {
	if strings.HasPrefix(text, "#") {
		return "", 0, true
	}
	for ; ; more++ {
		parsed, err := godotenv.Unmarshal("V=" + hide.Replace(text) + "\n")
		if err == nil {
			return reveal.Replace(parsed["V"]), more, len(parsed) == 1
		}
		if more == min(len(following), maxValueLines) {
			return "", 0, false
		}
		text += "\n" + following[more]
	}
}
