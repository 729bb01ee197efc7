//go:build !race

package sim

import (
	"errors"
	"maps"

	"github.com/ordinal-operator/ordinal/internal/eventlog"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

// logTruth is what has been done to a log. It knows nothing of the rows.
type logTruth struct {
	// tops are the highest numbers that callers have been shown.
	tops map[series]seq.Number
	// storeLostAt is when the store last lost rows, and acceptedAt when a person last accepted a loss. A split brain loses rows until it ends.
	storeLostAt, acceptedAt instant
	// acceptedMark is the ledger's mark at an acceptance in a split brain, until that mark moves.
	acceptedMark *eventlog.Mark
	// storeLosses and ledgersLost are all that there have been, and lapses is when the long leases ran out.
	storeLosses         []storeLoss
	ledgersLost, lapses []instant
	// lastServed is the latest change that succeeded.
	lastServed sight
	// bothInDoubt says that for a moment neither place vouched, and gapsAllowed that a loss was accepted with numbers that may be missing.
	bothInDoubt, gapsAllowed bool
	// settled says that the faults have ended, and that nothing is under way.
	settled bool
	// highest is the highest mark that a place has vouched for, since a person last answered the loss of both.
	highest eventlog.Record
}

// A storeLoss takes no time, unless it is a split brain.
type storeLoss struct {
	how      fault
	from, to instant
}

// A series is one period and scope of a journal, named by what its serials begin with, or one campaign's assignments.
type series string

// A sight is a call that showed something, which was therefore true at some moment of it. The zero sight never happened.
type sight struct{ began, ended instant }

// A logCall is one that is under way.
type logCall struct {
	began  instant
	server *logServer
	// reclaims says that it is answered while a loss is open too, and so may show a state that no person has accepted yet.
	reclaims bool
}

func (o *site) begin(r *logReplica) logCall {
	return logCall{began: o.now, server: r.server()}
}

func (o *site) see(s *sight, call logCall) {
	if call.began >= s.began {
		*s = sight{call.began, o.now}
	}
}

// mayBeGone reports whether what a call showed may rightly be gone: the store may have lost it, and a person has accepted a loss since.
func (o *site) mayBeGone(began instant) bool {
	return o.acceptedAt >= began && (o.storeLostAt >= began || o.bothInDoubt)
}

// observeAcceptance dates an acceptance from when the log goes on. Until then a deposed primary that has the ledger's mark
// rightly repeats the answers that the person has given up. If it confirms anything new, the acceptance does not cover that.
func (o *site) observeAcceptance() {
	if mark := o.active.ledger.content.Content.Mark; o.acceptedMark != nil && mark != *o.acceptedMark {
		if mark.Epoch > o.acceptedMark.Epoch {
			o.acceptedAt = o.now
		}
		o.acceptedMark = nil
	}
}

// reach notes how far a series has come. The disk is told too, unless it may have changed under the call.
func (o *site) reach(call logCall, name series, n seq.Number) {
	o.tops[name] = max(o.tops[name], n)
	if v := call.server; o.storeLostAt < call.began && v.reached[name] < n {
		reached := map[series]seq.Number{}
		maps.Copy(reached, v.reached)
		reached[name], v.reached = n, reached
	}
}

// mayStop reports whether the store has lost rows, and r had not seen the log go on from that when a call began.
// Another replica's word does not count, since each remembers a loss for a moment.
func (r *logReplica) mayStop(began instant) bool {
	lostAt := r.site.storeLostAt
	return lostAt > 0 && (lostAt >= r.served.began || r.served.ended >= began)
}

// checkError demands that a person is called only for a cause, and never to look for a culprit.
func (o *site) checkError(r *logReplica, err error, began instant) {
	if loss, stopped := errors.AsType[eventlog.Loss](err); stopped && !o.bothInDoubt && (loss.BothPlaces || !r.mayStop(began)) {
		o.fail("%s: %w", needlessStop, err)
	}
	if errors.Is(err, eventlog.ErrDamaged) || errors.Is(err, errExists) {
		o.fail("%s: %w", damaged, err)
	}
}
