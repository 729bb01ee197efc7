//go:build !race

package sim

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

// A cluster is ledgers, an operator and replicas.
type cluster struct {
	*group
	ledgers  [slots]*ledger
	plan     *plan
	replicas [3]*replica
	// all has the replicas that are stopping too, and the operator's jobs.
	all []*replica
	// released says that new processes are of the first release, which has no keeper.
	released bool
	// elders are all the processes of that release that it has had.
	elders  []*replica
	stopped bool
}

// A ledger is a cell, with what the harness knows of it.
type ledger struct {
	cell[entry]
	ledgerFacts
}

// A plan is a manifest as a cluster's operator has published it.
type plan struct {
	manifest
	generations [slots]seq.Generation
	spares      []*store
	// shape is that of the busy key, if it is scrambled.
	shape string
}

func (g *group) addCluster() *cluster {
	c := &cluster{group: g}
	for slot := range c.ledgers {
		c.ledgers[slot] = &ledger{cell: *newCell[entry](g.world)}
	}
	g.clusters = append(g.clusters, c)
	return c
}

func (c *cluster) ledgerOf(slot seq.Slot) *entry {
	e := c.ledgers[slot].content
	e.Run = c.ledgers[slot].life
	return &e
}

// converge is the operator's part, as in package converge: it claims the ledgers, publishes a plan, and opens the keys.
func (c *cluster) converge() {
	next := &plan{manifest: c.manifest, shape: c.pinShape()}
	var named []recovery.StoreRef
	for _, p := range c.inUse() {
		l := c.ledgers[p.slot]
		e := l.content
		if e.Store.Generation > e.Content.Generation {
			e.Content.Place = ""
		}
		e.Content.Point(next.on[p.slot].name, max(seq.Generation(c.Now().Unix()), e.Store.Generation+1))
		if e.Content.Generation != l.content.Content.Generation {
			l.write(c.world, e)
		}
		next.generations[p.slot], named = e.Content.Generation, append(append(named, e.Left...), e.Store)
	}
	for _, s := range c.stores {
		if !slices.Contains(next.on[:], s) && (c.declaresSpares || slices.ContainsFunc(named, func(ref recovery.StoreRef) bool { return ref.Place == s.name })) {
			next.spares = append(next.spares, s)
		}
	}
	if old := c.plan; old != nil && old.manifest == next.manifest && old.generations == next.generations && old.shape == next.shape {
		return
	}
	c.plan = next
	for _, p := range c.inUse() {
		c.note("the ledger %s has partition %d on store %s, in generation %d", c.ledgers[p.slot].life, p.slot, next.on[p.slot].name, next.generations[p.slot])
		job := c.newProcess()
		job.plan = next
		c.Go(func() { job.openKeys(p) })
	}
}

// openKeys is a job of the operator. Its keeper is never tended, and ends with the job.
func (r *replica) openKeys(p *partition) {
	defer func() { r.dead = true }()
	r.pause(2 * time.Second)
	ctx, within := context.Background(), r.cluster.layout.Ticks(p.slot, everything)
	f := seq.NewFence(r.cluster.layout, r.keep(p), r.process)
	f.Point(connection{r.process, p, r.plan.on[p.slot]}, r.plan.generations[p.slot], r.cluster.settings)
	if f.Refresh(ctx) == nil {
		_ = f.Adopt(ctx, r.cluster.series(r.Now()), within)
		_ = f.Open(ctx, seq.Series{Key: declaredKey}, within)
	}
}

// A replica is an allocator, or a job of the operator.
type replica struct {
	*process
	*seq.Group
	cluster   *cluster
	plan      *plan
	formers   []formerPlan
	members   recovery.Members
	keepers   [slots]*recovery.Keeper[seq.Record]
	sequences map[seq.Series]*seq.Sequence
	released  bool
	ids       idState
	// While it is cut off it cannot reach the ledgers, and while it is stale it is given no plan.
	cutOff, stale outage
	// busy counts its calls and chores. It stops only when they have ended.
	busy     int
	stopping bool
	// ceilings are the highest that it has seen, and so all that it may go on to issue.
	ceilings [slots]ticks
}

// A formerPlan has been replaced, but exchanges that began under it may go on for a while.
type formerPlan struct {
	*plan
	until instant
}

func (c *cluster) newProcess() *replica {
	c.processes++
	r := &replica{process: &process{world: c.world, id: c.processes}, cluster: c, released: c.released, ceilings: [slots]ticks{{}, {}}}
	if c.all = append(c.alive(), r); r.released {
		c.elders = append(c.elders, r)
	}
	return r
}

func (c *cluster) alive() []*replica {
	if slices.ContainsFunc(c.all, func(r *replica) bool { return r.dead }) {
		c.all = slices.DeleteFunc(slices.Clone(c.all), func(r *replica) bool { return r.dead })
	}
	return c.all
}

// replica returns one that is alive, after a restart if need be.
func (c *cluster) replica(i int) *replica {
	if r := c.replicas[i]; r != nil && !r.dead && !r.stopping {
		return r
	}
	r := c.start(i)
	r.follow()
	return r
}

// start returns a new replica that has no plan yet.
func (c *cluster) start(i int) *replica {
	r := c.newProcess()
	r.Group, r.sequences, c.replicas[i] = seq.NewGroup(c.layout, r.process, c.Uint32), map[seq.Series]*seq.Sequence{}, r
	c.note("process %d starts, with the ledger %s", r.id, c.ledgers[0].life)
	r.busy++
	c.Go(func() {
		for r.pause(recovery.TendEvery); !r.dead && !r.stopping && !r.ended; r.pause(4 * recovery.TendEvery) {
			r.tend()
		}
		r.busy--
	})
	return r
}

// crash ends a replica. The next may start at once from its memory, as a container does that cannot reach the API server.
func (r *replica) crash() {
	c, i := r.cluster, slices.Index(r.cluster.replicas[:], r)
	recalls := i >= 0 && !r.dead && !c.released && r.oneIn(2)
	if r.dead = true; !recalls {
		return
	}
	next := c.start(i)
	for slot, ceilings := range r.ceilings {
		maps.Copy(next.ceilings[slot], ceilings)
	}
	next.skew = r.skew
	next.cutOff.begin(c.world, recalled)
	next.apply(r.plan)
	next.Recall(r.Remember())
}

func (r *replica) tend() {
	if !r.stale.on(r.world) && !r.cutOff.on(r.world) {
		r.follow()
	}
	for slot, k := range r.keepers {
		if k != nil {
			k.Tend(context.Background(), func(ctx context.Context) error { return r.Refresh(ctx, seq.Slot(slot)) })
		}
	}
}

// follow takes the cluster's newest plan.
func (r *replica) follow() { r.apply(r.cluster.plan) }

func (r *replica) apply(next *plan) {
	c := r.cluster
	if r.plan == next {
		return
	}
	if r.plan != nil && r.plan.shape != next.shape {
		clear(r.sequences) // A format that changes gets new queues.
	}
	if r.plan != nil {
		r.formers = append(r.formers, formerPlan{r.plan, r.now.add(2 * maxDelay)})
	}
	r.plan = next
	r.note("process %d follows the generations %v", r.id, r.plan.generations)
	var planned []seq.Partition
	for _, p := range c.partitions {
		if s := r.plan.on[p.slot]; s != nil {
			planned = append(planned, seq.Partition{
				Slot: p.slot, Backend: connection{r.process, p, s}, Ledger: r.keep(p), Generation: r.plan.generations[p.slot], Answer: r.plan.answer.token(),
			})
		}
	}
	r.Configure(c.settings, planned)
}

// keep returns the way to a partition's ledger, under the replica's plan.
func (r *replica) keep(p *partition) seq.Ledger {
	if r.released {
		return bareLedger[seq.Keys, seq.Record]{r.ledger(p.slot)}
	}
	if r.keepers[p.slot] == nil {
		r.keepers[p.slot] = recovery.NewKeeper(member(p.slot), &r.members, recovery.Numbers{}, r.process, r.Uint32)
	}
	r.keepers[p.slot].Configure(r.keeping(p))
	return r.keepers[p.slot]
}

// keeping is as site.Connections.Keeping.
func (r *replica) keeping(p *partition) recovery.Config[seq.Record] {
	c, own := r.cluster, r.plan.on[p.slot]
	config := recovery.Config[seq.Record]{
		Ledger: r.ledger(p.slot), Store: r.store(own, p.slot), Generation: r.plan.generations[p.slot], Timeout: c.settings.Timeout,
		Anchor: recovery.HeaderOf(r.ledger(0)), StartEmptyUntil: c.startEmptyUntil, Answer: r.plan.answer.of(p.slot),
		HasData: func(ctx context.Context, known seq.Record) (found bool, err error) {
			err = connection{r.process, p, own}.do(ctx, func(_ *server, s *shelf) {
				for series := range p.reached {
					_, named := known.Window(series)
					found = found || (named || series.Key == declaredKey) && s.highest(series) > 0
				}
			})
			return found, err
		},
	}
	for peer, s := range r.plan.on {
		if s != nil {
			config.Planned = append(config.Planned, member(seq.Slot(peer)))
		}
		if peer := seq.Slot(peer); s != nil && peer != p.slot {
			config.PeerLedgers = append(config.PeerLedgers, recovery.HeaderOf(r.ledger(peer)))
			if s.keepsCopy {
				config.PeerCopies = append(config.PeerCopies, recovery.HeaderOf(r.store(s, peer).Copy))
			}
		}
	}
	for _, s := range slices.Concat(r.plan.on[:], r.plan.spares) {
		if s != nil && s != own && s.keepsCopy {
			other := r.store(s, p.slot)
			other.Spare = slices.Contains(r.plan.spares, s)
			config.Others = append(config.Others, other)
		}
	}
	return config
}

func (r *replica) ledger(slot seq.Slot) place[seq.Record] {
	return place[seq.Record]{r.process, noting{r.ceilings[slot]}, func() location[entry] {
		at := r.cluster.ledgers[slot].locate()
		if r.cutOff.on(r.world) {
			at.server = &r.cutOff
		}
		return at
	}}
}

func (r *replica) store(s *store, slot seq.Slot) recovery.Store[seq.Record] {
	if !s.keepsCopy {
		return recovery.Store[seq.Record]{Place: s.name}
	}
	return recovery.Store[seq.Record]{
		Place: s.name,
		Copy: place[seq.Record]{r.process, noting{r.ceilings[slot]}, func() location[entry] {
			v := s.serverFor(r.process)
			return location[entry]{&v.outage, &v.disk[slot].copy, &v.run}
		}},
		Pulse: pulsePlace(r.process, func() location[recovery.Pulse] {
			v := s.serverFor(r.process)
			return location[recovery.Pulse]{&v.outage, &v.disk[slot].pulse, &v.run}
		}),
	}
}

// noting is byKey, and notes the ceilings that a process sees.
type noting struct{ seen ticks }

func (noting) take(stored seq.Record, keys seq.Keys) seq.Record { return byKey{}.take(stored, keys) }

func (n noting) put(stored, edited seq.Record, keys seq.Keys) (seq.Record, bool) {
	for name, key := range edited.Keys {
		for period, w := range key.Windows {
			if w.Ceiling > w.Floor {
				n.seen.raise(seq.Series{Key: name, Period: period}, w.Ceiling)
			}
		}
	}
	return byKey{}.put(stored, edited, keys)
}

// serve runs a call to the replica as a task of its own.
func (r *replica) serve(call func()) {
	r.cluster.calls++
	r.busy++
	r.Go(func() {
		call()
		r.cluster.calls--
		r.busy--
	})
}

func (r *replica) take(counter seq.Counter) error {
	shape := r.plan.shapeOf(counter.Key)
	if r.sequences[counter.Series] == nil {
		r.sequences[counter.Series] = r.Continuing(counter.Series, everything, shape, r.cluster.continued(counter.Series))
	}
	runs, err := r.sequences[counter.Series].Take(context.Background(), seq.Lane{Scope: counter.Scope, Route: seq.AnyPartition}, pick(r.world, []int64{1, 2, 7, 7, 30, 150}), nil)
	if r.dead {
		return errUnclear
	}
	r.note("process %d issues %v of %v (%v)", r.id, runs, counter, err)
	if r.cluster.check(r.process, counter, runs); len(runs) > 0 {
		r.cluster.checkScrambling(shape, counter)
	}
	return err
}

// upkeep ignores errors, as the allocator does: whatever failed is tried again next time.
func (r *replica) upkeep() {
	_ = r.Upkeep(context.Background())
	_ = r.SecureHeadroom(context.Background(), r.cluster.series(r.Now()), everything)
	if r.cluster.periodic {
		r.turn()
	}
}

// stop ends a replica gracefully, in the background.
func (r *replica) stop() {
	if r.stopping || r.Group == nil {
		return
	}
	r.stopping = true
	r.Go(func() {
		r.block(never, func() bool { return r.busy == 0 })
		for _, k := range r.keepers {
			if k != nil {
				_ = k.Stop(context.Background())
			}
		}
		r.dead = true
	})
}

// halt ends all the cluster's processes, gracefully or not, and returns when they are gone.
func (c *cluster) halt(gracefully bool) {
	if gracefully {
		for _, r := range c.alive() {
			r.stop()
		}
		c.block(never, func() bool {
			return !slices.ContainsFunc(c.all, func(r *replica) bool { return r.stopping && !r.dead })
		})
	}
	for _, r := range c.alive() {
		r.dead = true
	}
	c.plan = nil
}

// roll replaces the replicas one by one.
func (c *cluster) roll() {
	for i, r := range c.replicas {
		if r != nil {
			r.stop()
			c.replica(i)
			c.pause(time.Second)
		}
	}
}

// upgrade takes a cluster from the first release to this one. For a while, processes of both run.
func (c *cluster) upgrade() {
	if c.released {
		c.fire(upgrade)
		c.released, c.plan = false, nil
		c.converge()
		c.roll()
	}
}
