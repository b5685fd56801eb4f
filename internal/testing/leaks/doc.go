// Package leaks is test support: it checks that a test leaves nothing behind.
package leaks
