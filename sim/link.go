package sim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A link is one open service of a phone. Writing to it takes the time that the cable would.
type link struct {
	net.Conn
	phone    *Phone
	cancel   context.CancelFunc // hangs up
	kill     context.CancelFunc // ends its shell, even one that ignores hang-ups
	noHangup atomic.Bool
	handoffs sync.Map // of tickets to the handoff that each stands for
}

type linkKey struct{}

func linkOf(ctx context.Context) *link { return ctx.Value(linkKey{}).(*link) }

func ignoreHangup(ctx context.Context) { linkOf(ctx).noHangup.Store(true) }

func (l *link) drop() {
	if l.Close(); !l.noHangup.Load() {
		l.kill()
	}
	l.cancel()
}

func (l *link) Write(data []byte) (int, error) {
	if p := l.phone; p.options.Costs.Link > 0 {
		// Sleeps overshoot, so a busy link may catch up on the last few milliseconds.
		const slack = 3 * time.Millisecond
		p.mu.Lock()
		if idle := time.Now().Add(-slack); p.linkFree.Before(idle) {
			p.linkFree = idle
		}
		p.linkFree = p.linkFree.Add(transferTime(len(data), p.options.Costs.Link))
		arrival := p.linkFree
		p.mu.Unlock()
		time.Sleep(time.Until(arrival))
	}
	return l.Conn.Write(data)
}

func transferTime(size int, rate float64) time.Duration {
	if rate == 0 {
		return 0
	}
	return time.Duration(float64(size) / rate * float64(time.Second))
}

// open serves one device service for as long as its connection lasts or, if
// its shell ignores hang-ups, the server does.
func (p *Phone) open(server, connection context.Context, conn net.Conn, service string) {
	connection, cancel := context.WithCancel(connection)
	defer cancel()
	ctx, kill := context.WithCancel(server)
	defer kill()
	l := &link{Conn: conn, phone: p, cancel: cancel, kill: kill}
	ctx = context.WithValue(ctx, linkKey{}, l)
	context.AfterFunc(connection, func() {
		if !l.noHangup.Load() {
			kill()
		}
	})
	var usable bool
	p.change(func() { p.links[l], usable = true, p.state == online })
	defer p.change(func() { delete(p.links, l) })
	if !usable || pause(ctx, p.options.Costs.RoundTrip) != nil {
		return
	}

	name, argument, _ := strings.Cut(service, ":")
	old := p.options.API < 24
	switch {
	case old && len(service) > 4096:
		l.drop()
	case strings.HasPrefix(name, "shell,v2") && !old:
		okay(conn)
		p.runPackets(ctx, l, argument)
	case name == "shell" && old:
		okay(conn)
		p.runStream(ctx, l, argument, crlf{l})
	case name == "shell", name == "exec":
		okay(conn)
		p.runStream(ctx, l, argument, l)
	case name == "sync":
		okay(conn)
		p.sync(ctx, l)
	case name == "localabstract":
		p.dialSocket(ctx, l, argument)
	default:
		p.unknown(service)
		answer(conn, "FAIL", "closed")
	}
}

// crlf is the terminal of an old release, which spoils binary output.
type crlf struct{ io.Writer }

func (w crlf) Write(data []byte) (int, error) {
	_, err := w.Writer.Write(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
	return len(data), err
}

// runStream runs a command with its output merged, and no exit status.
func (p *Phone) runStream(ctx context.Context, l *link, command string, out io.Writer) {
	p.run(ctx, command, out, out, func(stdin io.WriteCloser) {
		_, _ = io.Copy(stdin, l)
		l.cancel()
	})
}

// The packets of shell protocol v2.
const (
	packetStdin = iota
	packetStdout
	packetStderr
	packetExit
	packetCloseStdin

	largestPacket = 64 << 10
)

type packetWriter struct {
	link *link
	mu   *sync.Mutex
	id   byte
}

func (w packetWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	packet := make([]byte, 0, 5+min(len(data), largestPacket))
	for sent := 0; sent < len(data); sent += largestPacket {
		part := data[sent:min(sent+largestPacket, len(data))]
		if _, err := w.link.Write(append(binary.LittleEndian.AppendUint32(append(packet, w.id), uint32(len(part))), part...)); err != nil {
			return sent, err
		}
	}
	return len(data), nil
}

func (p *Phone) runPackets(ctx context.Context, l *link, command string) {
	var mu sync.Mutex
	status := p.run(ctx, command, packetWriter{l, &mu, packetStdout}, packetWriter{l, &mu, packetStderr}, func(stdin io.WriteCloser) {
		defer l.cancel()
		var header [5]byte
		for {
			if _, err := io.ReadFull(l, header[:]); err != nil {
				return
			}
			body := io.LimitReader(l, int64(binary.LittleEndian.Uint32(header[1:])))
			switch header[0] {
			case packetStdin:
				_, _ = io.Copy(stdin, body)
			case packetCloseStdin:
				stdin.Close()
			}
			_, _ = io.Copy(io.Discard, body)
		}
	})
	if ctx.Err() == nil {
		_, _ = packetWriter{l, &mu, packetExit}.Write([]byte{byte(status)})
	}
}

func (p *Phone) thawed(ctx context.Context) error {
	return p.until(ctx, func() bool { return !p.frozen })
}

// run runs a command line while feed copies the client's input to it.
func (p *Phone) run(ctx context.Context, command string, stdout, stderr io.Writer, feed func(stdin io.WriteCloser)) int {
	// Given any other reader, the interpreter makes a pipe that only the garbage collector closes.
	stdin, input, err := os.Pipe()
	if err != nil {
		fmt.Fprintln(stderr, err)
		return 1
	}
	defer stdin.Close()
	go func() {
		feed(input)
		input.Close()
	}()
	if p.thawed(ctx) != nil || pause(ctx, p.options.Costs.Shell) != nil {
		return 1
	}
	return p.hookedOutput(ctx, &p.lineHooks, command, stdout, stderr, func(stdout, stderr io.Writer) int {
		p.change(func() { p.facts.Commands = append(p.facts.Commands, command) })
		return p.shell.Run(ctx, cmp.Or(command, "sh"), stdin, stdout, stderr)
	})
}
