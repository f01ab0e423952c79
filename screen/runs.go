package screen

import "iter"

// Runs yields the columns [left, right) of each run of one colour between two columns.
func (r Row) Runs(from, to int) iter.Seq2[int, int] {
	const leap = 16
	pix := r.Pix()
	return func(yield func(int, int) bool) {
		for left := from; left < to; {
			right := left + 1
			for right < to && pix[4*right:4*right+4] == pix[4*left:4*left+4] {
				right++
				for right-left > leap && right+leap <= to && pix[4*right:4*(right+leap)] == pix[4*(right-leap):4*right] {
					right += leap
				}
			}
			if !yield(left, right) {
				return
			}
			left = right
		}
	}
}
