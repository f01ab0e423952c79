package sim

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A client speaks just enough of adb to try the simulation without the code that it is there to test.
type client struct {
	*Lab
	t *testing.T
}

func start(t *testing.T, phone PhoneOptions) client {
	t.Helper()
	return startLab(t, Options{Phones: []PhoneOptions{phone}})
}

func startLab(t *testing.T, o Options) client {
	t.Helper()
	lab, err := Start(o)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, lab.Close()) })
	return client{lab, t}
}

// dial sends requests in turn, and returns the connection or the first refusal.
func (c client) dial(requests ...string) (net.Conn, string) {
	conn, err := net.Dial("tcp", c.Server.Addr())
	require.NoError(c.t, err)
	c.t.Cleanup(func() { conn.Close() })
	for _, request := range requests {
		answer(conn, "", request)
		status := make([]byte, 4)
		if _, err := io.ReadFull(conn, status); err != nil {
			return nil, "hung up"
		} else if string(status) != "OKAY" {
			return nil, c.text(conn)
		}
	}
	return conn, ""
}

func (c client) text(conn net.Conn) string {
	text, err := readRequest(conn)
	require.NoError(c.t, err)
	return text
}

func (c client) host(request string) string {
	conn, refusal := c.dial(request)
	if conn == nil {
		return refusal
	}
	return c.text(conn)
}

func (c client) open(service string) net.Conn {
	conn, refusal := c.dial("host:transport:"+c.Phone.Serial(), service)
	require.Empty(c.t, refusal)
	return conn
}

// exec returns a command's merged output.
func (c client) exec(format string, args ...any) string {
	conn := c.open("exec:" + fmt.Sprintf(format, args...))
	defer conn.Close()
	out, _ := io.ReadAll(conn)
	return string(out)
}

type result struct {
	stdout, stderr string
	exit           int // -1 if the connection broke
}

func (c client) shell(command string) result {
	conn := c.open("shell,v2,raw:" + command)
	defer conn.Close()
	var streams [4]bytes.Buffer
	var header [5]byte
	for streams[packetExit].Len() == 0 {
		if _, err := io.ReadFull(conn, header[:]); err != nil {
			return result{streams[1].String(), streams[2].String(), -1}
		}
		_, _ = io.CopyN(&streams[header[0]], conn, int64(binary.LittleEndian.Uint32(header[1:])))
	}
	return result{streams[1].String(), streams[2].String(), int(streams[packetExit].Bytes()[0])}
}

func (c client) tap(names ...string) {
	c.t.Helper()
	for _, name := range names {
		require.False(c.t, c.Phone.Box(name).Empty(), "%s is not on the screen", name)
		at := c.Phone.Center(name)
		require.Empty(c.t, c.exec("input tap %d %d", at.X, at.Y))
	}
}

func (c client) eventually(holds func(Facts) bool) {
	c.t.Helper()
	require.Eventually(c.t, func() bool { return holds(c.Phone.Facts()) }, time.Minute, 2*time.Millisecond)
}
