//go:build !race

package sim

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/internal/seq"
	"github.com/ordinal-operator/ordinal/test/repo"
)

// A limit is a loss that Ordinal cannot see. The simulation injects no fault that would pass one, and leaves nothing else out.
type limit struct {
	// name is as the manual has it.
	name string
	// passed reports whether a running cluster is in that situation with a partition.
	passed func(c *cluster, p *partition) bool
}

var limits = []limit{
	{"Both places go back, and one keeps its life", func(c *cluster, p *partition) bool {
		l, s := c.ledgers[p.slot], c.manifest.on[p.slot]
		return s.keepsCopy && (l.damage == rewound && !c.storeWhole(p) || c.needsCopy(p) && s.primary.damage[p.slot] == rewound)
	}},
	{"A ledger is lost while a deposed primary still answers", func(c *cluster, p *partition) bool {
		s := c.manifest.on[p.slot]
		return c.needsCopy(p) && (s.deposed != nil || s.primary.damage[p.slot] == bypassed)
	}},
	{"A ledger is lost while a former store still has its stamp", func(c *cluster, p *partition) bool {
		return c.needsCopy(p) && slices.ContainsFunc(c.storesInUse(p), func(s *store) bool {
			copied := s.primary.copyOf(p.slot)
			return copied.Vouches() && (s != c.manifest.on[p.slot] || s.primary.damage[p.slot] == left)
		})
	}},
	{"A cluster comes back after the store has lost its successor's work", func(c *cluster, p *partition) bool {
		l, s := c.ledgerOf(p.slot), c.manifest.on[p.slot]
		succeeded := l.Claim.Term < p.term || slices.ContainsFunc(c.clusters, func(other *cluster) bool {
			return other != c && other.ledgerOf(p.slot).Vouches() && other.ledgerOf(p.slot).Claim.Term == l.Claim.Term
		})
		return len(c.clusters) > 1 && s.keepsCopy && l.Vouches() && succeeded && !c.storeWhole(p) && (l.Claim.Term == p.term || s.deposed != nil || s.primary.copyOf(p.slot).Claim.Term < p.term)
	}},
	{"Every place is blank while the group may still start empty", func(c *cluster, p *partition) bool {
		return c.looksNew(p) && len(c.onlyRememberedBy(p)) == 0
	}},
	{"The only store that remembers the group cannot be reached", func(c *cluster, p *partition) bool {
		return slices.ContainsFunc(c.onlyRememberedBy(p), func(s *store) bool { return s.primary.on(c.world) })
	}},
	{"A partition loses both its places before the others have heard of it", func(c *cluster, p *partition) bool {
		peer := c.manifest.on[1-p.slot]
		if peer == nil || !c.needsCopy(p) || c.storeWhole(p) || len(c.tops(p)) == 0 {
			return false
		}
		copied := peer.primary.copyOf(1 - p.slot)
		return copied.Vouches() && !slices.Contains(copied.Members, member(p.slot))
	}},
	{"A store with no copy goes back, and its ledger is lost too", func(c *cluster, p *partition) bool {
		believed := slices.ContainsFunc(c.storesInUse(p), func(s *store) bool {
			return !s.keepsCopy || s.primary.copyOf(p.slot).Claim.Term == 0 && len(s.primary.disk[p.slot].values) > 0
		})
		return (believed && (c.ledgerLacks(p) || c.needsCopy(p)) || p.believed && c.ledgerLacks(p)) && c.countersLack(p)
	}},
	{"A ledger of the first release is behind, and so is the store", func(c *cluster, p *partition) bool {
		// What such a replica has raised is in no copy, so it goes with the ledger and stays lost after the replica has ended.
		released := c.released || c.looksReleased(p) || slices.ContainsFunc(c.elders, func(r *replica) bool { return !r.dead || c.ledgerBelow(p, r.ceilings[p.slot]) })
		return (released || c.newByReleasedPeer(p)) && c.ledgerLacks(p) && c.countersLack(p)
	}},
	{"Two ledgers share a store that goes back", func(c *cluster, p *partition) bool {
		sharing := c.mayShare || len(c.clusters) > 1 && c.released || len(c.clusters) > 1 && c.someKeepNoCopy
		return sharing && (len(c.running()) > 1 || c.ledgerLacks(p)) && c.countersLack(p)
	}},
	{"A dump takes a running store back by less than a checkpoint", func(c *cluster, p *partition) bool {
		if !c.manifest.on[p.slot].justRewound {
			return false
		}
		// Scopes show a rewind only through their total, which lost replies can carry past the checkpoint.
		for series, reached := range p.reached {
			if w, _ := c.ledgerOf(p.slot).Content.Window(series); seq.Tick(w.Checkpoint) < reached || c.scoped {
				return true
			}
		}
		return false
	}},
	{"An answer's skip is too small", func(c *cluster, p *partition) bool {
		// An answer that is on its way was worked out before this loss.
		return slices.ContainsFunc(c.inUse(), c.answerDue) && c.needsCopy(p) && !c.storeWhole(p)
	}},
}

func (g *group) passes(l limit, p *partition) bool {
	return slices.ContainsFunc(g.running(), func(c *cluster) bool { return l.passed(c, p) })
}

// needsCopy reports whether a cluster's ledger has been lost, or is new beside another's.
func (c *cluster) needsCopy(p *partition) bool {
	return c.ledgers[p.slot].damage != intact || len(c.clusters) > 1 && !c.ledgerOf(p.slot).Vouches()
}

func knows(e *entry, p *partition) bool {
	return e.Content.Used() || slices.Contains(e.Members, member(p.slot))
}

// looksNew reports whether the group may start empty, and a partition has been used though no ledger of the cluster shows it, nor its store.
func (c *cluster) looksNew(p *partition) bool {
	if knows(&c.ledgers[p.slot].content, p) {
		return false
	}
	// A process whose clock is behind may still take the time to be ahead.
	mayStartEmpty := c.startEmptyUntil.IsZero() || c.Now().Before(c.startEmptyUntil) || slices.ContainsFunc(c.alive(), func(r *replica) bool { return r.Now().Before(c.startEmptyUntil) })
	listed := len(c.inUse()) > 1 && slices.Contains(c.ledgers[1-p.slot].content.Members, member(p.slot))
	return mayStartEmpty && !listed && len(c.tops(p)) > 0 && slices.ContainsFunc(c.storesInUse(p), func(s *store) bool {
		return !knows(&s.primary.disk[p.slot].copy.content, p) && (s.keepsCopy || c.countersLack(p))
	})
}

// newByReleasedPeer reports whether a partition's ledger shows nothing of it, while its peer has only a ledger of the first release, which lists nobody.
func (c *cluster) newByReleasedPeer(p *partition) bool {
	peer := c.partitions[1-p.slot]
	s := c.manifest.on[peer.slot]
	return s != nil && c.looksReleased(peer) && s.primary.copyOf(peer.slot).Claim.Term == 0 && !knows(c.ledgerOf(p.slot), p)
}

// onlyRememberedBy returns the peer's store, if a partition looks new but for that.
func (c *cluster) onlyRememberedBy(p *partition) []*store {
	s := c.manifest.on[1-p.slot]
	if s == nil || !c.looksNew(p) || s.deposed != nil || slices.ContainsFunc(c.alive(), func(r *replica) bool { return r.plan != nil && r.plan.on != c.manifest.on }) {
		return nil
	}
	if knows(&s.primary.disk[p.slot].copy.content, p) || slices.Contains(s.primary.disk[1-p.slot].copy.content.Members, member(p.slot)) {
		return []*store{s}
	}
	return nil
}

func TestTheManualListsWhatTheSimulationLeavesOut(t *testing.T) {
	_, section, found := strings.Cut(repo.Read(t, "docs/fence.md"), "\n## What Ordinal cannot see\n")
	require.True(t, found)
	section, _, _ = strings.Cut(section, "\n## ")
	var listed, leftOut []string
	for _, item := range regexp.MustCompile(`(?m)^- (?:\*\*(.+?)\.\*\*)?`).FindAllStringSubmatch(section, -1) {
		listed = append(listed, item[1])
	}
	for _, l := range limits {
		leftOut = append(leftOut, l.name)
	}
	require.Equal(t, leftOut, listed)
}
