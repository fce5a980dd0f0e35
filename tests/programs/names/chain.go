// Spends its time in mix, inlined into a function whose name looks like a compiler's suffix.
package main

func mix(value uint32) uint32 {
	value = value*value + 1
	value = value*value + 2
	return value*value + 3
}

//go:noinline
func cold(value uint32) uint32 {
	for i := 0; i < 30000000; i++ {
		value = mix(value)
	}
	return value
}

func main() {
	println(cold(1))
}
