package screen

// Black reports whether the app's part of the frame shows nothing, as when a
// secure window is withheld or the display is off. A keyboard over it does not count.
func (f *Frame) Black() bool { return f.Secure || f.litAtMost(0) }

// MostlyBlack is Black apart from something small, such as a toast or a floating handle.
func (f *Frame) MostlyBlack() bool { return f.litAtMost(f.App.Dx() * f.App.Dy() * 3 / 100) }

func (f *Frame) litAtMost(most int) bool {
	const darkest = 3 // JPEG noise
	var total, inRow int
	var counted Row
	for y := f.App.Min.Y; y < f.App.Max.Y; y++ {
		if y >= f.Keyboard.Min.Y && y < f.Keyboard.Max.Y {
			continue
		}
		if f.rows[y] != counted {
			counted, inRow = f.rows[y], 0
			pix := counted.Pix()
			for i := 4 * f.App.Min.X; i < 4*f.App.Max.X; i += 4 {
				if max(pix[i], pix[i+1], pix[i+2]) > darkest {
					inRow++
				}
			}
		}
		if total += inRow; total > most {
			return false
		}
	}
	return true
}
