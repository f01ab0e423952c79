package sim

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"

	"droidscene/sim/internal/shell"
)

const scrcpyMagic = "PK simulated scrcpy-server "

// ScrcpyServer returns the content of a file that simulated phones run as
// scrcpy-server of a version, such as "4.1". They run any other file as 4.1.
func ScrcpyServer(version string) []byte { return []byte(scrcpyMagic + version) }

const scrcpyClass = "com.genymobile.scrcpy.Server"

// scrcpyServer runs scrcpy-server, for control only.
func (p *Phone) scrcpyServer(ctx context.Context, c *shell.Call) int {
	if !c.Has(scrcpyClass) {
		return c.Unsupported()
	}
	file, ok := p.files.Read(c.Getenv("CLASSPATH"))
	if !ok {
		return c.Fail(134, "Aborted")
	}
	version, ok := strings.CutPrefix(string(file), scrcpyMagic)
	if version = either(ok, version, "4.1"); c.Option(scrcpyClass) != version {
		return c.Fail(1, "[server] ERROR: The server version (%s) does not match the client (%s)\njava.lang.IllegalArgumentException", version, c.Option(scrcpyClass))
	}
	options := map[string]string{}
	for _, arg := range c.Args {
		name, value, _ := strings.Cut(arg, "=")
		options[name] = value
	}
	if options["video"] != "false" || options["audio"] != "false" || options["tunnel_forward"] != "true" {
		return c.Unsupported()
	}
	if options["cleanup"] != "false" {
		p.files.Remove(c.Getenv("CLASSPATH"))
	}

	name, clients := strings.TrimSuffix("scrcpy_"+options["scid"], "_"), make(chan *link, 1)
	p.change(func() { p.sockets[name] = clients })
	select {
	case l := <-clients:
		defer l.drop()
		defer context.AfterFunc(ctx, l.drop)()
		display, _ := strconv.Atoi(options["display_id"])
		s := scrcpy{phone: p, link: l, in: bufio.NewReader(l), log: c, display: display, touches: version >= "3.0.1"}
		s.serve(context.WithValue(ctx, linkKey{}, l))
	case <-ctx.Done():
		p.change(func() { delete(p.sockets, name) })
		if len(clients) > 0 {
			(<-clients).drop()
		}
	}
	return 0
}

// dialSocket hands a client to the program that listens on a socket, which takes only one.
func (p *Phone) dialSocket(ctx context.Context, l *link, name string) {
	p.mu.Lock()
	clients := p.sockets[name]
	if delete(p.sockets, name); clients != nil {
		okay(l.Conn)
		clients <- l
	}
	p.mu.Unlock()
	if clients == nil {
		answer(l.Conn, "FAIL", "closed")
		return
	}
	<-ctx.Done()
}

// scrcpy is one client's control connection.
type scrcpy struct {
	phone   *Phone
	link    *link
	in      *bufio.Reader
	log     *shell.Call
	display int
	touches bool // releases before 3.0.1 drop touches when there is no video
	err     error
}

func (s *scrcpy) read(into any) { s.err = cmp.Or(s.err, binary.Read(s.in, binary.BigEndian, into)) }

func (s *scrcpy) text(limit uint32) string {
	var size uint32
	if s.read(&size); size > limit {
		s.err = io.ErrShortBuffer
		return ""
	}
	text := make([]byte, size)
	s.read(text)
	return string(text)
}

func (s *scrcpy) send(parts ...any) {
	var message []byte
	for _, part := range parts {
		message, _ = binary.Append(message, binary.BigEndian, part)
	}
	_, _ = s.link.Write(message)
}

func (s *scrcpy) serve(ctx context.Context) {
	p := s.phone
	var name [64]byte
	copy(name[:63], p.options.Model)
	s.send(byte(0), name)
	// inject handles a message, unless it was cut short.
	inject := func(message string, do func()) {
		if s.err != nil {
			return
		}
		p.hooked(ctx, &p.hooks, "scrcpy "+message, func(bool) {
			if p.options.DenyInput {
				s.log.Fail(0, "[server] ERROR: Could not invoke method\n%v", errDenied)
			} else {
				p.change(do)
			}
		})
	}
	phases := [4]string{"down", "up", "move", "cancel"}
	for s.err == nil && ctx.Err() == nil {
		var kind byte
		switch s.read(&kind); kind {
		case 0:
			var key struct {
				Action             byte
				Code, Repeat, Meta int32
			}
			s.read(&key)
			inject(fmt.Sprintf("key %s %d", phases[key.Action&1], key.Code), func() {
				if key.Action == 0 {
					p.press(int(key.Code), int(key.Meta))
				}
			})
		case 1:
			text := strings.Map(func(r rune) rune { return either(hasKey(r), r, -1) }, s.text(300))
			inject("text "+text, func() { p.typeText(text) })
		case 2:
			var touch struct {
				Action byte
				Finger int64
				X, Y   int32
				_      [14]byte
			}
			s.read(&touch)
			phase := phases[touch.Action&3]
			inject(fmt.Sprintf("touch %s %d %d", phase, touch.X, touch.Y), func() {
				if s.touches {
					p.touch(phase, touch.Finger, float64(touch.X), float64(touch.Y), s.display)
				}
			})
		case 8:
			s.read(new(byte))
			if text := locked(&p.mu, func() string { return p.clipboard }); text != "" {
				s.send(byte(0), uint32(len(text)), []byte(text))
			}
		case 9:
			var set struct {
				Sequence uint64
				Paste    bool
			}
			s.read(&set)
			text := s.text(262130)
			inject("clipboard "+text, func() {
				if !p.quirks.NoCopy {
					p.clipboard, p.clipPreview = text, p.options.API >= 33
				}
				if set.Paste {
					p.key(keyPaste, 0)
				}
			})
			if set.Sequence != 0 {
				s.send(byte(1), set.Sequence)
			}
		default:
			p.unknown(fmt.Sprintf("scrcpy message %d", kind))
			return
		}
	}
}
