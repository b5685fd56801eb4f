// Package bus connects to a NATS server, or runs one in the process. It owns
// the rule that nothing listens or connects beyond loopback without
// credentials. It knows nothing of graphs.
package bus
