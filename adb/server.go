// Package adb drives Android devices through an adb server.
//
// Start with [ServerFromEnv], pick a device with [Server.Devices] and [Choose],
// and call [Server.Open]. Every call takes a context and ends by itself if the
// device hangs. A link that drops is waited for, and an action that may have
// been delivered is never sent again.
package adb

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	defaultHost = "127.0.0.1"
	defaultPort = "5037"
	// restartGrace is how long a server that was there gets to come back before we start one.
	restartGrace = 6 * time.Second
)

// A Server is an adb server. Set its fields before the first call; it is then
// safe for concurrent use. It remembers what was measured on each device, so
// share one within a run.
type Server struct {
	Addr   string // host:port
	Binary string // the adb program, run if nothing listens at a local Addr; "" starts nothing
	Scrcpy string // the scrcpy-server file; "" if there is none
	Serial string // the device that ANDROID_SERIAL asks for, if any

	starting  sync.Mutex
	seen      atomic.Bool
	goneSince atomic.Pointer[time.Time]

	speeds         sync.Map // serial → *speeds
	scrcpyVersions sync.Map // path → version
}

// NewServer names the server at "host:port", "host" or "port". It does not connect.
func NewServer(hostport string) *Server {
	host, port, err := net.SplitHostPort(hostport)
	if err != nil {
		if host = strings.Trim(hostport, "[]"); validPort(hostport) {
			host, port = "", hostport
		}
	}
	return &Server{Addr: net.JoinHostPort(cmp.Or(host, defaultHost), cmp.Or(port, defaultPort))}
}

// At names another server, with the same programs and files as s.
func (s *Server) At(hostport string) *Server {
	other := NewServer(hostport)
	other.Binary, other.Scrcpy, other.Serial = s.Binary, s.Scrcpy, s.Serial
	return other
}

// ServerFromEnv names the server that MIDSCENE_ADB_REMOTE_HOST and _PORT, or
// else adb's own variables, point to, and finds the adb program and scrcpy-server.
func ServerFromEnv(getenv func(string) string) (*Server, error) {
	get := func(name string) string { return strings.TrimSpace(getenv(name)) }
	host, port, source := get("ANDROID_ADB_SERVER_ADDRESS"), get("ANDROID_ADB_SERVER_PORT"), "ANDROID_ADB_SERVER_PORT"
	if socket := get("ADB_SERVER_SOCKET"); socket != "" {
		address, isTCP := strings.CutPrefix(socket, "tcp:")
		if !isTCP {
			return nil, fmt.Errorf("ADB_SERVER_SOCKET is %q; write tcp:PORT or tcp:HOST:PORT", socket)
		}
		colon := strings.LastIndex(address, ":")
		host, port, source = address[:max(colon, 0)], address[colon+1:], "ADB_SERVER_SOCKET"
	}
	if remote := get("MIDSCENE_ADB_REMOTE_PORT"); remote != "" {
		port, source = remote, "MIDSCENE_ADB_REMOTE_PORT"
	}
	if port != "" && !validPort(port) {
		return nil, fmt.Errorf("%s has the port %q; write a number from 1 to 65535", source, port)
	}
	s := NewServer(net.JoinHostPort(strings.Trim(cmp.Or(get("MIDSCENE_ADB_REMOTE_HOST"), host), "[]"), port))
	s.Binary = cmp.Or(get("MIDSCENE_ADB_PATH"), findADB(get))
	s.Scrcpy, s.Serial = FindScrcpy(get), get("ANDROID_SERIAL")
	return s, nil
}

func validPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

func findADB(getenv func(string) string) string {
	var folders []string
	for _, name := range []string{"ANDROID_HOME", "ANDROID_SDK_ROOT"} {
		if sdk := getenv(name); sdk != "" {
			folders = append(folders, filepath.Join(sdk, "platform-tools"))
		}
	}
	return findProgram("adb", append(folders, filepath.SplitList(getenv("PATH"))...))
}

func findProgram(name string, folders []string) string {
	for _, folder := range folders {
		if !filepath.IsAbs(folder) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path
		}
	}
	return ""
}

// Version returns the server's protocol version, such as 41.
func (s *Server) Version(ctx context.Context) (int, error) {
	answer, err := s.query(ctx, "host:version")
	if err != nil {
		return 0, err
	}
	version, err := strconv.ParseUint(answer, 16, 16)
	if err != nil {
		return 0, fmt.Errorf("the adb server at %s gave the version %q", s.Addr, excerpt(answer))
	}
	return int(version), nil
}

func (s *Server) dial(ctx context.Context) (net.Conn, error) {
	socket, err := s.dialOnce(ctx)
	if err == nil || ctx.Err() != nil {
		return socket, err
	}
	now := time.Now()
	s.goneSince.CompareAndSwap(nil, &now)
	since := cmp.Or(s.goneSince.Load(), &now)
	switch {
	case !s.local():
		return nil, dropError{fmt.Errorf(`no adb server answers at %s (%w); run "adb -a start-server" on that host`, s.Addr, err)}
	case s.Binary == "":
		return nil, dropError{fmt.Errorf(`no adb server listens at %s; install Android's platform-tools and run "adb start-server", or set ANDROID_HOME`, s.Addr)}
	case s.seen.Load() && now.Sub(*since) < restartGrace:
		return nil, dropError{fmt.Errorf("the adb server at %s has stopped", s.Addr)}
	}
	return s.start(ctx)
}

func (s *Server) dialOnce(ctx context.Context) (net.Conn, error) {
	socket, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", s.Addr)
	if err == nil {
		s.seen.Store(true)
		s.goneSince.Store(nil)
	}
	return socket, err
}

func (s *Server) local() bool {
	host, _, _ := net.SplitHostPort(s.Addr)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// start runs "adb start-server", unless another call just has, and connects.
func (s *Server) start(ctx context.Context) (net.Conn, error) {
	s.starting.Lock()
	defer s.starting.Unlock()
	if socket, err := s.dialOnce(ctx); err == nil {
		return socket, nil
	}
	_, port, _ := net.SplitHostPort(s.Addr)
	command := exec.CommandContext(ctx, s.Binary, "-P", port, "start-server")
	command.WaitDelay = time.Second // the daemon may inherit our pipes
	output, startErr := command.CombinedOutput()
	socket, err := s.dialOnce(ctx)
	if err != nil {
		return nil, dropError{fmt.Errorf("no adb server listens at %s, and %s did not start one: %w %s",
			s.Addr, s.Binary, cmp.Or(startErr, err), excerpt(string(output)))}
	}
	return socket, nil
}
