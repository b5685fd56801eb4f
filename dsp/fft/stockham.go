package fft

import "math/bits"

const largestRadix = 8

// factor returns the radices of the passes, or nil where a convolution is
// faster: with a prime factor above 7, or no 4 to come first and make every
// later stride whole vectors.
func factor(size int, vectors bool) []int {
	if size == 8 && vectors {
		return []int{8}
	}
	radices := []int{}
	twos := bits.TrailingZeros(uint(size))
	odd := size >> twos
	for twos > 0 {
		step := min(twos, 2)
		if vectors && len(radices) > 0 && twos >= 3 && twos != 4 { // two 4s beat an 8 and a 2
			step = 3
		}
		radices, twos = append(radices, 1<<step), twos-step
	}
	for _, prime := range []int{3, 5, 7} {
		for ; odd%prime == 0; odd /= prime {
			radices = append(radices, prime)
		}
	}
	if odd > 1 || size > 8 && size%4 != 0 {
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
	turn                complex64   // (−sign, sign)
	twiddles            []complex64 // w^(pj) at p·(radix−1) + j−1, unless the assembly says otherwise
	roots               []complex64 // w^(rows·k)
	assembly            assembly
}

type assembly func(dst, src, twiddles, turn *complex64, frames, rows, stride int)

func newPass(radix, rows, stride int, sign float64, vectors bool) pass {
	p := pass{radix: radix, rows: rows, stride: stride, turn: complex(float32(-sign), float32(sign))}
	if vectors {
		p.assembly = vectorPass(radix, rows, stride)
	}
	for k := range radix {
		p.roots = append(p.roots, unitRoot(k, radix, sign))
	}
	rowApart, powerApart := radix-1, 1
	if p.assembly != nil && stride == 1 {
		if rowApart, powerApart = 1, rows; rows == 1 {
			p.twiddles = p.roots
			return p
		}
	}
	p.twiddles = NewBuffer(rows * (radix - 1))
	for row := range rows {
		for j := 1; j < radix; j++ {
			p.twiddles[row*rowApart+(j-1)*powerApart] = unitRoot(row*j, radix*rows, sign)
		}
	}
	return p
}

type stockham []pass

func newStockham(size int, radices []int, sign float64, vectors bool) stockham {
	var passes stockham
	stride := 1
	for _, radix := range radices {
		passes = append(passes, newPass(radix, size/stride/radix, stride, sign, vectors))
		stride *= radix
	}
	return passes
}

// run takes the frames back and forth between scratch and dst. The last pass
// has one row, and so may work in place.
func (s stockham) run(dst, src, scratch []complex64) {
	if len(s) == 0 {
		copy(dst, src)
	}
	for i := range s {
		p, to := &s[i], dst
		if i%2 == 0 && i < len(s)-1 {
			to = scratch[:len(src)]
		}
		if p.assembly != nil {
			p.assembly(&to[0], &src[0], &p.twiddles[0], &p.turn, len(src)/(p.radix*p.rows*p.stride), p.rows, p.stride)
		} else {
			p.plain(to, src)
		}
		src = to
	}
}

func (p *pass) plain(dst, src []complex64) {
	row := p.anyRadix
	if p.radix == 4 {
		row = p.four
	}
	for at := 0; at < len(src); at += p.radix * p.rows * p.stride {
		for r := range p.rows {
			row(dst[at+r*p.radix*p.stride:], src[at+r*p.stride:], p.twiddles[r*(p.radix-1):])
		}
	}
}

func (p *pass) four(y, x, w []complex64) {
	apart, stride, sign := p.rows*p.stride, p.stride, imag(p.turn)
	w1, w2, w3 := w[0], w[1], w[2]
	for q := range stride {
		x0, x1, x2, x3 := x[q], x[apart+q], x[2*apart+q], x[3*apart+q]
		sum0, sum1, difference0, difference1 := x0+x2, x1+x3, x0-x2, turn(x1-x3, sign)
		y[q], y[stride+q] = sum0+sum1, mul(difference0+difference1, w1)
		y[2*stride+q], y[3*stride+q] = mul(sum0-sum1, w2), mul(difference0-difference1, w3)
	}
}

func (p *pass) anyRadix(y, x, w []complex64) {
	var a [largestRadix]complex64
	for q := range p.stride {
		var total complex64
		for k := range p.radix {
			a[k] = x[k*p.rows*p.stride+q]
			total += a[k]
		}
		y[q] = total
		for j := 1; j < p.radix; j++ {
			sum, power := a[0], 0
			for k := 1; k < p.radix; k++ {
				if power += j; power >= p.radix {
					power -= p.radix
				}
				sum += mul(a[k], p.roots[power])
			}
			y[j*p.stride+q] = mul(sum, w[j-1])
		}
	}
}
