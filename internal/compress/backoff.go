package compress

import (
	"errors"
	"time"

	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/store"
)

const (
	firstWait, longestWait = 5 * time.Second, 6 * time.Hour
	// costlyAttempts is how often a session is tried unasked when each failure is paid for.
	costlyAttempts = 5
)

// After returns a job as it stands after an attempt that ended in err. It is no longer due if that
// succeeded, or if it has been given up. The first retry is at the next chance, and each later one waits four times longer.
func After(job store.Job, err error, now time.Time) store.Job {
	if err == nil {
		return store.Job{Record: job.Record}
	}
	failure, ofModel := errors.AsType[*model.Error](err)
	if !ofModel {
		failure = &model.Error{Fault: "could not be stored"}
	}
	var wait time.Duration
	if job.Attempts > 0 {
		wait = min(firstWait<<(2*min(job.Attempts-1, 10)), longestWait)
	}
	job.Fault, job.Due = string(failure.Fault), now.Add(max(wait, failure.RetryAfter))
	if failure.Fault != model.OverCap {
		job.Attempts++
	}
	if job.Attempts >= costlyAttempts && (!Blocks(err) || failure.Fault == model.TimedOut) {
		job.Due = time.Time{}
	}
	return job
}

// Blocks reports whether an error would meet any other session too.
func Blocks(err error) bool {
	failure, ofModel := errors.AsType[*model.Error](err)
	if !ofModel {
		return false
	}
	switch failure.Fault {
	case model.BadReply, model.CutOff, model.TooLong, model.Refused:
		return false
	}
	return true
}
