package adb

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	maxOutput = 16 << 20
	maxStderr = 64 << 10
	// maxOldRequest is the most that a device without shell v2 takes.
	maxOldRequest = 4095
)

// Output is what a command printed, and its exit status. Before Android 7 all of it is in Stdout.
type Output struct {
	Stdout, Stderr string
	Exit           int
}

func (o Output) text() string { return o.Stdout + o.Stderr }

// failureText says in one line why a command failed.
func (o Output) failureText() string {
	if line := excerpt(o.text()); line != "" {
		return line
	}
	return fmt.Sprintf("exit status %d", o.Exit)
}

// Quote makes text one word in the device's shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// A process is a running command. Read gives its standard output, and EOF only
// once the exit status has come, so that a dropped link never looks like success.
type process struct {
	in      *bufio.Reader
	v2      bool
	pending int // bytes left in the current stdout packet
	exited  bool
	exit    int
	stderr  bytes.Buffer
}

func (p *process) Read(b []byte) (int, error) {
	if !p.v2 {
		return p.readPlain(b)
	}
	for p.pending == 0 {
		if p.exited {
			return 0, io.EOF
		}
		if err := p.nextPacket(); err != nil {
			return 0, err
		}
	}
	n, err := p.in.Read(b[:min(len(b), p.pending)])
	if p.pending -= n; err == io.EOF {
		err = errCut
	}
	return n, err
}

func (p *process) nextPacket() error {
	const stdout, stderr, exit = 1, 2, 3
	var head [5]byte
	if err := readFull(p.in, head[:]); err != nil {
		return err
	}
	length := binary.LittleEndian.Uint32(head[1:])
	if length > maxOutput {
		return fmt.Errorf("the device sent a shell packet of %d bytes", length)
	}
	if head[0] == stdout {
		p.pending = int(length)
		return nil
	}
	body := make([]byte, length)
	if err := readFull(p.in, body); err != nil {
		return err
	}
	if head[0] == stderr {
		p.stderr.Write(body[:min(len(body), maxStderr-p.stderr.Len())])
	} else if head[0] == exit && length > 0 {
		p.exit, p.exited = int(body[0]), true
	}
	return nil
}

// Without shell v2 there is no exit status, so the command prints one of fixed length.
const (
	trailerCommand = `echo "~exit$((1000+$?))"`
	trailerStart   = "~exit1"
	trailerLength  = len("~exit1000\n")
)

// readPlain holds back only what may turn out to be the trailer.
func (p *process) readPlain(b []byte) (int, error) {
	if p.exited {
		return 0, io.EOF
	}
	if first, err := p.in.Peek(1); err != nil {
		return 0, errCut
	} else if first[0] == trailerStart[0] {
		if rest, err := p.in.Peek(trailerLength + 1); err != nil {
			digits, found := strings.CutPrefix(string(rest), trailerStart)
			if !found && len(rest) > 1 { // a tilde of the command's own
				return p.in.Read(b[:min(len(b), 1)])
			}
			if p.exit, err = strconv.Atoi(strings.TrimSuffix(digits, "\n")); err != nil || len(rest) != trailerLength {
				return 0, errCut
			}
			p.exited = true
			return 0, io.EOF
		}
	}
	have, _ := p.in.Peek(p.in.Buffered())
	safe, tail := len(have), max(1, len(have)-trailerLength)
	if i := bytes.IndexByte(have[tail:], trailerStart[0]); i >= 0 {
		safe = tail + i
	}
	return p.in.Read(b[:min(len(b), safe)])
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

func pooledReader(r io.Reader) (reader *bufio.Reader, release func()) {
	reader = readers.Get().(*bufio.Reader)
	reader.Reset(r)
	return reader, func() {
		reader.Reset(nil)
		readers.Put(reader)
	}
}

// stream starts a command once and hands it to use. It ends when use returns.
func (d *Device) stream(ctx context.Context, command string, limit time.Duration, use func(*process) error) error {
	service, longest := "shell,v2,raw:"+command, maxRequest
	if !d.shellV2 {
		service, longest = "exec:("+command+"\n); "+trailerCommand, maxOldRequest
	}
	if len(service) > longest {
		return fmt.Errorf("the command is %d bytes too long for this device; push it as a script", len(service)-longest)
	}
	if strings.Contains(command, "\x00") {
		return errors.New("a command cannot hold a NUL character")
	}
	return d.service(ctx, service, limit, func(c *conn) error {
		in, release := pooledReader(c)
		defer release()
		return use(&process{in: in, v2: d.shellV2})
	})
}

// runOnce runs a command to its end, with no second try.
func (d *Device) runOnce(ctx context.Context, command string, limit time.Duration) (out Output, err error) {
	err = d.stream(ctx, command, limit, func(p *process) error {
		stdout, err := io.ReadAll(io.LimitReader(p, maxOutput+1))
		if len(stdout) > maxOutput {
			return fmt.Errorf("the command printed over %d MB; send its output to a file", maxOutput>>20)
		}
		out = Output{string(stdout), p.stderr.String(), p.exit}
		return err
	})
	return out, err
}

// ask runs a quick command that is safe to repeat, through any brief drop.
func (d *Device) ask(ctx context.Context, command string) (Output, error) {
	return d.askWithin(ctx, command, d.usualLimit())
}

func (d *Device) askWithin(ctx context.Context, command string, limit time.Duration) (out Output, err error) {
	err = d.retry(ctx, func() error {
		out, err = d.runOnce(ctx, command, limit)
		return err
	})
	return out, err
}

// filtered keeps, on the device, only the lines of a dump that match pattern.
func filtered(dump, pattern string) string { return dump + " | grep -E " + Quote(pattern) }

// Shell runs a command line in the device's shell, for as long as ctx allows.
// A non-zero exit status is not an error.
func (d *Device) Shell(ctx context.Context, command string) (Output, error) {
	out, heard, err := d.deliver(ctx, "(eval "+Quote(command)+") </dev/null", untimed)
	if err == nil && !heard {
		return out, fmt.Errorf("the command ended with status %d, but its output was lost: %w", out.Exit, ErrMaybeDelivered)
	}
	return out, err
}
