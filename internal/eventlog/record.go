package eventlog

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/ordinal-operator/ordinal/internal/recovery"
)

// MemberOf returns the member of its group that the log with a name is. Its result is a stored format.
func MemberOf(name string) recovery.Member { return recovery.Member("journal/" + name) }

// A Record is what a ledger holds of one log, and what the store's copy of that ledger does. Its JSON is a stored format.
type Record struct {
	// Mark is how far the log is known to have come. No caller has seen an event beyond it.
	Mark Mark `json:"mark,omitzero"`
	// Losses are those that the log had gone through by then, oldest first.
	Losses []PastLoss `json:"losses,omitempty"`
	// Origin is what the log's owner noted before the first event. It never changes.
	Origin json.RawMessage `json:"origin,omitempty"`
	// Loss is set, in a ledger only, while the store lacks the mark. It is the token that a person must quote.
	Loss string `json:"loss,omitempty"`
	// Leases, which are in a ledger only too, are by process.
	Leases map[string]Lease `json:"leases,omitempty"`

	// vouched says that the ledger had its stamp when this was read from it, and term is that of its claim.
	vouched bool
	term    int64
}

// A Mark describes a log up to one of its events.
type Mark struct {
	// Epoch is raised each time that the log goes on from a store that has lost events, or may have.
	Epoch  int64  `json:"epoch,omitempty"`
	Length int64  `json:"length,omitempty"`
	Digest Digest `json:"digest,omitempty"`
	// Count is how many things the events have handed out, such as numbers. Missing is how many more a loss that is still open has taken.
	Count   int64 `json:"count,omitempty"`
	Missing int64 `json:"missing,omitempty"`
	// Horizon is the highest text that any event has given for it, such as the latest period. It outlasts a loss.
	Horizon string `json:"horizon,omitempty"`
}

// A Digest is the SHA-256 of an event's text, in hexadecimal. That text includes the digest of the event before.
type Digest string

// A PastLoss is one time that the log went on from a store that had lost events. Its JSON is a stored format.
type PastLoss struct {
	Token string `json:"token"`
	// Epoch is the one that it began, and Replaces is the digest that the store was found to lack.
	Epoch    int64  `json:"epoch"`
	Replaces Digest `json:"replaces"`
	// Kept is the Count of the last event that was kept, and Since is that event's time. What was lost came later.
	Kept  int64     `json:"kept"`
	Since time.Time `json:"since,omitzero"`
	// Doubted is the first and the last position of the events after that one, if those were left in force.
	Doubted [2]int64 `json:"doubted,omitzero"`

	// The rest is set when the loss is accepted. Skipped is what was still missing then, and none of that lay beyond Horizon.
	AcceptedAt time.Time `json:"acceptedAt,omitzero"`
	Skipped    int64     `json:"skipped,omitempty"`
	Horizon    string    `json:"horizon,omitempty"`
}

// Guessed reports whether both places were lost, so that Skipped is a person's guess, and Horizon only the owner's.
func (l PastLoss) Guessed() bool { return string(l.Replaces) == l.Token }

// behind reports whether m is earlier than other, if both have been in the ledger.
func (m Mark) behind(other Mark) bool {
	return cmp.Or(cmp.Compare(m.Epoch, other.Epoch), cmp.Compare(m.Length, other.Length)) < 0
}

// Merge raises r to at least other.
func (r *Record) Merge(other Record) {
	if r.Mark.behind(other.Mark) {
		r.Mark, r.Losses = other.Mark, other.Losses
	}
	if r.Origin == nil {
		r.Origin = other.Origin
	}
}

// rules are the recovery.Rules of a log.
type rules struct{}

func (rules) Merge(into *Record, from Record, _ recovery.Side) error {
	into.Merge(from)
	return nil
}

func (rules) Covers(have, want Record) bool {
	return !have.Mark.behind(want.Mark) && (have.Origin != nil || want.Origin == nil)
}

// Used counts the origin too, since that is noted before the first event is written.
func (rules) Used(r Record) bool { return r.Mark != Mark{} || r.Origin != nil }

// TakeOver has nothing to move past: the store itself lets one writer append at a time.
func (rules) TakeOver(*Record) {}
