package cache

import "reflect"

// sampled is how many elements of a long slice or map are measured.
const sampled = 256

// footprint estimates the bytes of memory that value keeps alive.
func footprint(value any) int64 {
	return measurer{}.referenced(reflect.ValueOf(&value).Elem())
}

// measurer holds the addresses that have been counted.
type measurer map[uintptr]bool

// referenced returns the bytes that v refers to, without those of v itself.
func (seen measurer) referenced(v reflect.Value) (bytes int64) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Slice:
		if v.IsNil() || seen[v.Pointer()] {
			return 0
		}
		seen[v.Pointer()] = true
	}
	switch v.Kind() {
	case reflect.String:
		return int64(v.Len())
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			return int64(v.Elem().Type().Size()) + seen.referenced(v.Elem())
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			bytes += seen.referenced(field)
		}
	case reflect.Slice:
		step := v.Len()/sampled + 1
		for i := 0; i < v.Len(); i += step {
			bytes += seen.referenced(v.Index(i)) * int64(step)
		}
		bytes += int64(v.Len()) * int64(v.Type().Elem().Size())
	case reflect.Map:
		var n int64
		for pair := v.MapRange(); n < sampled && pair.Next(); n++ {
			bytes += seen.referenced(pair.Key()) + seen.referenced(pair.Value())
		}
		// A map keeps about as many slots free as it has filled.
		slots := 2 * int64(v.Type().Key().Size()+v.Type().Elem().Size())
		bytes = (bytes/max(n, 1) + slots) * int64(v.Len())
	}
	return bytes
}
