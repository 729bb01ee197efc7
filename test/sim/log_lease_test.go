//go:build !race

package sim

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/ordinal-operator/ordinal/internal/eventlog"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

const (
	lapse fault = "long leases run out"
	// lossOnLease is a loss of the store just after a replica that is cut off from the ledger has had callers.
	lossOnLease fault = "loss while on a lease"
	ledgerDrill fault = "store restart in a long outage of the ledger"

	// slowLedger is how long a caller must have waited before a ledger that has not failed may be done without.
	slowLedger = 500 * time.Millisecond
)

// A contact is how one replica has fared with the ledger.
type contact struct {
	// heardAt is when its last call that the ledger answered began, and failing says that one has failed since.
	heardAt instant
	failing bool
	// steppedAt is when its clock last jumped, which can stretch a lease.
	steppedAt instant
	// last is its latest transaction, and unreported are those that it has yet to compare with the ledger.
	last       *commit
	unreported []*commit
}

// A commit is a transaction that has ended. length is that of the log by then.
type commit struct {
	at, reportedAt instant
	length         int64
}

func (r *logReplica) committed(rows map[eventlog.Item][]byte) {
	length, _ := strconv.ParseInt(string(rows[eventlog.HeadItem]), 10, 64) // An empty log has no head.
	r.last = &commit{at: r.now, reportedAt: never, length: length}
	r.unreported = append(r.unreported, r.last)
}

// A watchedLedger keeps a replica's contact.
type watchedLedger struct {
	place[eventlog.Record]
	replica *logReplica
}

func (l watchedLedger) Update(ctx context.Context, keys seq.Keys, edit func(*logEntry) error) (logEntry, error) {
	r, began := l.replica, l.now
	entry, err := l.place.Update(ctx, keys, edit)
	if r.failing = err != nil; r.failing || !entry.Vouches() || entry.Content.Loss != "" {
		return entry, err
	}
	r.heardAt = began
	r.unreported = slices.DeleteFunc(r.unreported, func(c *commit) bool {
		if c.at <= began && c.length <= entry.Content.Mark.Length {
			c.reportedAt = r.now
		}
		return c.reportedAt != never
	})
	return entry, nil
}

// A reply is a call that was answered, with what decides whether a lease can excuse it.
type reply struct {
	sight
	*commit
	cluster *logCluster
	// onLease says that it was answered without the ledger, and rightly so. heardAt is when that lease began.
	onLease bool
	heardAt instant
}

// replyTo is for the moment at which r answers. hasty says that the call is of a kind that need not wait for the ledger.
func (r *logReplica) replyTo(began instant, hasty bool) *reply {
	a := &reply{sight: sight{began, r.now}, commit: &commit{reportedAt: r.now}, cluster: r.cluster, heardAt: r.heardAt}
	if lease := r.site.lease; hasty && lease > 0 && r.last != nil && r.last.reportedAt == never {
		a.commit = r.last
		a.onLease = (r.failing || r.now >= began.add(slowLedger)) && (r.now < r.heardAt.add(lease) || r.steppedAt > 0)
	}
	return a
}

// apart reports whether two replies may rightly contradict each other.
func (o *site) apart(a, b *reply) bool {
	return o.mayBeGone(min(a.began, b.began)) || o.mayGoUnseen(a, b) || o.mayGoUnseen(b, a)
}

// mayGoUnseen reports whether the manual allows that b was answered as if a had never been, though nobody has accepted a loss.
func (o *site) mayGoUnseen(a, b *reply) bool {
	during := func(at instant) bool { return a.heardAt <= at && at <= a.reportedAt }
	// A long lease is waited for, unless it has run out, or the ledger that had it on record is no longer the one that counts.
	waitedFor := o.lease > eventlog.ShortLease && a.cluster == b.cluster && !slices.ContainsFunc(o.lapses, during) && !slices.ContainsFunc(o.ledgersLost, during)
	return slices.ContainsFunc(o.storeLosses, func(loss storeLoss) bool {
		inPlace := loss.how == wipe || loss.how == rewind || loss.how == tableRestored
		switch {
		case loss.how == splitBrain && a.ended < a.reportedAt && during(o.acceptedAt) && loss.from <= o.acceptedAt && a.began <= loss.to:
			return true // The person did not end the split first, and so gave up whatever the other server still took on a lease.
		case loss.to < a.began || loss.from > b.ended, waitedFor && !inPlace:
			return false
		case loss.from <= a.reportedAt && (b.onLease || a.onLease && b.began <= a.reportedAt):
			return true // The ledger did not have a when the store lost it.
		}
		// With no restart to see, only the ledger could have told b's replica.
		return b.onLease && (inPlace || loss.how == splitBrain) && b.heardAt <= max(loss.to, a.reportedAt)
	})
}

// outlastLeases moves every clock on, until the long leases of replicas that were killed are over.
func (o *site) outlastLeases() {
	if o.lease <= eventlog.ShortLease || o.standby != nil {
		return
	}
	o.fire(lapse)
	wait := o.lease + 5*time.Minute
	o.calendar, o.lapses = o.calendar+wait, append(o.lapses, o.now)
	for _, r := range o.active.replicas {
		if r != nil {
			r.skew += wait
		}
	}
}

func (o *site) loseOnLease(r *logReplica) {
	o.fire(lossOnLease)
	r.cut.begin(o.world, cutOff)
	backup := o.primary.logDisk
	for range 1 + o.IntN(3) {
		_ = o.owner.pickCall()(r)
	}
	if how := pick(o.world, []fault{rollback, rollback, rewind}); !o.skipDue() {
		o.try(how, func() { o.replaceStore(how, backup) })
	}
	if o.oneIn(4) {
		o.fire(crashAfter)
		r.dead = true
	}
}
