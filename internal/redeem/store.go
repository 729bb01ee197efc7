package redeem

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"time"

	"github.com/ordinal-operator/ordinal/internal/seq"
)

// A Bitmap names one campaign's bitmap within its group.
type Bitmap string

// BitmapOf names a campaign's bitmap. key is its format's, and holds no slash. Its result is a stored format.
func BitmapOf(key, campaign string) Bitmap { return Bitmap(key + "/" + campaign) }

// Key returns that of the campaign's format.
func (b Bitmap) Key() string {
	key, _, _ := strings.Cut(string(b), "/")
	return key
}

// Campaign returns the campaign's name.
func (b Bitmap) Campaign() string {
	_, name, _ := strings.Cut(string(b), "/")
	return name
}

// Progress is how far a bitmap has come. The zero Progress is that of one that is missing.
type Progress struct {
	// Epoch starts at that of the bitmap's Register, and is raised by each loss that is accepted.
	Epoch int64 `json:"epoch"`
	// Count is the number of bits that are set. No bit is ever cleared, so a lower count means that some were lost.
	Count int64 `json:"count"`
}

// epochAfter uses the clock, so that an epoch is also above those that every place has forgotten.
// Otherwise a backup from that forgotten time could be ahead of the ledger, and yet lack all that has been redeemed since.
func epochAfter(epoch int64, now time.Time) int64 { return max(epoch+1, now.UnixMilli()) }

// Behind reports whether p is less than other.
func (p Progress) Behind(other Progress) bool {
	return p.Epoch < other.Epoch || p.Epoch == other.Epoch && p.Count < other.Count
}

func (p Progress) max(other Progress) Progress {
	if p.Behind(other) {
		return other
	}
	return p
}

// A Head is what a store says of a bitmap: the store's history, and the bitmap's progress in it.
type Head struct {
	History seq.History `json:"history"`
	Progress
}

// Meets reports whether h has the history of expected, and has come as far.
func (h Head) Meets(expected Head) bool {
	return h.History == expected.History && h.Epoch > 0 && !h.Behind(expected.Progress)
}

// A Receipt is a hash of a request's id. The store keeps it with the code that the request spent,
// so that a retry can be told from a second use.
type Receipt string

// ReceiptOf returns the receipt of an id. Its result is a stored format.
func ReceiptOf(requestID string) Receipt {
	sum := sha256.Sum256([]byte(requestID))
	return Receipt(base64.RawURLEncoding.EncodeToString(sum[:12]))
}

// KeepReceipts is the least time that a store keeps one.
const KeepReceipts = 25 * time.Hour

// A Claim asks about one code and, with Spend, redeems it.
type Claim struct {
	// Offset is the code's place in its campaign.
	Offset  uint32
	Receipt Receipt
	Spend   bool
}

// An Outcome is what became of a claim.
type Outcome int

// The outcomes.
const (
	Unspent Outcome = iota
	// Spent means by another request.
	Spent
	// Yours means by the request with this receipt, now or earlier.
	Yours
)

// A Store keeps a group's bitmaps. Its errors hold no credential.
type Store interface {
	// Open gives a bitmap at least an epoch. One that is missing starts with the bits of spent.
	Open(ctx context.Context, b Bitmap, epoch int64, spent Pages) error

	// Apply is one atomic step. It returns the head and, only if that met expected, the outcome of each claim in turn.
	// Spending sets the bit, raises the count and keeps the receipt.
	Apply(ctx context.Context, b Bitmap, expected Head, claims []Claim) (Head, []Outcome, error)

	// Prune forgets some of the receipts that are older than KeepReceipts.
	Prune(ctx context.Context, b Bitmap) error
}
