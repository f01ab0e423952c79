package shell

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// readAll is input, read to its end.
func (c *Call) readAll(names []string) ([]byte, bool) {
	in, ok := c.input(names)
	if !ok {
		return nil, false
	}
	data, err := io.ReadAll(in)
	return data, err == nil
}

// lines calls each for every line of input, as it arrives, until each returns false.
func (c *Call) lines(names []string, each func(line string) bool) int {
	in, ok := c.input(names)
	if !ok {
		return 1
	}
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, 64<<20)
	for scanner.Scan() && each(scanner.Text()) {
	}
	return 0
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return max(n, 0)
}

func cat(_ context.Context, c *Call) int {
	in, ok := c.input(c.Args)
	if !ok {
		return 1
	}
	_, _ = io.Copy(c.Stdout, in)
	return 0
}

// basic turns a basic regular expression into an extended one.
var basic = strings.NewReplacer(`\|`, `|`, `\(`, `(`, `\)`, `)`, `\{`, `{`, `\}`, `}`, `\+`, `+`, `\?`, `?`,
	`|`, `\|`, `(`, `\(`, `)`, `\)`, `{`, `\{`, `}`, `\}`, `+`, `\+`, `?`, `\?`)

func grep(_ context.Context, c *Call) int {
	flags, names := c.parse("emA")
	pattern := flags['e']
	if pattern == "" && len(names) > 0 {
		pattern, names = names[0], names[1:]
	}
	if flags['F'] != "" {
		pattern = regexp.QuoteMeta(pattern)
	} else if flags['E'] == "" && c.Name != "egrep" {
		pattern = basic.Replace(pattern)
	}
	if pattern = strings.ReplaceAll(pattern, "\n", "|"); flags['i'] != "" {
		pattern = "(?i)" + pattern
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return c.Fail(2, "grep: bad regex: %v", err)
	}
	var matches, after int
	failed := c.lines(names, func(line string) bool {
		show := []string{line}
		if re.MatchString(line) != (flags['v'] != "") {
			matches, after = matches+1, number(flags['A'])
			if flags['o'] != "" {
				show = re.FindAllString(line, -1)
			}
		} else if after--; after < 0 {
			return true
		}
		if flags['q'] == "" && flags['c'] == "" {
			c.Say("%s", strings.Join(show, "\n"))
		}
		return flags['q'] == "" && (flags['m'] == "" || matches < number(flags['m']) || after > 0)
	})
	if flags['c'] != "" {
		c.Say("%d", matches)
	}
	if matches == 0 {
		return 1 + failed
	}
	return 0
}

func head(_ context.Context, c *Call) int {
	flags, names := c.parse("nc")
	if flags['c'] != "" {
		in, ok := c.input(names)
		if !ok {
			return 1
		}
		_, _ = io.CopyN(c.Stdout, in, int64(number(flags['c'])))
		return 0
	}
	left := number(cmp.Or(flags['n'], "10"))
	return c.lines(names, func(line string) bool {
		if left--; left >= 0 {
			c.Say("%s", line)
		}
		return left > 0
	})
}

func tail(_ context.Context, c *Call) int {
	flags, names := c.parse("nc")
	data, ok := c.readAll(names)
	if !ok {
		return 1
	}
	start := func(count string, total int) int {
		if count[0] == '+' {
			return min(max(number(count)-1, 0), total)
		}
		return max(total-number(count), 0)
	}
	if flags['c'] != "" {
		data = data[start(flags['c'], len(data)):]
	} else {
		lines := slices.Collect(bytes.Lines(data))
		data = bytes.Join(lines[start(cmp.Or(flags['n'], "10"), len(lines)):], nil)
	}
	_, _ = c.Stdout.Write(data)
	return 0
}

func wc(_ context.Context, c *Call) int {
	flags, names := c.parse("")
	data, ok := c.readAll(names)
	switch {
	case !ok:
		return 1
	case flags['c'] != "":
		return c.Say("%d", len(data))
	case flags['l'] != "":
		return c.Say("%d", bytes.Count(data, []byte("\n")))
	}
	return c.Unsupported()
}

// cut picks one field.
func cut(_ context.Context, c *Call) int {
	flags, names := c.parse("df")
	field := number(flags['f'])
	if field == 0 {
		return c.Unsupported()
	}
	return c.lines(names, func(line string) bool {
		if fields := strings.Split(line, cmp.Or(flags['d'], "\t")); len(fields) > 1 {
			line = append(fields, make([]string, field)...)[field-1]
		}
		return c.Say("%s", line) == 0
	})
}

// tr deletes or translates listed characters, without ranges.
func tr(_ context.Context, c *Call) int {
	flags, sets := c.parse("")
	unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t").Replace
	if len(sets) == 0 || flags['d'] == "" && (len(sets) < 2 || sets[1] == "") {
		return c.Unsupported()
	}
	from, to := unescape(sets[0]), unescape(sets[len(sets)-1])
	data, _ := c.readAll(nil)
	_, _ = c.Stdout.Write(bytes.Map(func(r rune) rune {
		if i := strings.IndexRune(from, r); i < 0 {
			return r
		} else if flags['d'] == "" {
			return rune(to[min(i, len(to)-1)])
		}
		return -1
	}, data))
	return 0
}

var groupReference = regexp.MustCompile(`\\(\d)`)

// sed runs one s/from/to/ command.
func sed(_ context.Context, c *Call) int {
	flags, operands := c.parse("")
	if len(operands) == 0 || len(operands[0]) < 4 || operands[0][0] != 's' {
		return c.Unsupported()
	}
	parts := strings.Split(operands[0], operands[0][1:2])
	if len(parts) != 4 {
		return c.Unsupported()
	}
	if flags['E'] == "" && flags['r'] == "" {
		parts[1] = basic.Replace(parts[1])
	}
	re, err := regexp.Compile(parts[1])
	if err != nil {
		return c.Fail(1, "sed: bad regex: %v", err)
	}
	to := groupReference.ReplaceAllString(parts[2], "$${$1}")
	return c.lines(operands[1:], func(line string) bool {
		at := re.FindStringSubmatchIndex(line)
		if strings.Contains(parts[3], "g") {
			line = re.ReplaceAllString(line, to)
		} else if at != nil {
			line = line[:at[0]] + string(re.ExpandString(nil, to, line, at)) + line[at[1]:]
		}
		if flags['n'] == "" || at != nil && strings.Contains(parts[3], "p") {
			c.Say("%s", line)
		}
		return true
	})
}

func seq(ctx context.Context, c *Call) int {
	first, last := 1, number(c.Arg(len(c.Args)-1))
	if len(c.Args) > 1 {
		first = number(c.Args[0])
	}
	for n := first; n <= last && ctx.Err() == nil; n++ {
		c.Say("%d", n)
	}
	return 0
}

func encode64(_ context.Context, c *Call) int {
	flags, names := c.parse("w")
	data, ok := c.readAll(names)
	if !ok {
		return 1
	}
	if flags['d'] == "" {
		return c.Say("%s", base64.StdEncoding.EncodeToString(data))
	}
	plain, err := base64.StdEncoding.AppendDecode(nil, data)
	if err != nil {
		return c.Fail(1, "base64: %v", err)
	}
	_, _ = c.Stdout.Write(plain)
	return 0
}

func checksum(_ context.Context, c *Call) int {
	data, ok := c.readAll(c.Args)
	if !ok {
		return 1
	}
	if c.Name == "md5sum" {
		return c.Say("%x  %s", md5.Sum(data), cmp.Or(c.Arg(0), "-"))
	}
	return c.Say("%x  %s", sha256.Sum256(data), cmp.Or(c.Arg(0), "-"))
}
