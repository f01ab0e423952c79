package pixels

import (
	"math"
	"sync"
)

const lightLevels = 1 << 14

// curves holds the sRGB transfer function, which Display P3 shares, in both directions.
type curves struct {
	light [256]float32
	value [lightLevels + 1]byte
}

var transfer = sync.OnceValue(func() *curves {
	var c curves
	for i := range c.light {
		if v := float64(i) / 255; v <= 0.04045 {
			c.light[i] = float32(v / 12.92)
		} else {
			c.light[i] = float32(math.Pow((v+0.055)/1.055, 2.4))
		}
	}
	for i := range c.value {
		if l := float64(i) / lightLevels; l <= 0.0031308 {
			c.value[i] = byte(math.Round(255 * 12.92 * l))
		} else {
			c.value[i] = byte(math.Round(255 * (1.055*math.Pow(l, 1/2.4) - 0.055)))
		}
	}
	return &c
})

// p3ToSRGB converts a row in place. Colours that sRGB lacks are clipped.
func p3ToSRGB(rgba []byte) {
	c := transfer()
	value := func(light float32) byte { return c.value[int(min(max(light, 0), 1)*lightLevels+0.5)] }
	var from, to [3]byte
	for i := 0; i < len(rgba); i += 4 {
		if pixel := [3]byte(rgba[i:]); pixel != from {
			r, g, b := c.light[pixel[0]], c.light[pixel[1]], c.light[pixel[2]]
			from, to = pixel, [3]byte{value(1.22494*r - 0.22494*g), value(1.04206*g - 0.04206*r), value(1.09828*b - 0.01964*r - 0.07864*g)}
		}
		copy(rgba[i:], to[:])
	}
}
