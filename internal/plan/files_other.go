//go:build !unix

package plan

// mayWrite has no answer here short of opening the file.
func mayWrite(string) error { return nil }
