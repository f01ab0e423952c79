package mcp

import (
	"context"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A queue is a transport that keeps tool calls in the order in which they came.
// The SDK gives each its own goroutine, so a tap could overtake the typing sent just before it.
type queue struct {
	mcp.Transport
	mcp.Connection

	mu      sync.Mutex
	waiting []ticket // the calls with no answer yet
}

type ticket struct {
	id    jsonrpc.ID
	extra *mcp.RequestExtra // handlers are not told the id, but they get this pointer
	first chan struct{}     // closed once all earlier calls have been answered
}

func (q *queue) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	q.Connection, err = q.Transport.Connect(ctx)
	return q, err
}

func (q *queue) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := q.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method == "tools/call" {
		q.join(request)
	}
	return message, err
}

func (q *queue) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		q.leave(response.ID)
	}
	return q.Connection.Write(ctx, message)
}

func (q *queue) join(request *jsonrpc.Request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.index(request.ID) >= 0 {
		return // the SDK refuses an id that is in use
	}
	t := ticket{request.ID, new(mcp.RequestExtra), make(chan struct{})}
	request.Extra = t.extra
	if q.waiting = append(q.waiting, t); len(q.waiting) == 1 {
		close(t.first)
	}
}

func (q *queue) leave(id jsonrpc.ID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := q.index(id)
	if at < 0 {
		return
	}
	if q.waiting = slices.Delete(q.waiting, at, at+1); at == 0 && len(q.waiting) > 0 {
		close(q.waiting[0].first)
	}
}

func (q *queue) index(id jsonrpc.ID) int {
	return slices.IndexFunc(q.waiting, func(t ticket) bool { return t.id == id })
}

// await returns when it is the call's turn.
func (q *queue) await(ctx context.Context, call *mcp.CallToolRequest) error {
	q.mu.Lock()
	at := slices.IndexFunc(q.waiting, func(t ticket) bool { return t.extra == call.Extra })
	if at <= 0 {
		q.mu.Unlock()
		return nil
	}
	first := q.waiting[at].first
	q.mu.Unlock()
	select {
	case <-first:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
