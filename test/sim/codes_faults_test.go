//go:build !race

package sim

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/internal/redeem"
)

const (
	codesCutOff        fault = "codes: replica cut off from the ledger"
	codesRestart       fault = "codes: store restart"
	codesBothLost      fault = "codes: ledger and store lost together"
	codesForgotten     fault = "codes: forgotten backup restored"
	codesRebuild       fault = "codes: rebuilt cluster"
	codesSecondCluster fault = "codes: second cluster"
)

func init() {
	allFaults = append(allFaults, codesCutOff, codesRestart, codesBothLost, codesForgotten, codesRebuild, codesSecondCluster)
	planted = append(planted, plantedInCodes...)
}

var plantedInCodes = []bug{
	{"a lease of 0 waits for the ledger", "redeem/redeemer.go", "return min(s.config.Lease, max(s.granted, DefaultLease))", "return max(s.granted, DefaultLease)", redeemedTwice},
	{"a long lease is waited for", "redeem/lease.go", "if lease.Turns != turns {", "if lease.Turns != turns && false {", redeemedTwice},
	{"codes need a ledger that vouches", "redeem/record.go", "header.Run = r.Run\n", "header.Run, header.Stamp = r.Run, r.Run+\"/\"+recovery.Life(header.Mark)\n", redeemedTwice},
	{"a store that has lost codes gets no stamp", "redeem/keeper.go", "if lost {", "if lost, compared = false, true; lost {", falseStamp},
	{"a store of codes earns its stamp again", "redeem/keeper.go", "compared := copied.Vouches() || tally.Settled && tally.History == head.History", "compared := copied.Vouches()", stuck},
	{"a new ledger takes in the bitmaps' progress", "redeem/keeper.go", "entry.Content.raise(bitmap, head.Progress)", "_, _ = bitmap, head", redeemedTwice},
	{"a format with an earlier life is not new", "redeem/keeper.go", "c.Group.HasData = func", "c.Group.StartEmptyUntil = time.Time{}\nc.Group.HasData = func", redeemedTwice},
	{"a second keeper of codes waits", "redeem/keeper.go", "c.Group.Sound = func", "c.Group.Store.Pulse = nil\nc.Group.Sound = func", twoKeepers},
	{"a waiting ledger is not the first release's", "recovery/establish.go", "if blank && k.rules.Used(ledger.Content) {", "if blank && false {", twoKeepers},
	{"a forgotten campaign waits for its pin", "redeem/enrol.go", "if slices.Contains(r.Forgotten, c.Name) && c.PublicCode == \"\" {", "if false {", renumbered},
	{"an epoch is above those that are forgotten", "redeem/rules.go", "Progress{Epoch: epochAfter(tally.Epoch, now)}", "tally.Progress", redeemedTwice},
	{"later campaigns start above the skip", "redeem/rules.go", "register.next(f.Range) + skip", "register.next(f.Range)", renumbered},
}

func (s *shop) injectFault() {
	switch s.IntN(20) {
	case 0:
		s.primary.begin(s.world, storeDown)
	case 1:
		s.active.ledger.begin(s.world, ledgerDown)
	case 2, 3:
		s.cutOffReplica()
	case 4:
		if r := pick(s.world, s.active.replicas[:]); r != nil {
			s.fire(crashAfter)
			r.dead = true
		}
	case 5, 6:
		s.answerLoss()
	case 7, 8:
		s.changeCampaigns()
	case 9, 10:
		s.fire(codesRestart)
		s.changeStore(func() { s.primary.life = s.newLife() })
	case 11, 12, 13:
		s.loseStore()
	case 14, 15:
		s.loseLedger()
	case 16, 17:
		s.loseBoth()
	default:
		s.changeClusters()
	}
}

// cutOffReplica leaves one replica with the store alone. It redeems some codes, and then the store may fail over without them.
func (s *shop) cutOffReplica() {
	r, before := s.replica(s.active, s.IntN(len(s.active.replicas))), s.primary.codeDisk
	r.cut.begin(s.world, codesCutOff)
	for range 3 {
		_ = s.redeem(r)
	}
	if s.oneIn(2) && s.mayLoseStore() {
		s.fire(rollback)
		s.storeLost = true
		s.changeStore(func() { *s.primary = *s.newServer(before) })
	}
}

// changeCampaigns declares one, and may delete the one before, whose codes stay printed.
func (s *shop) changeCampaigns() {
	if s.unused > 0 && len(s.declared) > 1 && s.oneIn(2) {
		s.declared = s.declared[1:]
	}
	s.declare()
	s.commit()
}

func (s *shop) changeStore(change func()) {
	s.bothInDoubt = s.bothInDoubt || s.standby != nil || !s.active.vouches()
	change()
	s.primary.owed = s.active.ledger.content.Tallies
	s.cheat()
}

// mayLoseStore leaves out the loss of what a ledger that was rolled back in place has forgotten too.
func (s *shop) mayLoseStore() bool {
	if !s.rolledBack {
		return true
	}
	record := s.active.ledger.content
	for name := range s.printed {
		if !record.Registers[formatKey].Campaigns[name].Opened {
			return false
		}
	}
	s.rolledBack = slices.ContainsFunc(s.wins, func(w *win) bool { return record.Tallies[w.bitmap].Behind(w.Progress) })
	return !s.rolledBack
}

func (s *shop) loseStore() {
	if !s.mayLoseStore() {
		return
	}
	old := s.backups[max(0, len(s.backups)-1-s.IntN(16))]
	s.storeLost = true
	s.changeStore(func() {
		switch how := s.IntN(4); {
		case how == 0:
			s.fire(wipe)
			s.primary.codeDisk = codeDisk{}
		case how == 1 && s.standby == nil:
			s.fire(splitBrain)
			s.primary, s.rival = s.newServer(old), s.primary
		default:
			s.fire(rollback)
			*s.primary = *s.newServer(old)
		}
	})
}

// loseLedger leaves out a new ledger that is pointed at a deposed primary.
func (s *shop) loseLedger() {
	s.endRival()
	s.ledgersLost, s.bothInDoubt = append(s.ledgersLost, s.now), s.bothInDoubt || !s.primary.vouches()
	switch how, ledger := s.IntN(4), s.active.ledger; {
	case how == 0 && !s.storeLost && !s.bothInDoubt:
		s.rolledBack = true
		ledger.rollBack(s.world)
	case how == 1:
		ledger.restore(s.world)
	case how == 2:
		ledger.delete(s.world)
	default:
		s.rebuildCluster()
	}
}

// endRival takes a deposed primary down for good, with the requests that are on their way to it.
func (s *shop) endRival() {
	if s.rival != nil {
		s.rival.until, s.rival = never, nil
	}
}

// loseBoth does so in either order, at once or a moment apart.
func (s *shop) loseBoth() {
	s.fire(codesBothLost)
	if s.oneIn(3) {
		s.loseStoreAfterTakeOver()
		return
	}
	steps, forgotten := []func(){s.loseLedger, s.loseStore}, s.primary.codeDisk
	first := s.IntN(2)
	if steps[first](); s.oneIn(2) {
		s.pause(pick(s.world, []time.Duration{time.Second / 2, 3 * time.Second}))
	}
	if steps[1-first](); s.oneIn(2) {
		s.restoreForgotten(forgotten)
	}
}

// restoreForgotten has the shop go on from the loss of both places, and then brings back the disk from before it.
func (s *shop) restoreForgotten(disk codeDisk) {
	for range 8 {
		s.pause(2 * time.Second)
		s.answerLoss()
		_ = s.redeem(s.replica(s.active, 0))
	}
	if s.mayLoseStore() {
		s.fire(codesForgotten)
		s.storeLost = true
		s.changeStore(func() { *s.primary = *s.newServer(disk) })
	}
}

// loseStoreAfterTakeOver strikes the moment that a rebuilt cluster's ledger has its stamp, before any checkpoint.
func (s *shop) loseStoreAfterTakeOver() {
	s.endRival()
	s.ledgersLost, s.bothInDoubt = append(s.ledgersLost, s.now), s.bothInDoubt || !s.primary.vouches()
	s.rebuildCluster()
	for deadline := s.now.add(2 * time.Second); s.now < deadline && !s.active.vouches(); {
		s.sleep(50 * time.Millisecond)
	}
	s.loseStore()
}

func (s *shop) rebuildCluster() {
	s.fire(codesRebuild)
	s.contested = true
	s.stop(s.active)
	s.active = s.newCluster()
	s.operate(s.active)
}

// changeClusters starts a second cluster or, if there is one, stops the first in its favor.
func (s *shop) changeClusters() {
	s.endRival()
	s.bothInDoubt = s.bothInDoubt || !s.primary.vouches()
	if s.standby == nil {
		s.fire(codesSecondCluster)
		s.standby = s.newCluster()
		s.operate(s.standby)
		return
	}
	leaving := s.active
	s.active, s.standby, s.contested = s.standby, nil, true
	s.stop(leaving)
}

// stop ends a cluster for good. Half the time its replicas get to write a checkpoint and let go.
func (s *shop) stop(c *codeCluster) {
	graceful := s.oneIn(2)
	if c.stopped = true; c.operator != nil {
		c.operator.dead = true
	}
	for _, r := range c.replicas {
		if r == nil {
			continue
		}
		if graceful {
			_ = r.auditor.Stop(context.Background())
			_ = r.keeper.Stop(context.Background())
		}
		r.dead = true
	}
}

// The default does let a code be redeemed twice in this case, which shows that the case is really played.
func TestWithALeaseOfZeroACutOffReplicaRedeemsNothingTwice(t *testing.T) {
	twice := func(lease time.Duration) (count int) {
		for seed := range uint64(20) {
			w := newWorld(seed, newTotals(), nil)
			require.NoError(t, w.run(func() {
				count += runShop(w, lease, (*shop).cutOffReplica)
				w.ended = true
			}))
			require.NoError(t, w.verdict, "seed %d with a lease of %v", seed, lease)
		}
		return count
	}
	assert.Zero(t, twice(0))
	assert.Positive(t, twice(redeem.DefaultLease))
}
