package dense

import "testing"

// BenchmarkPeak measures the int8 operations a second that all cores can do in
// their registers. bench/encoder.go gives the encoder's speed as a share of it.
func BenchmarkPeak(b *testing.B) {
	const steps = 10_000
	peak := map[string]func(int){"avx2": peakAVX2, "avx512-vnni": peakAVX512}[best().name]
	if peak == nil {
		b.Skip("no AVX2")
	}
	b.RunParallel(func(runs *testing.PB) {
		for runs.Next() {
			peak(steps)
		}
	})
	operations := 2 * TileRows * best().int8Width * dotLength * steps
	b.ReportMetric(float64(operations)*float64(b.N)/b.Elapsed().Seconds()/1e9, "Gop/s")
}
