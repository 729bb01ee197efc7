//go:build !race

package sim

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/ordinal-operator/ordinal/internal/eventlog"
	"github.com/ordinal-operator/ordinal/internal/recovery"
	"github.com/ordinal-operator/ordinal/internal/seq"
)

// A logEntry is what the ledger of a log holds, and what the store's copy of it does.
type logEntry = recovery.Entry[eventlog.Record]

// A logDisk is all that a store of a log holds. It is backed up by assignment.
type logDisk struct {
	rows   document[map[eventlog.Item][]byte]
	copied document[logEntry]
	pulse  document[recovery.Pulse]
	// reached is for the person, who knows how far each series had come when a backup was made.
	reached map[series]seq.Number
}

// A logServer gets a new life when it restarts.
type logServer struct {
	outage
	logDisk
	life recovery.Life
	// writer is the transaction that has locked the head, if there is one.
	writer *transaction
}

func (o *site) newServer(d logDisk) *logServer {
	return &logServer{logDisk: d, life: o.newLife()}
}

func (v *logServer) vouches() bool { return vouches(v.copied.content, v.life) }

func (c *logCluster) vouches() bool { return vouches(c.ledger.content, c.ledger.life) }

// awaitsAnswer reports whether the ledger is held for the loss with that token.
func (c *logCluster) awaitsAnswer(token string) bool {
	e := c.ledger.content
	e.Run = c.ledger.life
	loss, held := e.OpenLoss()
	return held && loss.Token == token
}

func vouches(e logEntry, life recovery.Life) bool {
	e.Run = life
	return e.Vouches()
}

func (r *logReplica) server() *logServer {
	if r.site.rival != nil && r.id%2 == 1 {
		return r.site.rival
	}
	return r.site.primary
}

// A transaction is an eventlog.Rows. Each of its statements is a round trip.
type transaction struct {
	*process
	server *logServer
	// rows and life are the server's from when it began, with what it has committed.
	rows map[eventlog.Item][]byte
	life recovery.Life
	// endsAt is when the server will notice that its client has gone.
	endsAt instant
}

var (
	errLocked  = errors.New("the head is locked")
	errAborted = errors.New("the transaction was aborted")
	errExists  = errors.New("a new item exists already")
)

func (r *logReplica) newTransaction() *transaction {
	return &transaction{process: r.process, server: r.server(), endsAt: never}
}

func (t *transaction) begin() { t.rows, t.life = t.server.rows.content, t.server.life }

// lock begins a transaction that may write, once the one before it has ended.
func (t *transaction) lock(ctx context.Context) error {
	v := t.server
	for {
		err := t.call(ctx, &v.outage, func() error {
			if v.writer != nil && t.now < v.writer.endsAt {
				return errLocked
			}
			v.writer = t
			t.begin()
			return nil
		})
		if !errors.Is(err, errLocked) {
			return err
		}
		if holder := v.writer; holder != nil {
			endsAt := holder.endsAt
			t.block(min(endsAt, deadlineOf(ctx)), func() bool { return v.writer != holder || holder.endsAt != endsAt })
		}
	}
}

// Update implements eventlog.Store. A commit whose caller has given up still takes effect, if it arrives before the server has noticed.
func (r *logReplica) Update(ctx context.Context, change func(eventlog.Rows) ([]eventlog.Row, error)) error {
	t := r.newTransaction()
	defer func() { t.endsAt = min(t.endsAt, t.now.add(t.upTo(maxDelay))) }()
	if err := t.lock(ctx); err != nil {
		return err
	}
	rows, err := change(t)
	if err != nil {
		t.endsAt = t.now.add(t.latency())
		return err
	}
	err = t.call(ctx, &t.server.outage, func() error { return t.commit(rows) })
	if err == nil {
		r.committed(t.rows)
	}
	return err
}

func (t *transaction) commit(rows []eventlog.Row) error {
	v := t.server
	if v.writer != t || t.now >= t.endsAt {
		return errAborted
	}
	if v.writer = nil; len(rows) == 0 {
		return nil
	}
	next, written := map[eventlog.Item][]byte{}, map[eventlog.Item]bool{}
	maps.Copy(next, v.rows.content)
	for _, row := range rows {
		if written[row.Item] || len(row.Data) == 0 || len(row.Item) > eventlog.MaxItemLength {
			t.fail("%s: %q is empty, too long or written twice", damaged, row.Item)
		}
		if row.New && next[row.Item] != nil {
			return errExists
		}
		next[row.Item], written[row.Item] = slices.Clone(row.Data), true
	}
	for _, row := range rows {
		t.note("process %d commits to %s: %q %s", t.id, v.life, row.Item, row.Data)
	}
	t.rows = next
	v.rows.write(t.world, next)
	return nil
}

// View implements eventlog.Store.
func (r *logReplica) View(ctx context.Context, look func(eventlog.Rows) error) error {
	t := r.newTransaction()
	if err := t.call(ctx, &t.server.outage, func() error { t.begin(); return nil }); err != nil {
		return err
	}
	return look(t)
}

func (t *transaction) statement(ctx context.Context) error {
	return t.call(ctx, &t.server.outage, func() error {
		if t.server.life != t.life {
			return errAborted
		}
		return nil
	})
}

func (t *transaction) Head() ([]byte, eventlog.Run) {
	return t.rows[eventlog.HeadItem], eventlog.Run(t.life)
}

func (t *transaction) Get(ctx context.Context, items []eventlog.Item) (map[eventlog.Item][]byte, error) {
	if err := t.statement(ctx); err != nil {
		return nil, err
	}
	found := map[eventlog.Item][]byte{}
	for _, item := range items {
		if data, ok := t.rows[item]; ok {
			found[item] = data
		}
	}
	return found, nil
}

func (t *transaction) Scan(ctx context.Context, from, before eventlog.Item, limit int) (found []eventlog.Row, _ error) {
	if err := t.statement(ctx); err != nil {
		return nil, err
	}
	var items []eventlog.Item
	for item := range t.rows {
		if from <= item && item < before {
			items = append(items, item)
		}
	}
	slices.Sort(items)
	for _, item := range items[:min(limit, len(items))] {
		found = append(found, eventlog.Row{Item: item, Data: t.rows[item]})
	}
	return found, nil
}

func (r *logReplica) locateLedger() location[logEntry] {
	at := r.cluster.ledger.locate()
	if r.cut.on(r.world) {
		at.server = &r.cut
	}
	return at
}

func (r *logReplica) locateCopy() location[logEntry] {
	v := r.server()
	return location[logEntry]{&v.outage, &v.copied, &v.life}
}

func (r *logReplica) locatePulse() location[recovery.Pulse] {
	v := r.server()
	return location[recovery.Pulse]{&v.outage, &v.pulse, &v.life}
}

// wholeRecord is the packing of a log's record, which has no keys and nothing that is changed in place.
type wholeRecord struct{}

func (wholeRecord) take(stored eventlog.Record, _ seq.Keys) eventlog.Record { return stored }

func (wholeRecord) put(stored, edited eventlog.Record, _ seq.Keys) (eventlog.Record, bool) {
	return edited, !reflect.DeepEqual(stored, edited)
}
