package clhook

import "sync"

// commands are the events of those that were made to fail.
type commands struct{ failed sync.Map }

// FailCommands lets every call succeed. But the first command for which chosen
// is true, and every later one, does nothing and ends with status in its event,
// as after a kernel has crashed a GPU.
func FailCommands[S ~int32](chosen func(name string) bool, status S) *Fault {
	f := &Fault{status: int32(status), commands: &commands{}}
	f.fails = func(_ int, name string, _ []uintptr) bool { return f.Fired() != "" || chosen(name) }
	return install(f)
}

// Doom is called ahead of every command. If that is to fail, it returns a
// function to be given the command's event.
func Doom(name string) func(event uintptr) {
	if f := active.Load(); f != nil && f.commands != nil && f.strikes(name, nil) {
		return func(event uintptr) { f.commands.failed.Store(event, true) }
	}
	return nil
}

// Outcome returns the status that a completed event must report, which is 0
// unless its command was made to fail.
func Outcome(event uintptr) int32 {
	if f := active.Load(); f != nil && f.commands != nil {
		if _, failed := f.commands.failed.Load(event); failed {
			return f.status
		}
	}
	return 0
}
