//go:build !race

package sim

import (
	"slices"

	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

// An answer is fence.recover. It stays in the manifest until the next one replaces it.
type answer struct {
	skip     seq.Skip
	newSlots [slots]bool
	// fit, if set, fits the skip to a time-ordered key.
	fit func(*seq.Record, *seq.Skip)
}

func (a *answer) token() string {
	if a == nil {
		return ""
	}
	return a.skip.Loss
}

func (a *answer) of(slot seq.Slot) *recovery.Answer[seq.Record] {
	if a == nil {
		return nil
	}
	return &recovery.Answer[seq.Record]{Loss: a.skip.Loss, Apply: func(r *seq.Record, unused bool) {
		if !unused || !a.newSlots[slot] {
			skip := a.skip
			if a.fit != nil {
				a.fit(r, &skip)
			}
			r.Recover(skip)
		}
	}}
}

// answerHolds is the person who finds a partition held that no cluster serves. They wait for one answer to work before they give the next.
func (g *group) answerHolds() {
	if slices.ContainsFunc(g.inUse(), g.answerDue) {
		return
	}
	for _, p := range g.inUse() {
		for _, c := range g.running() {
			if loss, held := c.ledgerOf(p.slot).OpenLoss(); held && len(g.keepers(p)) == 0 {
				g.give(g.truthfulAnswer(c, loss.Token))
				return
			}
		}
	}
}

// answerDue reports whether the manifest's answer has yet to be applied to a partition.
func (g *group) answerDue(p *partition) bool {
	token := g.manifest.answer.token()
	return token != "" && slices.ContainsFunc(g.running(), func(c *cluster) bool {
		l := c.ledgerOf(p.slot)
		loss, held := l.OpenLoss()
		return held && loss.Token == token && len(g.keepers(p)) == 0 || c.ledgers[p.slot].awaitsForce
	})
}

func (g *group) give(a *answer) {
	g.answers++
	g.note("a person answers %+v, with the new slots %v", a.skip, a.newSlots)
	g.manifest.answer = a
	g.publish()
}

// truthfulAnswer has the least skip that is true: how far any counter may have gone beyond what the cluster's ledgers know.
func (g *group) truthfulAnswer(c *cluster, token string) *answer {
	a := &answer{skip: seq.Skip{Loss: token, Through: period(g.Now())}}
	needs := map[string]seq.Tick{}
	for _, p := range g.inUse() {
		l, tops := c.ledgerOf(p.slot), g.tops(p)
		a.newSlots[p.slot] = len(tops) == 0
		for series, top := range tops {
			w, _ := l.Content.Window(series)
			// A skip counts from where another system had come, but a skip of 0 says that nothing was issued above the ceiling.
			need := max(top-max(w.Ceiling, g.continuedTicks(p.slot, series)), min(1, top-w.Ceiling))
			needs[series.Key], a.skip.Through = max(needs[series.Key], need), max(a.skip.Through, series.Period)
			a.skip.Ticks = max(a.skip.Ticks, needs[series.Key])
		}
	}
	if g.oneIn(2) {
		a.skip.Keys = map[string]seq.Tick{declaredKey: needs[declaredKey]}
	}
	if g.ids != nil {
		a.fit = g.fitToIDs()
	}
	return a
}

// force gives a forced answer. Half the time it is for a loss that Ordinal cannot see, as the runbook says: the person
// stops the cluster, takes it back to a snapshot along with its stores, and answers before they start it again.
func (g *group) force(c *cluster) {
	if c.released || g.unsettled() != nil || slices.ContainsFunc(g.inUse(), g.answerDue) || len(g.clusters) > 1 {
		return
	}
	g.fire(forcedAnswer)
	// This goes round the limits, so it must itself leave out a ledger that is lost while a deposed primary still answers.
	if g.oneIn(2) && !slices.ContainsFunc(g.stores, func(s *store) bool { return s.deposed != nil }) {
		c.halt(false)
		g.sleep(maxDelay)
		for _, p := range g.inUse() {
			c.loseLedger(p.slot, ledgerRollback)
			g.loseStore(g.manifest.on[p.slot], rollback)
		}
	}
	for _, p := range g.inUse() {
		c.ledgers[p.slot].awaitsForce = true
	}
	g.give(g.truthfulAnswer(c, recovery.ForcedLoss(g.Uint32)))
	g.observe()
}
