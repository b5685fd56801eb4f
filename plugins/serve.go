package plugins

import (
	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/plugins/internal/server"
)

// Serve is all of a plugin's main: it serves the block types that the functions
// register, until the host ends the process. In a program that no host has
// started, it says so and exits.
func Serve(register ...func(*flow.Registry)) {
	var registry flow.Registry
	for _, add := range register {
		add(&registry)
	}
	server.Serve(&registry)
}
