//go:build !race

package sim

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ordinal-operator/ordinal/internal/eventlog"
	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

// A site is one event log, with its store, its clusters and the person who looks after them.
type site struct {
	*world
	logTruth
	owner          logOwner
	primary, rival *logServer
	backups        []logDisk
	// lostDisk is what the primary held before its last loss.
	lostDisk *logDisk
	// active is the cluster that the person looks after. standby is a second one with the same manifest, if there is one.
	active, standby *logCluster
	processes       int
	// calendar is how far every replica's clock is ahead of the scheduler's.
	calendar time.Duration
	// calls counts the callers who are waiting for an answer.
	calls int

	// The rest is the manifest.
	pace, lease     time.Duration
	startEmptyUntil time.Time
	acceptLoss      string
	skip            *int64
}

// A logOwner is what a site's log is of: a journal, or a history of codes.
type logOwner interface {
	newLog(*logReplica) keptLog
	// complete adds what only the owner knows.
	complete(*logReplica, *eventlog.Config)
	// pickCall returns what the next caller does.
	pickCall() func(*logReplica) error
	// lossIn returns the loss that stops a replica, if it says that one does.
	lossIn(*logReplica) (eventlog.Loss, bool)
	// reclaimSome puts back what a person can. truthfulSkip is the least that they can answer to the loss of both places.
	reclaimSome()
	truthfulSkip() int64
	// drill sets up a case for which the manual promises more than safety, and demands that.
	drill()
}

// A keptLog is an eventlog.Log of any events.
type keptLog interface {
	Configure(eventlog.Config)
	Tend(context.Context)
	Audit(ctx context.Context, after string) (eventlog.Audit, error)
	Stop(context.Context) error
}

func newSite(w *world, calendar time.Duration) *site {
	return &site{world: w, logTruth: logTruth{tops: map[series]seq.Number{}}, calendar: calendar, pace: pick(w, []time.Duration{0, 50 * time.Millisecond})}
}

// open is the log's first start.
func (o *site) open(owner logOwner) {
	o.owner, o.primary, o.active, o.onWrite = owner, o.newServer(logDisk{}), o.newCluster(), o.observe
	for ; !o.primary.vouches(); o.sleep(time.Second) {
		o.replica(o.active, 0)
	}
	o.startEmptyUntil, o.bothInDoubt = o.Now().Add(o.calendar-time.Minute), false
	o.publish()
}

// play has callers come for some rounds, with a fault now and then.
func (o *site) play(rounds int, kinds []fault) {
	for range rounds {
		o.pause(800 * time.Millisecond)
		for _, c := range o.clusters() {
			o.work(c)
		}
		// A backup is most telling when it is made in the middle of a call.
		o.pause(150 * time.Millisecond)
		if o.backups = append(o.backups, o.primary.logDisk); o.oneIn(5) {
			o.injectFault(pick(o.world, kinds))
		}
	}
}

// heal ends the faults. With a person's help, every replica must then serve again, and the whole log must bear reading.
func (o *site) heal(serve, readAll func(*logReplica) error) {
	o.noise = 0
	o.endSplit()
	if o.standby != nil {
		o.stop(o.standby)
		o.standby = nil
	}
	o.awaitCalls()
	o.outlastLeases()
	for i := range o.active.replicas {
		if !o.insist(i, serve) {
			return
		}
	}
	o.sleep(maxDelay)
	o.settled = true
	_ = o.insist(0, readAll) && o.insist(1, o.audit) && o.insist(2, func(*logReplica) error {
		if !o.primary.vouches() {
			return errors.New("the store has no stamp")
		}
		return nil
	})
}

// A logCluster is a ledger, with replicas.
type logCluster struct {
	ledger   *cell[logEntry]
	replicas [3]*logReplica
}

// A logReplica is one process, and its eventlog.Store.
type logReplica struct {
	*process
	site    *site
	cluster *logCluster
	// cut is an outage of the ledger for this process alone.
	cut outage
	log keptLog
	// served is its latest change that succeeded, or anyone's from before it started.
	served sight
	contact
}

// insist tries something on one replica until it works, while a person answers every loss.
func (o *site) insist(replica int, try func(*logReplica) error) bool {
	var err error
	for range 50 {
		if err = try(o.replica(o.active, replica)); err == nil {
			return true
		}
		o.answerLoss()
		o.pause(4 * time.Second)
	}
	o.fail("%s: %w", stuck, err)
	return false
}

func (o *site) awaitCalls() { o.block(never, func() bool { return o.calls == 0 }) }

func (o *site) clusters() []*logCluster {
	if o.standby == nil {
		return []*logCluster{o.active}
	}
	return []*logCluster{o.active, o.standby}
}

func (o *site) newCluster() *logCluster {
	return &logCluster{ledger: newCell[logEntry](o.world)}
}

func (o *site) anyReplica(c *logCluster) *logReplica {
	return o.replica(c, o.IntN(len(c.replicas)))
}

func (o *site) replica(c *logCluster, i int) *logReplica {
	if old := c.replicas[i]; old != nil && !old.dead {
		return old
	}
	o.processes++
	r := &logReplica{process: &process{world: o.world, id: o.processes, skew: o.calendar + o.upTo(2*time.Second)}, site: o, cluster: c, served: o.lastServed}
	r.log, c.replicas[i] = o.owner.newLog(r), r
	r.configure()
	o.Go(func() {
		for r.pause(time.Millisecond); !r.dead && !r.ended; r.sleep(recovery.TendEvery - r.upTo(50*time.Millisecond)) {
			r.log.Tend(context.Background())
		}
	})
	return r
}

func (r *logReplica) configure() {
	o, ledger := r.site, place[eventlog.Record]{r.process, wholeRecord{}, r.locateLedger}
	config := eventlog.Config{
		Store: r, Pace: o.pace, Sleep: o.sleep, Lease: o.lease, AcceptLoss: o.acceptLoss, Skip: o.skip,
		Keeping: recovery.Config[eventlog.Record]{
			Ledger: watchedLedger{ledger, r}, Anchor: recovery.HeaderOf(ledger), Timeout: 3 * time.Second, StartEmptyUntil: o.startEmptyUntil,
			Store: recovery.Store[eventlog.Record]{
				Place: "store", Copy: place[eventlog.Record]{r.process, wholeRecord{}, r.locateCopy}, Pulse: pulsePlace(r.process, r.locatePulse),
			},
		},
	}
	o.owner.complete(r, &config)
	r.log.Configure(config)
}

// publish gives every replica the manifest, and some of them late.
func (o *site) publish() {
	for _, c := range o.clusters() {
		for _, r := range c.replicas {
			switch {
			case r == nil || r.dead:
			case o.oneIn(4):
				o.fire(stalePlan)
				o.Go(func() {
					o.pause(2 * time.Second)
					r.configure()
				})
			default:
				r.configure()
			}
		}
	}
}

// work starts a few callers at once, so that some share a transaction and some race from different replicas.
func (o *site) work(c *logCluster) {
	for range 1 + o.IntN(3) {
		r, do := o.anyReplica(c), o.owner.pickCall()
		o.calls++
		o.Go(func() {
			_ = do(r)
			o.calls--
		})
	}
}

// ask makes one call to a replica, for a caller who is sometimes impatient. A replica that has died gives no answer.
func ask[Request, Answer any](r *logReplica, call func(context.Context, Request) (Answer, error), request Request) (Answer, error) {
	patience := 10 * time.Second
	if r.unlucky() {
		r.fire(callerLeaves)
		patience = r.upTo(200 * time.Millisecond)
	}
	ctx, cancel := r.WithTimeout(context.Background(), patience)
	defer cancel()
	began := r.now
	answer, err := call(ctx, request)
	if r.dead {
		err = errUnclear
	}
	r.note("process %d answers %+v with %+v (%v)", r.id, request, answer, err)
	r.site.checkError(r, err, began)
	return answer, err
}

// audit is "ordinal journal verify". Nobody tampers with the rows here, so only a loss can give it something to find.
func (o *site) audit(r *logReplica) error {
	began := o.now
	for after := ""; ; {
		audit, err := ask(r, r.log.Audit, after)
		if err != nil {
			return err
		}
		if len(audit.Findings) > 0 && !r.mayStop(began) {
			o.fail("%s: %+v", damaged, audit.Findings)
		}
		if after = audit.Next; after == "" {
			return nil
		}
	}
}

// answerLoss is the person, who reclaims all, some or none of what is in their books, and accepts the loss.
// Now and then they accept first, and reclaim what has become Lost.
func (o *site) answerLoss() {
	loss, stopped := o.owner.lossIn(o.anyReplica(o.active))
	if !stopped || loss.Token == o.acceptLoss {
		return
	}
	if o.oneIn(4) {
		defer o.owner.reclaimSome()
	} else {
		o.owner.reclaimSome()
	}
	o.accept(loss)
}

// accept puts the token in the manifest. If both places are lost, it comes with the least skip that is true.
func (o *site) accept(loss eventlog.Loss) {
	var skip *int64
	if loss.BothPlaces {
		o.awaitCalls()
		skip, o.highest = new(o.owner.truthfulSkip()), eventlog.Record{}
	}
	o.acceptWith(loss.Token, skip)
	o.gapsAllowed = true
}

func (o *site) acceptWith(token string, skip *int64) {
	o.note("the person accepts %s", token)
	o.answers++
	o.acceptLoss, o.skip, o.acceptedAt = token, skip, o.now
	if o.rival != nil {
		o.acceptedMark = new(o.active.ledger.content.Content.Mark)
	}
	o.publish()
}

// hindered reports whether the store is down, or the ledger is for some replica.
func (o *site) hindered() bool {
	return o.primary.on(o.world) || o.active.ledger.on(o.world) ||
		slices.ContainsFunc(o.active.replicas[:], func(r *logReplica) bool { return r != nil && r.cut.on(o.world) })
}
