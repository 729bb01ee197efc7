//go:build !race

package sim

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/ordinal-operator/ordinal/internal/code"
	"github.com/ordinal-operator/ordinal/internal/redeem"
)

// What the checker can find of codes, besides one that is redeemed twice.
const (
	renumbered   = "a campaign's numbers changed hands"
	falseStamp   = "a store that has lost redemptions vouches"
	twoKeepers   = "a second cluster redeemed while the first was alive"
	needlessStop = "stopped when nothing was lost"
)

// codeTruth is what really happened to a shop.
type codeTruth struct {
	spends map[redeem.Receipt]spend
	wins   []*win
	// epochs are the latest that any server has been given.
	epochs map[redeem.Bitmap]int64
	// printed are the runs that some ledger has had as opened. highest is the end of all that were ever taken.
	printed map[string]code.Run
	highest int64
	// displaced has every run that was ever taken, and says whether one that clashes with it was printed afterwards.
	// revived says that the loss of both places has brought back such a run, which Ordinal cannot see.
	displaced map[namedRun]bool
	revived   bool

	// storeLost says that the store has lost something, and bothInDoubt that for a moment neither place vouched.
	storeLost, bothInDoubt bool
	// rolledBack says that the ledger went back in place, and contested that the active cluster has had to wait for another.
	rolledBack, contested bool
	// acceptedAt is when a person last accepted a loss, and ledgersLost when the ledger was lost.
	acceptedAt  instant
	ledgersLost []instant
}

func newCodeTruth() codeTruth {
	return codeTruth{spends: map[redeem.Receipt]spend{}, epochs: map[redeem.Bitmap]int64{}, printed: map[string]code.Run{}, displaced: map[namedRun]bool{}}
}

type namedRun struct {
	name string
	code.Run
}

// clashes reports whether two runs give one campaign different numbers, or two campaigns the same.
func (r namedRun) clashes(other namedRun) bool {
	return r != other && (r.name == other.name || max(r.First, other.First) < min(r.End(), other.End()))
}

func (s *shop) noteTaken(register redeem.Register) {
	for name, e := range register.Campaigns {
		s.highest = max(s.highest, e.End())
		if taken := (namedRun{name, e.Run}); !s.displaced[taken] {
			s.displaced[taken] = false // This lists the run, so that a later clash marks it.
		}
	}
}

// A spend is the step of a store that a success rests on.
type spend struct {
	at instant
	redeem.Progress
}

// A win is a request that was told that it had redeemed a code.
type win struct {
	spend
	bitmap redeem.Bitmap
	offset uint32
	by     *codeReplica
	// leaseFrom is when its replica had last read the ledger, and reportedAt when that replica next wrote a checkpoint.
	leaseFrom, answeredAt, reportedAt instant
	// hindered says that a checkpoint failed or was slow before then.
	hindered bool
	// repeats are the earlier wins of the same code that no person has written off.
	repeats []*win
}

func (s *shop) win(r *codeReplica, bitmap redeem.Bitmap, claim redeem.Claim) {
	w := &win{spend: s.spends[claim.Receipt], bitmap: bitmap, offset: claim.Offset, by: r, leaseFrom: r.readAt, answeredAt: s.now, reportedAt: never}
	s.note("process %d redeems %s %v", r.id, bitmap, claim)
	if r.cluster == s.standby && !s.contested {
		s.fail("%s", twoKeepers)
	}
	for _, earlier := range s.wins {
		current := min(earlier.Epoch, w.Epoch) >= s.epochs[bitmap]
		if earlier.bitmap == bitmap && earlier.offset == w.offset && min(earlier.at, w.at) > s.acceptedAt && current {
			w.repeats = append(w.repeats, earlier)
		}
	}
	s.wins = append(s.wins, w)
	s.redeemed++
}

// judgeWins fails on each code that was redeemed twice, but for those that the lease allows, which it counts.
func (s *shop) judgeWins(lease time.Duration) (allowed int) {
	for _, w := range s.wins {
		for _, earlier := range w.repeats {
			if s.mayGoUnseen(earlier, lease) || lease > redeem.DefaultLease && s.mayGoUnseen(w, lease) {
				allowed++
			} else {
				s.fail("%s: code %d of %s, by the processes %d and %d", redeemedTwice, w.offset, w.bitmap, earlier.by.id, w.by.id)
			}
		}
	}
	return allowed
}

// mayGoUnseen is all that the manual allows: the replica that made a redemption died, or could not reach the ledger in time.
// A long lease is waited for, so then "in time" is before it is over, unless the ledger that had it on record was lost.
func (s *shop) mayGoUnseen(w *win, lease time.Duration) bool {
	switch {
	case lease == 0:
		return false
	case w.reportedAt == never && w.by.dead:
		return true
	case lease <= redeem.DefaultLease:
		return w.hindered
	}
	return w.reportedAt > w.leaseFrom.add(lease) && w.hindered ||
		slices.ContainsFunc(s.ledgersLost, func(at instant) bool { return w.leaseFrom <= at && at <= w.reportedAt })
}

// checkNumbers demands that a campaign whose codes may be printed keeps its numbers, and that no other gets any of them.
func (s *shop) checkNumbers(register redeem.Register) {
	for _, name := range campaignNames {
		e := register.Campaigns[name]
		if !e.Opened || s.printed[name] == e.Run || s.revived {
			continue
		}
		opened := namedRun{name, e.Run}
		if s.revived = s.displaced[opened] && s.bothInDoubt; s.revived {
			s.leftOut["an enabling that was cut short comes back"]++
			return
		}
		for _, other := range slices.Sorted(maps.Keys(s.printed)) {
			if run := s.printed[other]; opened.clashes(namedRun{other, run}) {
				s.fail("%s: %s has %v, and %s had %v", renumbered, name, e.Run, other, run)
			}
		}
		for taken, displaced := range s.displaced {
			s.displaced[taken] = displaced || opened.clashes(taken)
		}
		s.printed[name] = e.Run
	}
}

// checkStamp demands that a store has all that its ledger knew of before it gets a stamp. Another ledger may rightly know less.
func (s *shop) checkStamp(v *codeServer) {
	if len(v.owed) == 0 || len(s.ledgersLost) > 0 || s.contested || s.standby != nil || !v.vouches() {
		return
	}
	for _, name := range s.active.served {
		if b := redeem.BitmapOf(formatKey, name); v.bitmap(b).Behind(v.owed[b].Progress) {
			s.fail("%s: %s", falseStamp, b)
		}
	}
	v.owed = nil
}

// checkStop demands that a person is called only for a cause.
func (s *shop) checkStop(err error) {
	if loss, stopped := errors.AsType[redeem.Loss](err); stopped && !s.storeLost && (!loss.BothPlaces || !s.bothInDoubt) {
		s.fail("%s: %w", needlessStop, err)
	}
}
