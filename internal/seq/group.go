package seq

import (
	"context"
	"slices"
	"sync/atomic"
)

// A Partition is one slot of a layout, with the stores behind it.
type Partition struct {
	Slot    Slot
	Backend Backend
	// Ledger is read only the first time that a group sees the slot.
	Ledger     Ledger
	Generation Generation
	// Drained partitions are never called, not even as a last resort.
	Drained bool
	// Answer names the loss that the plan answers. With a new one, the ledger is read before any window is used again.
	Answer string
	// Skipped, if set, is told of each gap that this replica makes. It must not wait.
	Skipped func(Gap)
}

// A Group is the partitions of one layout, as one replica sees them.
type Group struct {
	layout Layout
	clock  Clock
	random func() uint32
	config atomic.Pointer[config]
	queues queueCache
	// fetches counts those that are under way, and tickets all that have begun.
	fetches, tickets atomic.Int64
}

// A config is what one plan says of a group.
type config struct {
	Settings
	members []member
	// replaced is closed when the next config is in place.
	replaced chan struct{}
}

// A member is a partition, with what this replica keeps for it.
type member struct {
	Partition
	fence  *Fence
	health *health
}

// NewGroup returns a group with no partitions. random picks the partition that a new queue starts with.
func NewGroup(layout Layout, clock Clock, random func() uint32) *Group {
	g := &Group{layout: layout, clock: clock, random: random}
	g.config.Store(&config{replaced: make(chan struct{})})
	return g
}

// Configure replaces the settings and partitions, and keeps queues, windows, and the health of
// backends that stay. Calls to it must not overlap.
func (g *Group) Configure(settings Settings, partitions []Partition) {
	old := g.config.Load()
	next := &config{Settings: settings, replaced: make(chan struct{})}
	for _, p := range partitions {
		m, ok := old.member(p.Slot)
		if !ok {
			m.fence = NewFence(g.layout, p.Ledger, g.clock)
			m.fence.Skipped = func(gap Gap) { g.skipped(p.Slot, gap) }
		}
		if m.Backend != p.Backend || m.Generation != p.Generation || m.Drained != p.Drained || m.Answer != p.Answer {
			m.health = &health{}
		}
		if m.Drained != p.Drained || m.Answer != p.Answer {
			m.fence.distrust()
		}
		m.Partition = p
		m.fence.Point(p.Backend, p.Generation, settings)
		next.members = append(next.members, m)
	}
	g.config.Store(next)
	close(old.replaced)
}

func (c *config) member(slot Slot) (member, bool) {
	i := slices.IndexFunc(c.members, func(m member) bool { return m.Slot == slot })
	if i < 0 {
		return member{}, false
	}
	return c.members[i], true
}

func (m member) inTurn() bool { return !m.Drained && !m.health.evicted() }

// Upkeep does the work that no caller should pay for: probes, rescues, ceilings and checkpoints.
// Call it about once a second. It returns what went wrong with the ledgers.
func (g *Group) Upkeep(ctx context.Context) error {
	c := g.config.Load()
	urgent := !slices.ContainsFunc(c.members, member.inTurn)
	return g.each(c, func(m member) error {
		if !m.Drained && m.health.probeDue(g.clock.Now(), c.Settings, urgent) {
			g.probe(ctx, c, m)
		}
		err := m.fence.maintain(ctx, false)
		if err == nil && m.inTurn() {
			err = m.fence.checkClosed(ctx)
		}
		if !isLedgers(err) {
			return nil // the partition's health shows it
		}
		return err
	})
}

// Checkpoint writes down how far every counter has come, for the replicas that follow this one.
func (g *Group) Checkpoint(ctx context.Context) error {
	return g.each(g.config.Load(), func(m member) error { return m.fence.maintain(ctx, true) })
}

// Refresh reads a partition's ledger. Call it when the ledger is seen to change.
func (g *Group) Refresh(ctx context.Context, slot Slot) error {
	m, ok := g.config.Load().member(slot)
	if !ok {
		return nil
	}
	return m.fence.Refresh(ctx)
}

// each visits the members of c at the same time, so that one that hangs holds up no other.
func (g *Group) each(c *config, visit func(member) error) error {
	return Parallel(g.clock, c.members, visit)
}

// probe checks a backend. An evicted or new partition must also show that its ledger answers.
func (g *Group) probe(ctx context.Context, c *config, m member) {
	condition, _ := m.health.get()
	began := g.clock.Now()
	err := m.fence.Prepare(ctx)
	took := g.clock.Now().Sub(began)
	if err == nil && m.fence.recalled.Swap(false) {
		m.health.rescued(took, c.Settings) // It has ceilings to serve under, as the earlier process had.
		return
	}
	if err == nil && condition == Healthy {
		return // It can serve up to its ceilings, so a ledger that is down is no reason to evict it.
	}
	if err == nil && m.fence.flapping() {
		err = ErrFlapping
	}
	if err == nil {
		err = m.fence.Refresh(ctx)
	}
	switch {
	case err == nil:
		m.health.rescued(took, c.Settings)
	case ctx.Err() == nil: // A probe that was called off says nothing of the partition.
		m.health.failed(g.clock.Now(), err)
	}
}
