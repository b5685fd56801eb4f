// Package valuepb is generated from value.proto. Package values converts its
// messages to and from Go values.
package valuepb
