package sim

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
)

func readRequest(r io.Reader) (string, error) {
	var header [4]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return "", err
	}
	size, err := strconv.ParseUint(string(header[:]), 16, 16)
	if err != nil {
		return "", err
	}
	request := make([]byte, size)
	_, err = io.ReadFull(r, request)
	return string(request), err
}

func okay(w io.Writer) { _, _ = io.WriteString(w, "OKAY") }

// answer writes a status, which may be empty, and a text with its length.
func answer(w io.Writer, status, text string) { fmt.Fprintf(w, "%s%04x%s", status, len(text), text) }

// serve answers one client's connection.
func (s *Server) serve(ctx context.Context, conn net.Conn) {
	request, err := readRequest(conn)
	if err != nil {
		return
	}
	serial, query := splitRequest(request)
	switch name, argument, _ := strings.Cut(query, ":"); {
	case query == "version":
		answer(conn, "OKAY", "0029")
	case query == "host-features":
		answer(conn, "OKAY", "shell_v2,cmd")
	case query == "devices", query == "devices-l":
		answer(conn, "OKAY", s.list(query == "devices-l"))
	case query == "track-devices", query == "track-devices-l":
		s.track(ctx, conn, query == "track-devices-l")
	case name == "connect", name == "disconnect":
		answer(conn, "OKAY", s.connect(argument, name == "connect"))
	case name == "transport":
		s.transport(ctx, conn, argument, false)
	case query == "transport-any":
		s.transport(ctx, conn, "", false)
	case name == "tport":
		_, serial, _ = strings.Cut(argument, ":")
		s.transport(ctx, conn, serial, true)
	case strings.HasPrefix(query, "wait-for-"):
		okay(conn)
		s.watch(ctx, conn, func() bool {
			if _, refusal := s.find(serial); refusal != "" {
				return true
			}
			okay(conn)
			return false
		})
	default:
		s.describe(conn, serial, query)
	}
}

// splitRequest separates "host-serial:SERIAL:query", whose serial may hold colons.
func splitRequest(request string) (serial, query string) {
	if rest, ok := strings.CutPrefix(request, "host-serial:"); ok {
		colon := strings.LastIndex(rest, ":")
		return rest[:max(colon, 0)], rest[colon+1:]
	}
	return "", strings.TrimPrefix(request, "host:")
}

func (s *Server) describe(conn net.Conn, serial, query string) {
	p, refusal := s.find(serial)
	switch {
	case query != "features" && query != "get-state" && query != "get-serialno":
		answer(conn, "FAIL", "unknown host service")
	case refusal != "":
		answer(conn, "FAIL", refusal)
	case query == "get-state":
		answer(conn, "OKAY", online)
	case query == "get-serialno":
		answer(conn, "OKAY", p.Serial())
	case p.options.API < 24:
		answer(conn, "OKAY", "")
	default:
		answer(conn, "OKAY", "shell_v2,cmd")
	}
}

// listed returns the phone's serial and state, unless adb does not know of it.
func (p *Phone) listed() (serial, state string, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.serial, p.state, p.connected && p.state != unplugged
}

func (s *Server) list(long bool) string {
	var list strings.Builder
	for i, p := range s.attached() {
		switch serial, state, ok := p.listed(); {
		case !ok:
		case !long:
			fmt.Fprintf(&list, "%s\t%s\n", serial, state)
		case state != online:
			fmt.Fprintf(&list, "%-22s %s transport_id:%d\n", serial, state, i+1)
		default:
			fmt.Fprintf(&list, "%-22s %s product:sim model:%s device:sim transport_id:%d\n", serial, state, strings.ReplaceAll(p.options.Model, " ", "_"), i+1)
		}
	}
	return list.String()
}

// watch calls again now and at each change, until it returns false or the client leaves.
func (s *Server) watch(ctx context.Context, conn net.Conn, again func() bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()
	for changed := s.changed.wait(); again(); changed = s.changed.wait() {
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) track(ctx context.Context, conn net.Conn, long bool) {
	status, sent := "OKAY", ""
	s.watch(ctx, conn, func() bool {
		if list := s.list(long); list != sent || status != "" {
			answer(conn, status, list)
			status, sent = "", list
		}
		return true
	})
}

func (s *Server) connect(address string, connect bool) string {
	defer s.changed.notify()
	for _, p := range s.attached() {
		if serial, state, was := p.listed(); serial == address && state != unplugged {
			p.change(func() { p.connected = connect })
			switch {
			case !connect:
				return "disconnected " + address
			case was:
				return "already connected to " + address
			}
			return "connected to " + address
		}
	}
	return fmt.Sprintf("failed to connect to '%s': Connection refused", address)
}

// find returns the phone with a serial, or the only one for "", or else why it cannot be used.
func (s *Server) find(wanted string) (found *Phone, refusal string) {
	var state string
	for _, p := range s.attached() {
		if serial, itsState, ok := p.listed(); ok && (serial == wanted || wanted == "") {
			if found != nil {
				return nil, "more than one device/emulator"
			}
			found, state = p, itsState
		}
	}
	switch {
	case found == nil && wanted == "":
		return nil, "no devices/emulators found"
	case found == nil:
		return nil, fmt.Sprintf("device '%s' not found", wanted)
	case state == online:
		return found, ""
	case state == "unauthorized":
		return nil, "device unauthorized.\nThis adb server's $ADB_VENDOR_KEYS is not set\nOtherwise check for a confirmation dialog on your device."
	case state == "authorizing", state == "connecting":
		return nil, "device still " + state
	}
	return nil, "device offline"
}

func (s *Server) transport(ctx context.Context, conn net.Conn, serial string, sayID bool) {
	p, refusal := s.find(serial)
	if refusal != "" {
		answer(conn, "FAIL", refusal)
		return
	}
	okay(conn)
	if sayID {
		_ = binary.Write(conn, binary.LittleEndian, int64(locked(&p.mu, func() int { return p.transport })))
	}
	if service, err := readRequest(conn); err == nil {
		cmp.Or(p.aliasOf, p).open(s.life, ctx, conn, service)
	}
}
