package play

import (
	"droidscene/sim"
	"github.com/stretchr/testify/assert"
	"testing"
)

func TestExampleTour(t *testing.T) {
	fx := open(t, sim.PhoneOptions{Quirks: sim.Quirks{Offer: true}})
	passed(t, fx.example("tour.yaml"))
	assert.Equal(t, []string{"Oslo", "Lisbon", "Porto"}, fx.Phone.Facts().Bookings)
}
