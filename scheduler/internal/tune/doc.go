// Package tune measures what a device's commands cost, and remembers that for
// each device and driver. It runs no kernel and touches no stream; what to
// make of the figures is the planner's business.
package tune
