package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An orderedTransport keeps tool calls in the order in which they came, and drops the answers to cancelled ones.
// The SDK gives each its own goroutine, so a tap could overtake the typing sent just before it.
type orderedTransport struct {
	mcp.Transport
	mcp.Connection

	mu      sync.Mutex
	waiting []pendingCall // the calls with no answer yet
}

type pendingCall struct {
	id    jsonrpc.ID
	extra *mcp.RequestExtra // handlers are not told the id, but they get this pointer
	first chan struct{}     // closed once all earlier calls have been answered

	cancelled bool
}

func (o *orderedTransport) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	o.Connection, err = o.Transport.Connect(ctx)
	return o, err
}

func (o *orderedTransport) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := o.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method == "tools/call" {
		o.add(request)
	} else if ok && request.Method == "notifications/cancelled" {
		o.cancel(request.Params)
	}
	return message, err
}

func (o *orderedTransport) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok && o.remove(response.ID) {
		return nil // the protocol says so, and clients report such an answer as an error
	}
	return o.Connection.Write(ctx, message)
}

func (o *orderedTransport) add(request *jsonrpc.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.index(request.ID) >= 0 {
		return // the SDK refuses an id that is in use
	}
	p := pendingCall{id: request.ID, extra: new(mcp.RequestExtra), first: make(chan struct{})}
	request.Extra = p.extra
	if o.waiting = append(o.waiting, p); len(o.waiting) == 1 {
		close(p.first)
	}
}

func (o *orderedTransport) cancel(params json.RawMessage) {
	var notice mcp.CancelledParams
	if json.Unmarshal(params, &notice) != nil {
		return
	}
	id, err := jsonrpc.MakeID(notice.RequestID)
	o.mu.Lock()
	defer o.mu.Unlock()
	if at := o.index(id); err == nil && at >= 0 {
		o.waiting[at].cancelled = true
	}
}

func (o *orderedTransport) remove(id jsonrpc.ID) (cancelled bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	at := o.index(id)
	if at < 0 {
		return false
	}
	cancelled = o.waiting[at].cancelled
	if o.waiting = slices.Delete(o.waiting, at, at+1); at == 0 && len(o.waiting) > 0 {
		close(o.waiting[0].first)
	}
	return cancelled
}

func (o *orderedTransport) index(id jsonrpc.ID) int {
	return slices.IndexFunc(o.waiting, func(p pendingCall) bool { return p.id == id })
}

// awaitEarlier returns once all earlier calls have been answered.
func (o *orderedTransport) awaitEarlier(ctx context.Context, call *mcp.CallToolRequest) error {
	o.mu.Lock()
	at := slices.IndexFunc(o.waiting, func(p pendingCall) bool { return p.extra == call.Extra })
	if at <= 0 {
		o.mu.Unlock()
		return nil
	}
	first := o.waiting[at].first
	o.mu.Unlock()
	select {
	case <-first:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
