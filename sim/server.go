package sim

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
)

// A Server is an adb server with simulated phones attached.
type Server struct {
	addr    string
	changed signal          // the list of devices may differ
	life    context.Context // ends at Close
	end     context.CancelFunc

	mu       sync.Mutex
	listener net.Listener
	down     bool
	phones   []*Phone
	joined   int
	conns    map[net.Conn]context.CancelFunc
	serving  sync.WaitGroup
}

// NewServer starts a server on a free loopback port.
func NewServer(phones ...*Phone) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the simulated adb server: %w", err)
	}
	s := &Server{addr: listener.Addr().String(), listener: listener, conns: map[net.Conn]context.CancelFunc{}}
	s.life, s.end = context.WithCancel(context.Background())
	for _, p := range phones {
		s.Add(p)
	}
	s.serving.Go(s.accept)
	return s, nil
}

// Addr is the server's host:port.
func (s *Server) Addr() string { return s.addr }

// Add plugs a phone in.
func (s *Server) Add(p *Phone) {
	s.mu.Lock()
	s.joined++
	p.change(func() {
		p.server, p.transport = s, s.joined
		if p.serial == "" {
			p.serial = fmt.Sprintf("sim-%d", s.joined)
		}
	})
	s.phones = append(s.phones, p)
	s.mu.Unlock()
	s.changed.notify()
}

// Connections counts the clients' open connections.
func (s *Server) Connections() int { return locked(&s.mu, func() int { return len(s.conns) }) }

// Stop breaks every connection, and each new one until Resume. The server keeps
// its port meanwhile, so that nothing else can take it.
func (s *Server) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = true
	for conn, cancel := range s.conns {
		conn.Close()
		cancel()
	}
}

// Resume ends a Stop.
func (s *Server) Resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = false
}

// Restart breaks every connection. Like a real server that has been restarted,
// it also forgets the remote phones that were connected.
func (s *Server) Restart() {
	s.Stop()
	for _, p := range s.attached() {
		if p.options.Remote {
			p.change(func() { p.connected = false })
		}
	}
	s.Resume()
}

// Close stops the server for good, and waits for its commands to end.
func (s *Server) Close() error {
	s.Stop()
	s.end()
	s.listener.Close()
	s.serving.Wait()
	return nil
}

func (s *Server) attached() []*Phone {
	return locked(&s.mu, func() []*Phone { return slices.Clone(s.phones) })
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.mu.Lock()
		if s.down {
			conn.Close()
		} else {
			ctx, cancel := context.WithCancel(context.Background())
			s.conns[conn] = cancel
			s.serving.Go(func() {
				s.serve(ctx, conn)
				cancel()
				s.mu.Lock()
				delete(s.conns, conn)
				s.mu.Unlock()
				conn.Close()
			})
		}
		s.mu.Unlock()
	}
}

// A signal wakes everyone who waits for a change.
type signal struct {
	mu   sync.Mutex
	next chan struct{}
}

// wait returns a channel that closes at the next change. Call it before reading the state.
func (s *signal) wait() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

func (s *signal) notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}
