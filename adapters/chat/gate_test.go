package chat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A heldServer answers only once it is released.
type heldServer struct {
	Endpoint
	release           func()
	calls, open, peak atomic.Int32
}

func hold(t *testing.T) *heldServer {
	released := make(chan struct{})
	s := &heldServer{release: sync.OnceFunc(func() { close(released) })}
	var mu sync.Mutex
	s.Endpoint = serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		mu.Lock()
		s.peak.Store(max(s.peak.Load(), s.open.Add(1)))
		mu.Unlock()
		s.calls.Add(1)
		select {
		case <-released:
		case <-r.Context().Done():
		}
		s.open.Add(-1)
		fmt.Fprint(w, completion)
	})
	t.Cleanup(s.release)
	return s
}

type outcome struct {
	attempts []Attempt
	err      error
}

func start(ctx context.Context, s *heldServer, g *Gate, text string) <-chan outcome {
	done := make(chan outcome, 1)
	go func() {
		_, attempts, err := askVia(ctx, s.Endpoint, g, saying(text))
		done <- outcome{attempts, err}
	}()
	return done
}

func await(t *testing.T, s *heldServer, g *Gate, open int32, waiters int) {
	t.Helper()
	require.Eventually(t, func() bool {
		g.mu.Lock()
		defer g.mu.Unlock()
		n := 0
		for _, f := range g.open {
			n += f.waiters
		}
		return n == waiters && s.open.Load() == open
	}, time.Minute, time.Millisecond)
}

func TestIdenticalCallsShareOneThoughTheFirstCancels(t *testing.T) {
	t.Parallel()
	s, g := hold(t), NewGate(Limits{})
	ctx, cancel := context.WithCancel(t.Context())
	first := start(ctx, s, g, "same")
	await(t, s, g, 1, 1)
	others := []<-chan outcome{start(t.Context(), s, g, "same"), start(t.Context(), s, g, "same"), start(t.Context(), s, g, "same")}
	await(t, s, g, 1, 4)
	cancel()
	assert.Equal(t, outcome{err: context.Canceled}, <-first)
	s.release()
	shared, tokens := 0, 0
	for _, other := range others {
		o := <-other
		require.NoError(t, o.err)
		assert.Equal(t, "hello", o.attempts[0].Reply.Text)
		if tokens += o.attempts[0].Reply.InputTokens; o.attempts[0].Shared {
			shared++
		}
	}
	assert.Equal(t, []int{1, 2, 70}, []int{int(s.calls.Load()), shared, tokens})
	assert.Empty(t, g.open)
}

func TestTheLastToCancelEndsTheCallAndCountsIt(t *testing.T) {
	t.Parallel()
	s, g := hold(t), NewGate(Limits{Concurrent: 1})
	ctx, cancel := context.WithCancel(t.Context())
	sent := start(ctx, s, g, "a")
	await(t, s, g, 1, 1)
	queuedCtx, cancelQueued := context.WithCancel(t.Context())
	queued := start(queuedCtx, s, g, "b")
	await(t, s, g, 1, 2)
	cancelQueued()
	assert.Empty(t, (<-queued).attempts, "it was never sent")
	cancel()
	o := <-sent
	require.Len(t, o.attempts, 1)
	assert.ErrorIs(t, o.attempts[0].Err, context.Canceled)
	await(t, s, g, 0, 0)
}

func TestLimitAndCallCapAreExact(t *testing.T) {
	t.Parallel()
	s, g := hold(t), NewGate(Limits{Concurrent: 3, MaxCalls: 7})
	var all []<-chan outcome
	for i := range 20 {
		all = append(all, start(t.Context(), s, g, fmt.Sprint(i)))
	}
	await(t, s, g, 3, 20)
	s.release()
	refused := 0
	for _, done := range all {
		if errors.Is((<-done).err, ErrBudget) {
			refused++
		}
	}
	assert.Equal(t, []int{3, 7, 13}, []int{int(s.peak.Load()), int(s.calls.Load()), refused})
}

func TestTokenCap(t *testing.T) {
	t.Parallel()
	s, g := hold(t), NewGate(Limits{MaxTokens: 100})
	s.release()
	require.NoError(t, (<-start(t.Context(), s, g, "a")).err)
	require.NoError(t, (<-start(t.Context(), s, g, "a")).err)
	err := (<-start(t.Context(), s, g, "a")).err
	require.ErrorIs(t, err, ErrBudget)
	assert.ErrorContains(t, err, "it has used 150 tokens, and its cap is 100")
}

func TestOneClientOrAnUnsharedRequestGetsItsOwnAnswer(t *testing.T) {
	t.Parallel()
	s, g := hold(t), NewGate(Limits{})
	client, err := New(s.Endpoint, g)
	require.NoError(t, err)
	var all sync.WaitGroup
	for range 2 {
		all.Go(func() { _, _ = client.Ask(t.Context(), saying("a"), Observer{Attempt: func(Attempt) {}}) })
		all.Go(func() {
			_, _, _ = askVia(t.Context(), s.Endpoint, g, Request{Messages: saying("a").Messages, Unshared: true})
		})
	}
	await(t, s, g, 4, 1)
	s.release()
	all.Wait()
}
