package loop

import "context"

// sending tells the masks of the secrets in a command or a link, which may put them on the screen.
func (c *commands) sending(ctx context.Context, text string) {
	if values := c.secrets.In(text); len(values) > 0 {
		before, _ := c.dev.Capture(ctx) // without it, the whole next screen is searched
		c.masks.Sending(before, values)
	}
}
