package cluster

// SetJoinWindow spares a test filling the usual one.
func SetJoinWindow(o *Options, bytes int) { o.joinWindow = bytes }
