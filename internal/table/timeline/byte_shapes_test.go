package timeline

import "math/rand/v2"

const mebibyte = 1 << 20

// byteShapes have too few objects for their number to say anything.
var byteShapes = []shape{
	{"one buffer, made ever larger", true, 0.02, func(p *program) {
		steps := p.between(50, 5000)
		each := p.between(32, 2000) * mebibyte / steps
		p.keep(1)
		p.loop(steps, func(step int) { p.replaceOldest(step * each) })
	}},
	{"10 to 15 large objects, among temporaries", true, 0.1, func(p *program) {
		size, pause := p.between(4, 200)*mebibyte, p.between(10, 500)
		for range p.between(10, 15) {
			p.size = func() uint64 { return uint64(size) }
			p.keep(1)
			p.size = func() uint64 { return 4096 }
			p.loop(pause, func(int) { p.temporary() })
		}
	}},

	{"up to 15 large weights, then work", false, 0, func(p *program) {
		p.size = func() uint64 { return 64 * mebibyte }
		p.keep(p.between(4, 15))
		p.loop(p.between(10, 2000), func(int) {})
	}},
	{"released buffers that others hold", false, 0, func(p *program) {
		p.loop(p.between(50, 500), func(int) {
			p.Create(judged, mebibyte)
			p.elsewhere(2)
			p.Change(judged, -1, 0)
		})
	}},
	{"one buffer of any size", false, 0, func(p *program) {
		p.keep(1)
		p.loop(p.between(20, 2000), func(int) { p.replaceOldest(p.between(mebibyte, 500*mebibyte)) })
	}},
	{"a scratch buffer that fits the largest request so far", false, 0.01, func(p *program) {
		largest := 0
		p.keep(1)
		p.loop(p.between(100, 5000), func(int) {
			p.elsewhere(1)
			if size := p.between(mebibyte, 500*mebibyte); size > largest {
				largest = size
				p.replaceOldest(size)
			}
		})
	}},
	{"a benchmark over sizes that double", false, 0, func(p *program) {
		repeats := p.between(1, 100)
		p.keep(1)
		for power := range p.between(20, 31) {
			p.loop(repeats, func(int) { p.replaceOldest(1 << power) })
		}
	}},
	{"the latest frames, of any size", false, 0.01, func(p *program) {
		frames := p.between(2, 200)
		p.keep(frames)
		p.loop(frames*p.between(5, 50), func(int) { p.replaceOldest(p.between(mebibyte, 64*mebibyte)) })
	}},
}

// withLargeObjects returns the shapes that don't grow, with objects of 1 to 64 MiB. A handful of those may be growth.
func withLargeObjects(shapes []shape) (large []shape) {
	for _, s := range shapes {
		if !s.grows && s.name != "a handful" {
			large = append(large, shape{s.name, false, s.wrong, func(p *program) {
				sizes := rand.New(rand.NewPCG(uint64(p.churn), 2))
				p.size = func() uint64 { return mebibyte << sizes.IntN(7) }
				s.run(p)
			}})
		}
	}
	return large
}
