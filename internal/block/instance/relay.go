package instance

// Relay is a source whose stream began in another run, and ends only there.
// Stopping its own run must not end it, or the items on their way to it would
// be lost. It must return from Work now and then, since nothing interrupts it
// when its run is abandoned.
type Relay interface {
	// Relay comes before Open. stopping reports whether the run has been told
	// to stop, or has failed.
	Relay(stopping func() bool)
	// CutShort reports whether the stream has ended without a clean end of the
	// other run's input, or is in no loop and has yet to begin. Any goroutine may call it.
	CutShort() bool
}

// Forwarder is the sink that feeds a Relay.
type Forwarder interface {
	// CleanEnd comes before Close, if the run's input was read to a clean end.
	CleanEnd()
}
