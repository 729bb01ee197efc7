//go:build !race

package sim

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

// This file is what the harness knows and the core cannot: what has been lost, and whether that has been made good.

// damage is what has happened to a place since it was last whole.
type damage int

const (
	intact damage = iota
	// lost places have a new life, or have yet to earn their first stamp.
	lost
	// rewound ones have gone back and kept their life.
	rewound
	// bypassed is for a primary that lacks what was copied to a deposed one.
	bypassed
	// left is for a store that a partition has moved off, or is moving to.
	left
)

type ticks map[seq.Series]seq.Tick

func (t ticks) raise(s seq.Series, to seq.Tick) { t[s] = max(t[s], to) }

// A partition is what the harness knows of a slot.
type partition struct {
	slot seq.Slot
	// reached is the highest tick that any server has given.
	reached ticks
	// term is the highest that a ledger has had.
	term int64
	// believed says that a ledger has been lost while the store had no copy. Only the counters know of the keys that have been idle since.
	believed bool
	// answered says that it was in the manifest when an answer was applied.
	answered bool
}

type ledgerFacts struct {
	damage damage
	// mayHold says that since the ledger last vouched, there was a moment at which its store could not make it good.
	mayHold bool
	// outranked says that a ledger which was lost along with the store had as late a term, by a clock that was ahead.
	// If the store is restored to that time, the same loss shows again.
	outranked bool
	// rolledBack says that the ledger has gone back in place at some time.
	rolledBack bool
	// awaitsForce is set until a forced answer has been applied.
	awaitsForce bool
	// seen is the header as observe last saw it.
	seen recovery.Header
}

// observe follows each fault and each write. It takes a place's stamp at its word: if that was not earned,
// the next loss is one that the harness should not have allowed, and numbers repeat.
func (g *group) observe() {
	g.calm = false
	for _, p := range g.inUse() {
		primary := g.manifest.on[p.slot].primary
		copied, damage := primary.copyOf(p.slot), &primary.damage[p.slot]
		if *damage != intact && copied.Vouches() && (*damage == lost || slices.ContainsFunc(g.keepers(p), func(c *cluster) bool {
			l := c.ledgerOf(p.slot)
			return l.Store.Place == g.manifest.on[p.slot].name && len(c.storesInUse(p)) == 1 && covers(&copied, l)
		})) {
			*damage = intact
		}
		for _, c := range g.running() {
			c.observeLedger(p, &copied)
			g.calm = g.calm || len(c.onlyRememberedBy(p)) > 0
		}
	}
}

func (c *cluster) observeLedger(p *partition, copied *entry) {
	l, e := c.ledgers[p.slot], c.ledgerOf(p.slot)
	was := l.seen
	l.seen = e.Header
	c.mayShare = c.mayShare || len(c.clusters) > 1 && (c.released || c.looksReleased(p))
	p.believed = p.believed || l.damage != intact && !copied.Copied && len(p.reached) > 0
	if l.awaitsForce {
		_, held := e.OpenLoss()
		l.awaitsForce = !held && !slices.Contains(e.Answered, c.manifest.answer.token())
	}
	switch s := c.manifest.on[p.slot]; {
	case e.Vouches():
		if !was.Vouches() && copied.Claim == e.Claim {
			c.takeovers++
		}
		if e.Claim != was.Claim {
			l.outranked = e.Claim.Term <= p.term && p.term > 0
		}
		for _, planned := range c.inUse() {
			planned.answered = planned.answered || len(e.Answered) > len(was.Answered)
		}
		p.term, l.mayHold = max(p.term, e.Claim.Term), false
		if l.damage == lost || !was.Vouches() || !l.awaitsForce && (s.keepsCopy && copied.Vouches() && covers(e, copied) || !s.keepsCopy && !c.ledgerLacks(p)) {
			l.damage = intact
		}
		// A raise that the rollback took from the ledger may reach the copy only afterwards.
		if l.rolledBack && copied.Vouches() && copied.Claim == e.Claim && !e.Claim.Shared && !e.Content.Covers(copied.Content) {
			l.damage = rewound
		}
		return
	case len(c.clusters) > 1 && (p.term > 0 || len(p.reached) > 0) && l.damage == intact && (!c.looksReleased(p) || p.term > 0 && len(c.keepers(p)) == 0):
		l.damage = lost // another cluster has the partition
	}
	// A second cluster knows no more than a first that is held, even of a partition that has yet to serve.
	firstIsHeld := slices.ContainsFunc(c.clusters, func(other *cluster) bool {
		_, held := other.ledgerOf(p.slot).OpenLoss()
		return other != c && held && p.term == 0
	})
	l.mayHold = l.mayHold || (l.damage != intact || l.outranked || firstIsHeld) && !c.storeWhole(p) || c.mayNotStart(p)
	if loss, held := e.OpenLoss(); held && loss != was.Loss {
		if c.holds++; !l.mayHold {
			c.needless++
			c.fail("%s: partition %d, with the ledger %s", needlessHold, p.slot, l.life)
		}
	}
}

// covers reports whether one place has all that another has.
func covers(have, want *entry) bool {
	return have.Claim.Term == want.Claim.Term && len(have.Answered) >= len(want.Answered) && len(have.Members) >= len(want.Members) && have.Content.Covers(want.Content)
}

// mayNotStart reports whether a partition that has never served may be held: the manifest says that the group is not new,
// and nothing vouches for it. After an answer, nothing can.
func (c *cluster) mayNotStart(p *partition) bool {
	return p.term == 0 && !c.looksReleased(p) && (p.answered || !c.startEmptyUntil.IsZero() && !c.ledgerOf(1-p.slot).Vouches())
}

// looksReleased reports whether only the first release has used a ledger.
func (c *cluster) looksReleased(p *partition) bool {
	l := c.ledgerOf(p.slot)
	return l.Content.Used() && !slices.Contains(l.Members, member(p.slot))
}

// storesInUse returns the manifest's store of a partition, and any other that a process of the cluster still has it on.
func (c *cluster) storesInUse(p *partition) []*store {
	stores := []*store{c.manifest.on[p.slot]}
	add := func(used *plan) {
		if used != nil && used.on[p.slot] != nil && !slices.Contains(stores, used.on[p.slot]) {
			stores = append(stores, used.on[p.slot])
		}
	}
	for _, r := range c.alive() {
		add(r.plan)
		for _, former := range r.formers {
			if c.now < former.until {
				add(former.plan)
			}
		}
	}
	return stores
}

// storeWhole reports whether all the cluster's processes reach one server, whose copy has lost nothing.
func (c *cluster) storeWhole(p *partition) bool {
	s := c.manifest.on[p.slot]
	return s.primary.damage[p.slot] == intact && s.deposed == nil && len(c.storesInUse(p)) == 1
}

// tops returns the highest ticks that may have been issued, or may yet be by a process that is alive.
func (g *group) tops(p *partition) ticks {
	tops := maps.Clone(p.reached)
	for _, c := range g.clusters {
		for _, r := range c.alive() {
			for series, ceiling := range r.ceilings[p.slot] {
				tops.raise(series, ceiling)
			}
		}
	}
	return tops
}

// ledgerLacks reports whether the ledger alone would let a tick be issued again.
func (c *cluster) ledgerLacks(p *partition) bool { return c.ledgerBelow(p, c.tops(p)) }

// ledgerBelow reports whether any of some ticks lies above its ceiling in the ledger.
func (c *cluster) ledgerBelow(p *partition, tops ticks) bool {
	record := c.ledgers[p.slot].content.Content
	for series, top := range tops {
		w, _ := record.Window(series)
		if key := record.Keys[series.Key]; w.Ceiling < top && (key == nil || series.Period == "" || series.Period > key.Pruned) {
			return true
		}
	}
	return false
}

// countersLack reports whether the counters alone would let a tick be issued again.
func (c *cluster) countersLack(p *partition) bool {
	s := c.manifest.on[p.slot]
	for series, reached := range p.reached {
		if s.primary.disk[p.slot].highest(series) < reached {
			return true
		}
	}
	return s.deposed != nil || len(c.storesInUse(p)) > 1
}

// keepers returns the running clusters whose ledger of a partition vouches.
func (g *group) keepers(p *partition) []*cluster {
	return slices.DeleteFunc(g.running(), func(c *cluster) bool { return !c.ledgerOf(p.slot).Vouches() })
}

// unsettled says why some partition does not have one keeper and two whole places.
// Two clusters may both serve only if the first release let them, or if the store can keep no copy to name a keeper in.
func (g *group) unsettled() error {
	for _, p := range g.inUse() {
		s, keepers := g.manifest.on[p.slot], g.keepers(p)
		switch {
		case slices.ContainsFunc(g.running(), func(c *cluster) bool { return c.released }):
		case len(keepers) == 0, len(keepers) > 1 && s.keepsCopy && !s.primary.copyOf(p.slot).Claim.Shared:
			return fmt.Errorf("partition %d has %d keepers", p.slot, len(keepers))
		case len(keepers) > 1 && s.keepsCopy && !g.mayShare:
			return fmt.Errorf("partition %d is shared by ledgers that the first release did not use", p.slot)
		case keepers[0].ledgers[p.slot].damage != intact && s.keepsCopy:
			return fmt.Errorf("the ledger of partition %d has not been made good", p.slot)
		case s.keepsCopy && s.primary.damage[p.slot] != intact:
			return fmt.Errorf("the copy of partition %d has not been made good", p.slot)
		}
	}
	return nil
}
