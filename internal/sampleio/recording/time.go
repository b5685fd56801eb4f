package recording

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// isoTime is ISO 8601 with or without its separators, dated by month, day or
// week. A Z may follow an offset, as from Python's isoformat() + "Z".
var isoTime = regexp.MustCompile(`^(\d{4})-?(?:(\d\d)-?(\d\d)|(\d{3})|W(\d\d)-?([1-7]))` +
	`[T ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?` +
	` ?(?:([-+])(\d\d)(?::?(\d\d))?)?(?:Z|UTC|GMT)?$`)

// parseTime takes a time without a zone as UTC, the only zone that SigMF allows.
func parseTime(text string) (time.Time, bool) {
	m := isoTime.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text)))
	if m == nil {
		return time.Time{}, false
	}
	m[10] = (m[10] + "000000000")[:9]
	n := make([]int, len(m))
	for i, digits := range m {
		n[i], _ = strconv.Atoi(digits) // 0 where it is absent
	}
	year, month, day, yearDay, week, weekday := n[1], time.Month(n[2]), n[3], n[4], n[5], n[6]
	hour, minute, second, nanosecond := n[7], n[8], n[9], n[10]

	var date time.Time
	var valid bool
	switch {
	case week > 0:
		fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC) // always in week 1
		date = fourth.AddDate(0, 0, 7*(week-1)+weekday-1-(int(fourth.Weekday())+6)%7)
		_, got := date.ISOWeek()
		valid = got == week
	case yearDay > 0:
		date = time.Date(year, time.January, yearDay, 0, 0, 0, 0, time.UTC)
		valid = date.Year() == year
	default:
		date = time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
		valid = date.Month() == month
	}
	zone := 60*n[12] + n[13]
	if m[11] == "-" {
		zone = -zone
	}
	clock := time.Duration(3600*hour+60*(minute-zone)+second)*time.Second + time.Duration(nanosecond)
	return date.Add(clock), valid && hour <= 24 && minute < 60 && second <= 60
}
