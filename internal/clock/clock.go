// Package clock waits in ways that a context can cut short.
package clock

import (
	"context"
	"time"
)

// Sleep waits for d. If ctx ends first, it returns the cause.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// Poll asks until the answer is yes or limit has passed. The last question is
// always put after the limit, so a slow answer cannot use up the wait.
func Poll(ctx context.Context, limit, every time.Duration, ask func() (bool, error)) (bool, error) {
	for end := time.Now().Add(limit); ; {
		last := time.Now().After(end)
		if yes, err := ask(); yes || err != nil || last {
			return yes, err
		}
		if err := Sleep(ctx, every); err != nil {
			return false, err
		}
	}
}
