package limits

import "golang.org/x/sys/unix"

// Memory returns the bytes that a run's buffers may take on the host: no more
// than the machine has, or than half of what ulimit allows the process, which
// needs the rest for its code, its threads and the collector.
func Memory() int64 {
	most := uint64(bufferBytes)
	var machine unix.Sysinfo_t
	if unix.Sysinfo(&machine) == nil {
		most = min(most, uint64(machine.Totalram)*uint64(machine.Unit)) //nolint:unconvert // 32 bits on some machines
	}
	for _, resource := range []int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			most = min(most, limit.Cur/2)
		}
	}
	return int64(most)
}
