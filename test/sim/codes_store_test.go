//go:build !race

package sim

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/redeem"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

// A bitmap is what a store holds of one campaign. A code is spent if it has a receipt.
type bitmap struct {
	redeem.Progress
	receipts [codeCount]redeem.Receipt
}

// A codeDisk is all that a store of codes holds. It is backed up by assignment.
type codeDisk struct {
	bitmaps [len(campaignNames)]bitmap
	copied  document[redeem.Record]
	pulse   document[recovery.Pulse]
}

func (d *codeDisk) bitmap(b redeem.Bitmap) *bitmap {
	return &d.bitmaps[slices.Index(campaignNames[:], strings.TrimPrefix(string(b), formatKey+"/"))]
}

// A codeServer gets a new life when it restarts.
type codeServer struct {
	outage
	codeDisk
	life recovery.Life
	// owed are the ledger's tallies from when the store last changed.
	owed map[redeem.Bitmap]redeem.Tally
}

func (s *shop) newServer(d codeDisk) *codeServer { return &codeServer{codeDisk: d, life: s.newLife()} }

func (v *codeServer) vouches() bool { return headerIn(v.copied.content, v.life).Vouches() }

func (c *codeCluster) vouches() bool { return headerIn(c.ledger.content, c.ledger.life).Vouches() }

func headerIn(r redeem.Record, life recovery.Life) *recovery.Header {
	header := r.Formats[formatKey].Recovery
	header.Run = life
	return &header
}

func (r *codeReplica) server() *codeServer {
	if r.shop.rival != nil && r.id%2 == 1 {
		return r.shop.rival
	}
	return r.shop.primary
}

func (r *codeReplica) Prune(context.Context, redeem.Bitmap) error { return nil }

func (r *codeReplica) Open(ctx context.Context, name redeem.Bitmap, epoch int64, _ redeem.Pages) error {
	v := r.server()
	return r.call(ctx, &v.outage, func() error {
		if b := v.bitmap(name); epoch > b.Epoch {
			r.note("process %d gives %s the epoch %d", r.id, name, epoch)
			b.Epoch, r.shop.epochs[name] = epoch, epoch
		}
		return nil
	})
}

func (r *codeReplica) Apply(ctx context.Context, name redeem.Bitmap, expected redeem.Head, claims []redeem.Claim) (head redeem.Head, outcomes []redeem.Outcome, _ error) {
	v := r.server()
	err := r.call(ctx, &v.outage, func() error {
		b := v.bitmap(name)
		if head = (redeem.Head{History: seq.History(v.life), Progress: b.Progress}); !head.Meets(expected) {
			return nil
		}
		for _, claim := range claims {
			if b.receipts[claim.Offset] == "" {
				b.receipts[claim.Offset] = claim.Receipt
				b.Count++
			}
			outcome := redeem.Spent
			if b.receipts[claim.Offset] == claim.Receipt {
				outcome, r.shop.spends[claim.Receipt] = redeem.Yours, spend{r.now, b.Progress}
			}
			outcomes = append(outcomes, outcome)
		}
		head.Progress = b.Progress
		r.note("process %d applies %v to %s: %v", r.id, claims, name, head)
		return nil
	})
	if err != nil {
		return redeem.Head{}, nil, err
	}
	return head, outcomes, nil
}

func (r *codeReplica) locateLedger() location[redeem.Record] {
	r.shop.checkNumbers(r.cluster.ledger.content.Registers[formatKey])
	at := r.cluster.ledger.locate()
	if r.cut.on(r.world) {
		at.server = &r.cut
	}
	return at
}

func (r *codeReplica) locateCopy() location[redeem.Record] {
	v := r.server()
	r.shop.checkStamp(v)
	return location[redeem.Record]{&v.outage, &v.copied, &v.life}
}

func (r *codeReplica) locatePulse() location[recovery.Pulse] {
	v := r.server()
	return location[recovery.Pulse]{&v.outage, &v.pulse, &v.life}
}

// A codeLedger is one process's way to a ledger of codes, or to a store's copy. It reads all the records, whichever are asked for.
type codeLedger struct {
	replica *codeReplica
	locate  func() location[redeem.Record]
}

func (l codeLedger) Update(ctx context.Context, _ redeem.Selection, edit func(*redeem.Record) error) (record redeem.Record, _ error) {
	err := swap(ctx, l.replica.process, l.locate, func(stored redeem.Record, life recovery.Life) (redeem.Record, bool, error) {
		record = cloneCodes(stored)
		record.Run = life
		err := edit(&record)
		next := cloneCodes(record)
		l.replica.shop.noteTaken(next.Registers[formatKey])
		return next, !reflect.DeepEqual(&next, &stored), err
	})
	return record, err
}

// cloneCodes keeps what JSON would: no run, and nothing that is empty.
func cloneCodes(r redeem.Record) redeem.Record {
	clone := redeem.Record{Tallies: cloneMap(r.Tallies)}
	if register, ok := r.Registers[formatKey]; ok {
		register.Campaigns, register.Forgotten = cloneMap(register.Campaigns), cloneList(register.Forgotten)
		clone.Registers = map[string]redeem.Register{formatKey: register}
	}
	if state, ok := r.Formats[formatKey]; ok {
		clone.Formats = map[string]redeem.FormatState{formatKey: {Recovery: cloneHeader(state.Recovery), Leases: cloneMap(state.Leases)}}
	}
	return clone
}

func cloneMap[K comparable, V any](m map[K]V) map[K]V {
	if len(m) == 0 {
		return nil
	}
	return maps.Clone(m)
}

// checkpoints is a replica's ledger as its auditor uses it. It tells the checker which wins were reported, and which could not be.
type checkpoints struct{ replica *codeReplica }

func (c checkpoints) Update(ctx context.Context, wanted redeem.Selection, edit func(*redeem.Record) error) (redeem.Record, error) {
	const slow = 200 * time.Millisecond
	r, began := c.replica, c.replica.now
	record, err := codeLedger{r, r.locateLedger}.Update(ctx, wanted, edit)
	for _, w := range r.shop.wins {
		if w.by == r && w.reportedAt == never {
			w.hindered = w.hindered || err != nil || r.now > began.add(slow)
			if err == nil && began > w.answeredAt {
				w.reportedAt = r.now
			}
		}
	}
	if err == nil {
		r.readAt = began
	}
	return record, err
}
