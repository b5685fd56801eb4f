package fft

import "math/bits"

// largestRadix is the largest prime for which a pass beats a convolution.
const largestRadix = 13

// factor returns the radices of the passes, or nil if size has a larger prime
// factor. A 4 comes first, so that every later stride is whole vectors.
func factor(size int) []int {
	radices := []int{}
	twos := bits.TrailingZeros(uint(size))
	odd := size >> twos
	for ; twos >= 2; twos -= 2 {
		radices = append(radices, 4)
	}
	if twos == 1 {
		radices = append(radices, 2)
	}
	for prime := 3; prime <= largestRadix; prime += 2 {
		for ; odd%prime == 0; odd /= prime {
			radices = append(radices, prime)
		}
	}
	if odd > 1 {
		return nil
	}
	return radices
}

// pass splits stride interleaved transforms of radix·rows elements into
// radix·stride of rows elements. With w the root of unity of order radix·rows,
// for each row p, each q below stride and each j below radix:
//
//	dst[(p·radix + j)·stride + q] = w^(pj) · Σk src[(k·rows + p)·stride + q]·w^(rows·jk)
type pass struct {
	radix, rows, stride int
	sign                float32
	twiddles            []complex64 // w^(pj) at p·(radix−1) + j−1
	roots               []complex64 // w^(rows·k)
}

type stockham []pass

func newStockham(size int, radices []int, sign float64) stockham {
	var passes stockham
	stride := 1
	for _, radix := range radices {
		p := pass{radix: radix, rows: size / stride / radix, stride: stride, sign: float32(sign)}
		for row := range p.rows {
			for j := 1; j < radix; j++ {
				p.twiddles = append(p.twiddles, Root(row*j, radix*p.rows, sign))
			}
		}
		for k := range radix {
			p.roots = append(p.roots, Root(k, radix, sign))
		}
		passes, stride = append(passes, p), stride*radix
	}
	return passes
}

// run takes the frames back and forth between the halves of scratch. A last
// pass has one row, and so may work in place.
func (s stockham) run(dst, src, scratch []complex64) {
	if len(s) == 0 {
		copy(dst, src)
	}
	for i := range s {
		to := scratch[i%2*len(scratch)/2:][:len(src)]
		if i == len(s)-1 {
			to = dst
		}
		s[i].plain(to, src)
		src = to
	}
}

func (p *pass) plain(dst, src []complex64) {
	var a [largestRadix]complex64
	apart := p.rows * p.stride
	for at := 0; at < len(src); at += apart * p.radix {
		for row := range p.rows {
			x, y, w := src[at+row*p.stride:], dst[at+row*p.radix*p.stride:], p.twiddles[row*(p.radix-1):]
			for q := range p.stride {
				for k := range p.radix {
					a[k] = x[k*apart+q]
				}
				for j := range p.radix {
					var sum complex64
					for k := range p.radix {
						sum += mul(a[k], p.roots[j*k%p.radix])
					}
					if j > 0 {
						sum = mul(sum, w[j-1])
					}
					y[j*p.stride+q] = sum
				}
			}
		}
	}
}
