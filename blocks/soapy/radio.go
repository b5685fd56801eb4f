package soapy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/flowrun/flowrun/flow"
	"github.com/flowrun/flowrun/internal/live"
	"github.com/flowrun/flowrun/internal/params"
)

// formatName returns SoapySDR's name for an item type.
func formatName(t flow.Type) (string, error) {
	if t.Len() > 1 || t == flow.I64 || t == flow.U64 {
		return "", fmt.Errorf("SoapySDR has no format for %s items", t)
	}
	return strings.ToUpper(strings.Replace(t.String(), "i", "s", 1)), nil
}

// radio is one channel of an open device, in one direction.
type radio struct {
	*api
	device, stream uintptr
	direction      int32
	channel        uintptr
	active         bool

	// A stream call's arguments by reference, kept here so that they do not move.
	buffer unsafe.Pointer
	flags  int32
	time   int64
	mask   uintptr
}

// try makes a call that reports whether it worked. The library keeps the cause
// of a failure in the calling thread.
func (r *radio) try(param, what string, call func() bool) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if call() {
		return nil
	}
	return &flow.Error{Param: param, Message: fmt.Sprintf("cannot %s: %s", what, cmp.Or(r.lastError(), "the driver refuses"))}
}

func openRadio(args string, direction int32, channel int) (*radio, error) {
	a, err := load()
	if err != nil {
		return nil, err
	}
	r := &radio{api: a, direction: direction, channel: uintptr(channel)}
	err = r.try("args", fmt.Sprintf("open the radio %q", args), func() bool {
		r.device = a.makeDevice(args)
		return r.device != 0
	})
	if fault, ok := errors.AsType[*flow.Error](err); ok {
		fault.Hint = "check that it is plugged in, not in use, and its SoapySDR module installed; SoapySDRUtil --find lists radios"
		return nil, fault
	}
	if n := a.channels(r.device, direction); r.channel >= n {
		return nil, errors.Join(&flow.Error{
			Param:   "channel",
			Message: fmt.Sprintf("the radio has no %s channel %d: it has %d", [...]string{"transmit", "receive"}[direction], channel, n),
		}, r.close())
	}
	return r, nil
}

// nativeType asks a radio for its own item type. Packed ones, such as CS12, are widened.
func nativeType(args string, channel int) (flow.Type, error) {
	r, err := openRadio(args, receive, channel)
	if err != nil {
		return 0, err
	}
	var t flow.Type
	if t.UnmarshalText([]byte(r.take(r.nativeFormat(r.device, receive, r.channel, new(float64))))) != nil {
		t = flow.CI16
	}
	return t, r.close()
}

// configure sets what cannot change while the stream runs.
func (r *radio) configure(antenna string, bandwidth float64, settings map[string]string) (err error) {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		err = errors.Join(err, r.try("settings", "set "+key, func() bool { return r.writeSetting(r.device, key, settings[key]) == 0 }))
	}
	return errors.Join(err,
		r.try("antenna", "select the antenna "+antenna, func() bool {
			return antenna == "" || r.setAntenna(r.device, r.direction, r.channel, antenna) == 0
		}),
		r.try("bandwidth", "set the bandwidth to "+params.Format(bandwidth), func() bool {
			return bandwidth == 0 || r.setBandwidth(r.device, r.direction, r.channel, bandwidth) == 0
		}))
}

// Tune is [live.Tuner]'s.
func (r *radio) Tune(old, now live.Tuning) (rate, frequency float64, err error) {
	d, way, c := r.device, r.direction, r.channel
	gainSet := old.Rate != 0 && now.Gain == old.Gain && now.Manual == old.Manual
	err = errors.Join(
		r.try("rate", "set the rate to "+params.Format(now.Rate), func() bool {
			return now.Rate == old.Rate || r.setRate(d, way, c, now.Rate) == 0
		}),
		r.try("frequency", "tune to "+params.Format(now.Frequency), func() bool {
			return now.Frequency == old.Frequency || r.setFrequency(d, way, c, now.Frequency, 0) == 0
		}),
		r.try("gain", "set the gain", func() bool {
			return gainSet || (way == transmit || !r.hasGainMode(d, way, c) || r.setGainMode(d, way, c, !now.Manual) == 0) &&
				(!now.Manual || r.setGain(d, way, c, now.Gain) == 0)
		}))
	return cmp.Or(r.rate(d, way, c), now.Rate), cmp.Or(r.frequency(d, way, c), now.Frequency), err
}

func (r *radio) start(t flow.Type) error {
	format, err := formatName(t)
	if err == nil {
		err = r.try("format", "stream "+t.String()+" items", func() bool {
			r.stream = r.setupStream(r.device, r.direction, format, &r.channel, 1, 0)
			return r.stream != 0
		})
	}
	if err != nil {
		return err
	}
	return r.try("", "start the stream", func() bool {
		r.active = r.activateStream(r.device, r.stream, 0, 0, 0) == 0
		return r.active
	})
}

func (r *radio) close() error {
	return errors.Join(
		r.try("", "stop the stream", func() bool {
			return !r.active || slices.Contains([]int32{0, codeNotSupported}, r.deactivateStream(r.device, r.stream, 0, 0))
		}),
		r.try("", "close the stream", func() bool { return r.stream == 0 || r.closeStream(r.device, r.stream) == 0 }),
		r.try("", "close the radio", func() bool { return r.unmake(r.device) == 0 }))
}
