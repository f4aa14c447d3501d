package schedule

import (
	"fmt"
	"time"
)

const (
	day = 24 * time.Hour
	// Week is the longest interval.
	Week = 7 * day
)

// times is an interval in each scheduler's words. Daily and weekly jobs run at
// noon, when a laptop is likely to be on: cron does not make up for a missed run.
type times struct{ systemd, launchd, cron string }

func timesOf(every time.Duration) (times, error) {
	interval := fmt.Sprintf("<key>StartInterval</key><integer>%d</integer>", int(every.Seconds()))
	const noon = "<key>StartCalendarInterval</key><dict>%s<key>Hour</key><integer>12</integer><key>Minute</key><integer>0</integer></dict>"
	switch minutes, hours := int(every.Minutes()), int(every.Hours()); {
	case every == Week:
		return times{"Mon *-*-* 12:00", fmt.Sprintf(noon, "<key>Weekday</key><integer>1</integer>"), "0 12 * * 1"}, nil
	case every == day:
		return times{"*-*-* 12:00", fmt.Sprintf(noon, ""), "0 12 * * *"}, nil
	case hours > 0 && every%time.Hour == 0 && day%every == 0:
		return times{fmt.Sprintf("*-*-* 0/%d:00", hours), interval, fmt.Sprintf("0 */%d * * *", hours)}, nil
	case minutes > 0 && every%time.Minute == 0 && time.Hour%every == 0:
		return times{fmt.Sprintf("*-*-* *:0/%d", minutes), interval, fmt.Sprintf("*/%d * * * *", minutes)}, nil
	}
	return times{}, fmt.Errorf("nothing can be scheduled every %v: choose minutes that divide an hour, hours that divide a day, or a week (168h)", every)
}
