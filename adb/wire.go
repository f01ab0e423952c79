package adb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"
)

const (
	dialTimeout   = 5 * time.Second
	serverTimeout = 20 * time.Second // for a request that the server answers itself
	maxRequest    = 0xffff
)

// A conn is one connection to the server, good for one service. It closes when
// its context ends, and reports each failure but EOF as a dropError.
type conn struct {
	socket net.Conn
	unhook func() bool
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.socket.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = dropError{err}
	}
	return n, err
}

func (c *conn) Write(p []byte) (int, error) {
	n, err := c.socket.Write(p)
	if err != nil {
		err = dropError{err}
	}
	return n, err
}

func (c *conn) Close() error {
	c.unhook()
	return c.socket.Close()
}

var errCut = dropError{errors.New("the connection closed early")}

// readFull reads bytes that the protocol promises, so that an end is a drop.
func readFull(r io.Reader, p []byte) error {
	_, err := io.ReadFull(r, p)
	if err != nil && !dropped(err) {
		return errCut
	}
	return err
}

// request asks for a service and reads the server's reply.
func (c *conn) request(service string) error {
	if _, err := fmt.Fprintf(c, "%04x%s", len(service), service); err != nil {
		return err
	}
	var status [4]byte
	if err := readFull(c, status[:]); err != nil {
		return err
	}
	switch string(status[:]) {
	case "OKAY":
		return nil
	case "FAIL":
		message, err := c.message()
		if err != nil {
			return err
		}
		return dropError{refusal(message)}
	}
	return c.notADB(status)
}

// message reads text that follows its length in four hex digits.
func (c *conn) message() (string, error) {
	var digits [4]byte
	if err := readFull(c, digits[:]); err != nil {
		return "", err
	}
	length, err := strconv.ParseUint(string(digits[:]), 16, 16)
	if err != nil {
		return "", c.notADB(digits)
	}
	text := make([]byte, length)
	err = readFull(c, text)
	return string(text), err
}

func (c *conn) notADB(reply [4]byte) error {
	return unreachable("what listens at %s is not an adb server: it answered %q", c.socket.RemoteAddr(), reply[:])
}

// open connects and makes the requests in turn. The last one's stream is the result.
func (s *Server) open(ctx context.Context, requests ...string) (*conn, error) {
	socket, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	c := &conn{socket, context.AfterFunc(ctx, func() { socket.Close() })}
	for _, request := range requests {
		if err := c.request(request); err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

// query makes a request that the server answers with one message.
func (s *Server) query(ctx context.Context, request string) (answer string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, serverTimeout, unreachable("the adb server at %s does not answer", s.Addr))
	defer cancel()
	c, err := s.open(ctx, request)
	if err == nil {
		defer c.Close()
		answer, err = c.message()
	}
	return answer, causeOf(ctx, err)
}

// causeOf prefers the reason that ctx ended to the broken connection that followed.
func causeOf(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
