// Package shell runs command lines for the simulated phone with a real shell
// interpreter, over files in memory. Nothing in it reaches the host.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// A Call is one run of a program.
type Call struct {
	Name           string
	Args           []string // without the name
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	shell *Shell
	dir   string
	env   expand.Environ
}

// Arg returns an argument, or "" if there are too few.
func (c *Call) Arg(i int) string {
	if i < 0 || i >= len(c.Args) {
		return ""
	}
	return c.Args[i]
}

// Option returns the argument that follows a flag, or "".
func (c *Call) Option(flag string) string {
	if i := slices.Index(c.Args, flag); i >= 0 {
		return c.Arg(i + 1)
	}
	return ""
}

// Has reports whether an argument is there.
func (c *Call) Has(arg string) bool { return slices.Contains(c.Args, arg) }

// Getenv returns one of the program's variables.
func (c *Call) Getenv(name string) string { return c.env.Get(name).String() }

// Path makes a file's name absolute.
func (c *Call) Path(name string) string { return resolve(c.dir, name) }

// String is the command, unquoted.
func (c *Call) String() string { return strings.Join(append([]string{c.Name}, c.Args...), " ") }

// Say prints a line and returns the status of success.
func (c *Call) Say(format string, args ...any) int {
	fmt.Fprintf(c.Stdout, format+"\n", args...)
	return 0
}

// Fail prints a line on standard error and returns status.
func (c *Call) Fail(status int, format string, args ...any) int {
	fmt.Fprintf(c.Stderr, format+"\n", args...)
	return status
}

// Unsupported reports a use that a real phone may allow but the simulation does not.
func (c *Call) Unsupported() int {
	c.shell.Unknown(c.String())
	return c.Fail(1, "%s: not simulated", c)
}

// A Program runs and returns its exit status.
type Program func(ctx context.Context, c *Call) int

// A Shell runs command lines.
type Shell struct {
	Files    *Files
	Programs map[string]Program // besides the utilities, which they override; nil for one that is missing
	// Around runs each program, and may do something else instead.
	Around  func(ctx context.Context, c *Call, run Program) int
	Unknown func(command string)
	// IgnoreHangup is called for "trap '' HUP".
	IgnoreHangup func(ctx context.Context)
}

var environment = expand.ListEnviron("PATH=", "HOME=/", "TMPDIR=/data/local/tmp", "EXTERNAL_STORAGE=/sdcard", "USER=shell", "UID=2000", "EUID=2000", "GID=2000")

// Run runs a command line and returns its exit status. Stdin may be nil.
func (s *Shell) Run(ctx context.Context, line string, stdin io.Reader, stdout, stderr io.Writer) int {
	return s.run(ctx, line, &Call{Stdin: stdin, Stdout: stdout, Stderr: stderr, dir: "/", env: environment})
}

func (s *Shell) run(ctx context.Context, line string, c *Call) int {
	// mksh's grammar also keeps out process substitution, for which the interpreter would make a pipe on the host's disk.
	script, err := syntax.NewParser(syntax.Variant(syntax.LangMirBSDKorn)).Parse(strings.NewReader(line), "")
	if err != nil {
		return c.Fail(1, "/system/bin/sh: syntax error: %v", err)
	}
	syntax.Walk(script, prepare)
	runner, err := interp.New(interp.Env(c.env), interp.StdIO(c.Stdin, c.Stdout, c.Stderr),
		func(r *interp.Runner) error { r.Dir = c.dir; return nil },
		interp.CallHandler(s.divert),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return s.exec }),
		interp.OpenHandler(s.Files.open),
		interp.ReadDirHandler2(s.Files.readDir),
		interp.StatHandler(func(_ context.Context, name string, _ bool) (fs.FileInfo, error) { return s.Files.Stat(name) }),
		interp.AccessHandler(func(_ context.Context, name string, _ interp.AccessMode) error {
			_, err := s.Files.Stat(name)
			return err
		}))
	if err == nil {
		err = runner.Run(ctx, script)
	}
	if status, ok := errors.AsType[interp.ExitStatus](err); ok {
		return int(status)
	} else if err != nil {
		return c.Fail(1, "/system/bin/sh: %v", err)
	}
	return 0
}

const readerVariable = "PIPED_TO"

// Reader names the program that this one's output is piped straight to, if any.
func (c *Call) Reader() string { return c.Getenv(readerVariable) }

// prepare edits a script before it runs.
func prepare(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.BinaryCmd:
		writer, _ := node.X.Cmd.(*syntax.CallExpr)
		reader, _ := node.Y.Cmd.(*syntax.CallExpr)
		redirected := slices.ContainsFunc(node.X.Redirs, func(r *syntax.Redirect) bool { return r.N == nil || r.N.Value != "2" })
		if node.Op == syntax.Pipe && writer != nil && reader != nil && len(reader.Args) > 0 && !redirected {
			writer.Assigns = append(writer.Assigns, &syntax.Assign{Name: &syntax.Lit{Value: readerVariable}, Value: reader.Args[0]})
		}
	case *syntax.Assign:
		// The interpreter would keep the backslash of v='it'\''s'.
		for i := 0; node.Value != nil && i < len(node.Value.Parts); i++ {
			if literal, ok := node.Value.Parts[i].(*syntax.Lit); ok && literal.Value == `\'` {
				node.Value.Parts[i] = &syntax.SglQuoted{Value: "'"}
			}
		}
	}
	return true
}

// divert replaces the builtins that would look at the host's disk or processes.
func (s *Shell) divert(ctx context.Context, args []string) ([]string, error) {
	switch args[0] {
	case "command", "builtin":
		if len(args) > 1 && strings.HasPrefix(args[1], "-") {
			return append([]string{"which"}, args[2:]...), nil
		} else if len(args) > 1 {
			return s.divert(ctx, args[1:])
		}
	case "type":
		return append([]string{"which"}, args[1:]...), nil
	case ".", "source", "kill":
		return append([]string{"/system/bin/" + args[0]}, args[1:]...), nil
	case "trap":
		if slices.Equal(args[1:], []string{"", "HUP"}) {
			s.IgnoreHangup(ctx)
			return []string{":"}, nil
		}
	case "pwd":
		return args[:1], nil
	}
	return args, nil
}

func (s *Shell) exec(ctx context.Context, args []string) error {
	h := interp.HandlerCtx(ctx)
	c := &Call{Stdin: cmp.Or[io.Reader](h.Stdin, strings.NewReader("")), Stdout: h.Stdout, Stderr: h.Stderr, shell: s, dir: h.Dir, env: h.Env}
	status := c.Exec(ctx, args...)
	if status != 0 && ctx.Err() == nil {
		return interp.ExitStatus(status)
	}
	return ctx.Err()
}

// Exec runs another program with this one's streams.
func (c *Call) Exec(ctx context.Context, args ...string) int {
	child := *c
	child.Name, child.Args = path.Base(args[0]), args[1:]
	program, known := c.shell.find(child.Name)
	if !known {
		c.shell.Unknown(child.String())
	}
	if program == nil {
		return c.Fail(127, "/system/bin/sh: %s: inaccessible or not found", args[0])
	}
	return c.shell.Around(ctx, &child, program)
}

func (s *Shell) find(name string) (program Program, known bool) {
	if program, known = s.Programs[name]; !known {
		program, known = utilities[name]
	}
	return program, known
}
