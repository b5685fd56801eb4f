// Package hidden lets a public type have a part that only this module can
// reach, so that the part is no promise. It knows nothing of what is in one.
package hidden
