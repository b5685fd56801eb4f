package promises

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	_ "github.com/flowrun/flowrun/plugins" // which registers both files
)

func TestPromisedProtocol(t *testing.T) {
	var lines []string
	for _, path := range []string{"plugins/plugin.proto", "values/value.proto"} {
		file, err := protoregistry.GlobalFiles.FindFileByPath(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, service := range listed(file.Services()) {
			for _, m := range listed(service.Methods()) {
				lines = append(lines, fmt.Sprintf("%s(%s) %s", m.FullName(), m.Input().Name(), m.Output().Name()))
			}
		}
		lines = append(lines, protocolLines(file.Messages(), file.Enums())...)
	}
	Hold(t, "protocol.txt", lines)
}

func protocolLines(messages protoreflect.MessageDescriptors, enums protoreflect.EnumDescriptors) (lines []string) {
	for _, enum := range listed(enums) {
		for _, value := range listed(enum.Values()) {
			lines = append(lines, fmt.Sprintf("%s = %d", value.FullName(), value.Number()))
		}
	}
	for _, m := range listed(messages) {
		for _, f := range listed(m.Fields()) {
			kind := f.Kind().String()
			if f.Message() != nil {
				kind = string(f.Message().FullName())
			}
			lines = append(lines, fmt.Sprintf("%s = %d %s %s", f.FullName(), f.Number(), f.Cardinality(), kind))
		}
		lines = append(lines, protocolLines(m.Messages(), m.Enums())...)
	}
	return lines
}

func listed[T any](list interface {
	Len() int
	Get(int) T
}) (all []T) {
	for i := range list.Len() {
		all = append(all, list.Get(i))
	}
	return all
}
