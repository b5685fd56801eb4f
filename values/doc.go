// Package values gives the values that cross a process boundary (parameters,
// labels and messages) their one protobuf form, which value.proto defines. It
// knows nothing of how they travel.
//
// These Go types come back as they went: nil, bool, int, string, []byte, each
// [flow.Element] and a slice of one, time.Duration, time.Time (in UTC), []any,
// map[string]any, [flow.Type], [flow.Label], [flow.Packet] and [flow.At]. Any
// other list comes back as []any, any other map with string keys as
// map[string]any, and a pointer or a named type as what it stands for.
//
// To send a type of your own, make it a protobuf message. A program that links
// the type in gets it back. Any other holds it as an *anypb.Any, which it can
// send on unchanged.
package values
