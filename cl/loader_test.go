package cl

import (
	"errors"
	"strings"
	"testing"

	"github.com/flowrun/flowrun/internal/device/clhook"
)

func TestMissingLoader(t *testing.T) {
	_, err := load("libNoSuchOpenCL.so.1")
	if !errors.Is(err, ErrNoLoader) {
		t.Errorf("got %v, want ErrNoLoader", err)
	}
}

func TestMissingFunction(t *testing.T) {
	err := call(&function{name: "clFromTheFuture", since: "9.0"})
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "clFromTheFuture needs an OpenCL 9.0 loader") {
		t.Errorf("got %v", err)
	}
}

func TestNothingInstalledIsAnEmptyList(t *testing.T) {
	defer clhook.FailCall("clGetPlatformIDs", 1, PlatformNotFoundKHR).Stop()
	if platforms, err := Platforms(); len(platforms) != 0 || err != nil {
		t.Errorf("platforms: got %v, %v", platforms, err)
	}
	defer clhook.FailCall("clGetDeviceIDs", 1, DeviceNotFound).Stop()
	if devices, err := Platform(0).Devices(); len(devices) != 0 || err != nil {
		t.Errorf("devices: got %v, %v", devices, err)
	}
}
