package shell

import (
	"context"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"testing/fstest"
	"time"
)

var utilities map[string]Program

func init() {
	succeed := func(context.Context, *Call) int { return 0 }
	say := func(text string) Program { return func(_ context.Context, c *Call) int { return c.Say("%s", text) } }
	utilities = map[string]Program{
		"cat": cat, "grep": grep, "egrep": grep, "head": head, "tail": tail, "wc": wc, "cut": cut, "tr": tr, "sed": sed, "seq": seq,
		"base64": encode64, "md5sum": checksum, "sha256sum": checksum,
		"ls": ls, "rm": rm, "mkdir": mkdir, "touch": touch, "cp": transfer, "mv": transfer,
		"sleep": sleep, "usleep": sleep, "sh": sh, "which": which, "timeout": timeout, "toybox": run, "nohup": run,
		"chmod": succeed, "sync": succeed,
		"id": say("uid=2000(shell) gid=2000(shell) groups=2000(shell)"), "whoami": say("shell"), "uname": say("Linux"),
	}
}

// parse splits arguments into one-letter flags and operands. The flags in valued take a value.
func (c *Call) parse(valued string) (flags map[byte]string, operands []string) {
	flags = map[byte]string{}
	for i := 0; i < len(c.Args); i++ {
		arg := c.Args[i]
		switch {
		case arg == "--":
			return flags, append(operands, c.Args[i+1:]...)
		case len(arg) < 2 || arg[0] != '-':
			operands = append(operands, arg)
			continue
		case arg[1] >= '0' && arg[1] <= '9':
			flags['n'] = arg[1:]
			continue
		}
		for j := 1; j < len(arg); j++ {
			if !strings.Contains(valued, arg[j:j+1]) {
				flags[arg[j]] = "on"
				continue
			}
			value := arg[j+1:]
			if value == "" {
				i++
				value = c.Arg(i)
			}
			if earlier := flags[arg[j]]; earlier != "" {
				value = earlier + "\n" + value
			}
			flags[arg[j]] = value
			break
		}
	}
	return flags, operands
}

// input reads the files named, or else standard input.
func (c *Call) input(names []string) (io.Reader, bool) {
	if len(names) == 0 {
		return c.Stdin, true
	}
	var parts []io.Reader
	for _, name := range names {
		data, ok := c.shell.Files.Read(c.Path(name))
		if !ok {
			c.failOn(name, errMissing)
			return nil, false
		}
		parts = append(parts, strings.NewReader(string(data)))
	}
	return io.MultiReader(parts...), true
}

func (c *Call) failOn(name string, err error) int { return c.Fail(1, "%s: %s: %v", c.Name, name, err) }

// each applies do to the operands, and reports those that fail.
func (c *Call) each(names []string, do func(path string) error) (status int) {
	for _, name := range names {
		if err := do(c.Path(name)); err != nil {
			status = c.failOn(name, err)
		}
	}
	return status
}

func ls(ctx context.Context, c *Call) int {
	flags, names := c.parse("")
	if len(names) == 0 {
		names = []string{"."}
	}
	return c.each(names, func(name string) error {
		info, err := c.shell.Files.Stat(name)
		if err != nil {
			return errMissing
		}
		if !info.IsDir() || flags['d'] != "" {
			c.Say("%s", name)
			return nil
		}
		entries, err := c.shell.Files.readDir(ctx, name)
		for _, entry := range entries {
			c.Say("%s", entry.Name())
		}
		return err
	})
}

func rm(_ context.Context, c *Call) int {
	flags, names := c.parse("")
	return c.each(names, func(name string) error {
		info, err := c.shell.Files.Stat(name)
		switch {
		case err != nil && flags['f'] == "":
			return errMissing
		case err == nil && info.IsDir() && flags['r'] == "":
			return errFolder
		}
		c.shell.Files.Remove(name)
		return nil
	})
}

func mkdir(_ context.Context, c *Call) int {
	_, names := c.parse("m")
	return c.each(names, func(name string) error {
		if info, err := c.shell.Files.Stat(name); err == nil && info.IsDir() {
			return nil
		}
		return c.shell.Files.put(name, &fstest.MapFile{Mode: fs.ModeDir | 0o771})
	})
}

func touch(_ context.Context, c *Call) int {
	return c.each(c.Args, func(name string) error {
		data, _ := c.shell.Files.Read(name)
		return c.shell.Files.Write(name, data)
	})
}

// transfer is cp and mv, for one file.
func transfer(_ context.Context, c *Call) int {
	_, names := c.parse("")
	if len(names) != 2 {
		return c.Unsupported()
	}
	files, to := c.shell.Files, c.Path(names[1])
	return c.each(names[:1], func(from string) error {
		data, ok := files.Read(from)
		if !ok {
			return errMissing
		}
		if info, err := files.Stat(to); err == nil && info.IsDir() {
			to = path.Join(to, path.Base(from))
		}
		err := files.Write(to, data)
		if err == nil && c.Name == "mv" && key(from) != key(to) {
			files.Remove(from)
		}
		return err
	})
}

func seconds(text string) (time.Duration, error) {
	n, err := strconv.ParseFloat(strings.TrimSuffix(text, "s"), 64)
	return time.Duration(n * float64(time.Second)), err
}

func sleep(ctx context.Context, c *Call) int {
	d, err := seconds(c.Arg(0))
	if err != nil {
		return c.Fail(1, "%s: Not a number '%s'", c.Name, c.Arg(0))
	}
	if c.Name == "usleep" {
		d /= 1e6
	}
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return 0
}

func timeout(ctx context.Context, c *Call) int {
	d, err := seconds(c.Arg(0))
	if err != nil || len(c.Args) < 2 {
		return c.Unsupported()
	}
	ctx, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	if status := c.Exec(ctx, c.Args[1:]...); ctx.Err() == nil {
		return status
	}
	return 124
}

func run(ctx context.Context, c *Call) int {
	if len(c.Args) == 0 {
		return c.Unsupported()
	}
	return c.Exec(ctx, c.Args...)
}

func sh(ctx context.Context, c *Call) int {
	if c.Arg(0) == "-c" {
		return c.shell.run(ctx, c.Arg(1), c)
	}
	script, ok := c.readAll(c.Args)
	if !ok {
		return 127
	}
	return c.shell.run(ctx, string(script), c)
}

func which(_ context.Context, c *Call) (status int) {
	for _, name := range c.Args {
		if program, _ := c.shell.find(name); program == nil {
			status = 1
		} else {
			c.Say("/system/bin/%s", name)
		}
	}
	return status
}
