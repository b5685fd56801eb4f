package soapy

import "github.com/flowrun/flowrun/internal/device/library"

func Bind(name string) error {
	_, err := bind(name)
	return err
}

// Setenv sets a variable for C code, which without cgo does not see Go's.
func Setenv(name, value string) {
	var setenv func(name, value string, replace int32) int32
	libc, err := library.Open("libc.so.6", "libSystem.B.dylib")
	if err == nil {
		err = libc.Bind(map[string]any{"setenv": &setenv})
	}
	if err != nil {
		panic(err)
	}
	setenv(name, value, 1)
}
