package sim

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"

	"droidscene/sim/internal/scene"
	"droidscene/sim/internal/shell"
)

// A handoff is input for gzip, with a key that names its content.
type handoff struct {
	key   any
	parts [][]byte
}

// handOff gives gzip its input in memory, and sends only a ticket for it down the
// pipe. Piping every frame would cost the host more than all the rest of a phone.
func handOff(ctx context.Context, c *shell.Call, key string, parts [][]byte) {
	ticket := fmt.Sprintf("handoff %p", c)
	linkOf(ctx).handoffs.Store(ticket, handoff{key, parts})
	fmt.Fprint(c.Stdout, ticket)
}

// gzip compresses standard input, and lets the result out at the pace of the phone's processor.
func (p *Phone) gzip(ctx context.Context, c *shell.Call) int {
	if slices.ContainsFunc(c.Args, func(arg string) bool { return arg != "-1" && arg != "-c" }) {
		return c.Unsupported()
	}
	piped, _ := io.ReadAll(c.Stdin)
	began, in := time.Now(), handoff{xxhash.Sum64(piped), [][]byte{piped}}
	if handed, ok := linkOf(ctx).handoffs.LoadAndDelete(string(piped)); ok {
		in = handed.(handoff)
	}
	packed := scene.Encoded(in.key, func() []byte {
		var out bytes.Buffer
		w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
		for _, part := range in.parts {
			_, _ = w.Write(part)
		}
		w.Close()
		return out.Bytes()
	})
	var length time.Duration
	for _, part := range in.parts {
		length += transferTime(len(part), p.options.Costs.Gzip)
	}
	pieces := either(length > 0, 8, 1)
	for i := range pieces {
		if pause(ctx, length*time.Duration(i+1)/time.Duration(pieces)-time.Since(began)) != nil {
			return 1
		}
		_, _ = c.Stdout.Write(packed[len(packed)*i/pieces : len(packed)*(i+1)/pieces])
	}
	return 0
}
