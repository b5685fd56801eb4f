package instance

// Relay is a source whose stream began in another run, and ends only there.
// Stopping its own run must not end it, or the items on their way to it would
// be lost. It must return from Work now and then, since nothing interrupts it
// when its run is abandoned.
type Relay interface {
	// Relay comes before Open. stopping reports whether the run has been told
	// to stop, or has failed.
	Relay(stopping func() bool)
}
