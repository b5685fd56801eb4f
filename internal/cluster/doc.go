// Package cluster runs one graph on several machines. A controller cuts the
// graph by node; each part runs under the ordinary scheduler, with bridge
// blocks where an edge or link was cut. It owns discovery, the calls between
// controller and node, and the judgement that one of them has died. NATS is
// the broker, and the scheduler knows nothing of any of this.
package cluster
