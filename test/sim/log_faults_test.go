//go:build !race

package sim

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	callerLeaves fault = "caller gives up"
	drill        fault = "restore with every number reclaimed"
	secondLoss   fault = "second loss while stopped"
	// backupReturns is a restore of the very disk that the last loss took away, whether or not that loss has been accepted.
	backupReturns fault = "lost disk returns"
	// tableRestored takes the log's rows back in a running server, and leaves its copy of the ledger as it is.
	tableRestored fault = "table restored alone"

	// answering and reclaiming are drawn among the faults, and are what a person does.
	answering  fault = "answering"
	reclaiming fault = "reclaiming"
)

// journalFaults are all that must fire in the seeds of journals.
var journalFaults = []fault{
	lostReply, delay, crashBefore, crashAfter, callerLeaves, storeDown, ledgerDown, cutOff, clockStep, restart, wipe, rollback, rewind, splitBrain, drill, secondLoss,
	backupReturns, tableRestored, stalePlan, ledgerDeleted, ledgerRestored, ledgerRollback, rebuild, bothLost, secondCluster, clusterStops,
}

// journalMixes are what one run draws its faults from.
var journalMixes = [][]fault{
	{
		storeDown, ledgerDown, cutOff, clockStep, crashAfter, restart, wipe, rollback, rewind, splitBrain, healing, drill, secondLoss, backupReturns,
		tableRestored, ledgerDeleted, ledgerRestored, ledgerRollback, rebuild, bothLost, secondCluster, answering, answering, answering, reclaiming,
	},
	// Nothing here may ever stop the journal.
	{storeDown, ledgerDown, cutOff, clockStep, crashAfter, restart, restart, ledgerRollback},
	{wipe, rollback, rollback, rewind, tableRestored, secondLoss, backupReturns, drill, cutOff, answering, answering, reclaiming},
	{rollback, rewind, splitBrain, healing, backupReturns, restart, answering},
	{ledgerDeleted, ledgerRestored, ledgerRollback, rebuild, bothLost, bothLost, secondCluster, secondCluster, rollback, tableRestored, restart, answering},
}

func pickLogFaults(w *world, mixes [][]fault) (kinds []fault) {
	if *onlyFaults == "" {
		return pick(w, mixes)
	}
	for kind := range strings.SplitSeq(*onlyFaults, ",") {
		kinds = append(kinds, fault(kind))
	}
	return kinds
}

func (o *site) injectFault(kind fault) {
	switch r := o.anyReplica(o.active); kind {
	case storeDown:
		o.primary.begin(o.world, storeDown)
	case ledgerDown:
		o.active.ledger.begin(o.world, ledgerDown)
	case cutOff:
		r.cut.begin(o.world, cutOff)
	case clockStep:
		o.fire(clockStep)
		r.skew, r.steppedAt = o.calendar+o.upTo(time.Minute)-time.Minute/2, o.now
	case crashAfter:
		o.fire(crashAfter)
		r.dead = true
	case restart:
		o.try(restart, func() { *o.primary = *o.newServer(o.primary.logDisk) })
	case wipe, rollback, rewind, splitBrain, backupReturns, tableRestored:
		if o.loseStore(kind); o.oneIn(2) {
			o.work(o.active)
			o.pause(2 * time.Second)
			o.answerLoss()
		}
	case secondLoss:
		o.loseStoreTwice()
	case healing:
		o.endSplit()
	case lapse:
		o.outlastLeases()
	case lossOnLease:
		o.loseOnLease(r)
	case drill, ledgerDrill:
		o.owner.drill()
	case ledgerDeleted, ledgerRestored, ledgerRollback, rebuild:
		o.loseLedger(kind)
	case bothLost:
		o.loseBoth()
	case secondCluster:
		o.changeClusters()
	case answering:
		o.answerLoss()
	case reclaiming:
		o.owner.reclaimSome()
	}
}

// try injects a fault, and takes it back before anything can run if Ordinal could not see the result.
func (o *site) try(kind fault, inject func()) bool {
	faults := maps.Clone(o.faults)
	undos := []func(){saved(o), saved(o.primary), saved(o.active.ledger), func() { o.faults = faults }}
	if inject(); o.faults[kind] == faults[kind] {
		o.fire(kind)
	}
	if o.unseen() {
		for _, undo := range undos {
			undo()
		}
		o.leftOut["a place that has gone back vouches, and the other knows no better"]++
		o.note("that is taken back")
		return false
	}
	o.observe()
	return true
}

// unseen reports whether some ledger and the store have both forgotten a mark, while one of them still vouches.
// A ledger that has gone back into a hold is as good as vouching, if the manifest still has the answer.
func (o *site) unseen() bool {
	knows := func(e logEntry) bool {
		merged := e.Content
		merged.Merge(o.highest)
		return merged.Mark == e.Content.Mark
	}
	return slices.ContainsFunc(o.clusters(), func(c *logCluster) bool {
		ledger, store := c.vouches() || c.awaitsAnswer(o.acceptLoss), o.primary.vouches()
		return (ledger || store) && (!ledger || !knows(c.ledger.content)) && (!store || !knows(o.primary.copied.content))
	})
}

// observe follows what the places vouch for.
func (o *site) observe() {
	o.observeAcceptance()
	if o.primary.vouches() {
		o.highest.Merge(o.primary.copied.content.Content)
	}
	for _, c := range o.clusters() {
		if c.vouches() {
			o.highest.Merge(c.ledger.content.Content)
		}
		o.bothInDoubt = o.bothInDoubt || !c.vouches() && !o.primary.vouches()
	}
}

// skipDue reports whether a person's skip has yet to be applied to the store that it was reckoned from. A further loss would make it untrue.
func (o *site) skipDue() bool {
	return slices.ContainsFunc(o.clusters(), func(c *logCluster) bool {
		return o.skip != nil && (c.ledger.content.Loss.Token == o.acceptLoss || c.ledger.content.Content.Loss == o.acceptLoss)
	})
}

func (o *site) loseStore(how fault) bool {
	old := o.backups[max(0, len(o.backups)-1-o.IntN(pick(o.world, []int{3, 8, len(o.backups)})))]
	switch {
	case o.skipDue(), how == splitBrain && (o.standby != nil || o.rival != nil || !o.active.vouches()), how == backupReturns && o.lostDisk == nil:
		return false
	case how == wipe:
		old = logDisk{}
	case how == backupReturns:
		old = *o.lostDisk
	case how == tableRestored:
		old.copied, old.pulse = o.primary.copied, o.primary.pulse
	}
	return o.try(how, func() { o.replaceStore(how, old) })
}

// replaceStore puts another disk in the primary's place. Only a rollback and the return of a lost disk restart the server.
func (o *site) replaceStore(how fault, disk logDisk) {
	if disk.rows.version != o.primary.rows.version {
		o.storeLostAt = max(o.storeLostAt, o.now)
		o.storeLosses = append(o.storeLosses, storeLoss{how, o.now, o.now})
	}
	next := o.newServer(disk)
	switch o.lostDisk = new(o.primary.logDisk); how {
	case splitBrain:
		o.primary, o.rival, o.storeLostAt = next, o.primary, never
		o.storeLosses = append(o.storeLosses, storeLoss{how, o.now, never})
	case wipe, rewind, tableRestored:
		next.life = o.primary.life
		fallthrough
	default:
		*o.primary = *next
	}
}

// loseStoreTwice strikes again while the person is reclaiming, or has only just accepted.
func (o *site) loseStoreTwice() {
	kinds := []fault{wipe, rollback, rollback, rewind, backupReturns}
	o.loseStore(pick(o.world, kinds))
	loss, stopped := o.owner.lossIn(o.anyReplica(o.active))
	if !stopped {
		return
	}
	o.owner.reclaimSome()
	o.backups = append(o.backups, o.primary.logDisk)
	if o.owner.reclaimSome(); o.oneIn(3) {
		o.accept(loss)
		o.pause(time.Second)
	}
	if o.loseStore(pick(o.world, kinds)) {
		o.fire(secondLoss)
	}
}

// endSplit takes a deposed primary down for good, with the requests that are on their way to it.
func (o *site) endSplit() {
	if o.rival != nil {
		o.rival.until, o.rival, o.storeLostAt = never, nil, o.now
		for i, loss := range o.storeLosses {
			o.storeLosses[i].to = min(loss.to, o.now)
		}
	}
}

// loseLedger leaves out a new ledger that is pointed at a deposed primary.
func (o *site) loseLedger(how fault) {
	o.endSplit()
	c := o.active
	lost := o.try(how, func() {
		switch o.ledgersLost = append(o.ledgersLost, o.now); how {
		case ledgerDeleted:
			c.ledger.delete(o.world)
		case ledgerRestored:
			c.ledger.restore(o.world)
		case ledgerRollback:
			c.ledger.rollBack(o.world)
		default:
			o.active = o.newCluster()
		}
	})
	if lost && c != o.active {
		o.stop(c)
	}
}

// loseBoth does so in either order, at once or a moment apart.
func (o *site) loseBoth() {
	o.fire(bothLost)
	steps := []func(){
		func() { o.loseLedger(pick(o.world, []fault{ledgerDeleted, ledgerRestored, rebuild, rebuild})) },
		func() { o.injectFault(pick(o.world, []fault{wipe, rollback, rollback, restart})) },
	}
	first := o.IntN(2)
	if steps[first](); o.oneIn(2) {
		o.pause(pick(o.world, []time.Duration{time.Second / 2, 3 * time.Second}))
	}
	steps[1-first]()
}

// changeClusters starts a second cluster or, if there is one, stops the first in its favor.
func (o *site) changeClusters() {
	o.endSplit()
	if o.standby == nil {
		o.try(secondCluster, func() { o.standby = o.newCluster() })
		return
	}
	leaving := o.active
	if o.try(clusterStops, func() { o.active, o.standby = o.standby, nil }) {
		o.stop(leaving)
	}
}

// stop ends a cluster for good. Half the time its replicas get to let go.
func (o *site) stop(c *logCluster) {
	graceful := o.oneIn(2)
	for _, r := range c.replicas {
		if r == nil {
			continue
		}
		if graceful {
			_ = r.log.Stop(context.Background())
		}
		r.dead = true
	}
}
