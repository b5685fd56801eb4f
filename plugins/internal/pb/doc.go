// Package pb is generated from plugin.proto.
package pb
