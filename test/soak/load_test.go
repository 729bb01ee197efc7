//go:build soak

package soak

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/client"
	"github.com/ordinal-operator/ordinal/test/issued"
	"github.com/ordinal-operator/ordinal/test/local"
	"github.com/ordinal-operator/ordinal/test/protocols"
	"github.com/ordinal-operator/ordinal/test/servers"
)

// load is all that callers have been given.
type load struct {
	numbers, plainRedis, plainSQL issued.Bits
	serials, redeemed             issued.Set[string]
	calls, refusedTwice, losses   atomic.Int64

	// troubles holds what status last said of each campaign that had stopped.
	troubles sync.Map

	mu sync.Mutex
	// top is the highest number of any key, in a serial or by itself.
	top int64
}

func (l *load) note(number int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.top = max(l.top, number)
}

// furthest is how many numbers any counter can have passed since any backup, by the shop's own records. Each has one number in four.
func (l *load) furthest() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.top/4 + 1
}

func (s *shop) taken() int64 {
	total, _ := s.numbers.Count()
	return total
}

func (s *shop) startLoad() (stop func()) {
	var stops []func()
	every := func(pause time.Duration, do func(context.Context)) {
		stops = append(stops, local.Background(s, func(ctx context.Context) {
			for ; ctx.Err() == nil; time.Sleep(pause) {
				do(context.WithoutCancel(ctx))
			}
		}))
	}
	for _, r := range s.allocators {
		for _, p := range protocols.All {
			every(30*time.Millisecond, s.taker(r, p))
		}
	}
	for _, store := range s.stores {
		t := &redeemer{shop: s, campaign: store.name}
		every(10*time.Millisecond, t.redeem)
	}
	for _, c := range s.clerks {
		every(200*time.Millisecond, c.work)
	}
	for _, c := range s.cashiers {
		every(300*time.Millisecond, c.work)
	}
	redis := goredis.NewClient(&goredis.Options{Addr: strings.Split(s.stores[0].proxy.Store.URL, "@")[1], Password: servers.Password, MaxRetries: -1})
	postgres, err := sql.Open("pgx", s.stores[1].proxy.Store.URL)
	require.NoError(s, err)
	every(10*time.Millisecond, func(ctx context.Context) {
		if n, err := redis.Incr(ctx, "plain").Result(); err == nil {
			s.plainRedis.Add(n)
		}
	})
	every(10*time.Millisecond, func(ctx context.Context) {
		var n int64
		if postgres.QueryRowContext(ctx, "UPDATE plain SET n = n + 1 RETURNING n").Scan(&n) == nil {
			s.plainSQL.Add(n)
		}
	})
	return func() {
		for _, stop := range stops {
			stop()
		}
	}
}

// taker takes numbers and a serial, with no retry. Every failure counts unless its allocator was struck meanwhile.
func (s *shop) taker(r *replica, p protocols.Protocol) func(context.Context) {
	var (
		c           protocols.Caller
		connectedAt int64
	)
	return func(ctx context.Context) {
		if now := r.disturbances.Load(); c == nil || now != connectedAt {
			if c != nil {
				_ = c.Close()
			}
			c, _ = protocols.Dial(p, r.addresses[p], "", nil) // it connects on first use
			connectedAt = now
		}
		numbers, err := c.Next(ctx, "order", []int{1, 4000}[rand.IntN(2)], "")
		if err == nil {
			s.numbers.Add(numbers...)
			s.note(slices.Max(numbers))
		}
		serial, serialErr := c.Serial(ctx, "daily", map[string]string{"shop": fmt.Sprint("s", rand.IntN(20))})
		if serialErr == nil {
			s.serials.Add(serial)
			number, err := strconv.ParseInt(serial[strings.LastIndexByte(serial, '-')+1:], 10, 64)
			assert.NoError(s, err)
			s.note(number)
		}
		if s.calls.Add(2); r.lives(connectedAt) {
			assert.NoError(s, errors.Join(err, serialErr), "a live allocator failed over %s", p)
		}
	}
}

// A redeemer redeems one campaign's codes. Half of its tries are of codes that it has tried before.
type redeemer struct {
	*shop
	campaign string
	clients  []*client.Client
	// tried are those since a loss was last accepted, which allows the earlier ones again.
	tried, fresh []string
	exported     int64
	accepted     string
}

var lossToken = regexp.MustCompile(`loss-\w+`)

func (t *redeemer) redeem(ctx context.Context) {
	for _, r := range t.allocators[len(t.clients):] {
		c, _ := client.New("http://"+r.addresses[protocols.HTTP], client.WithRetry(client.Retry{Attempts: 1})) // the URL is well-formed
		t.clients = append(t.clients, c)
	}
	c := t.clients[rand.IntN(len(t.clients))]
	if trouble, ok := t.troubles.LoadAndDelete(t.campaign); ok {
		t.accept(trouble.(string))
	}
	code, ok := t.pick(ctx, c)
	if !ok {
		return
	}
	_, err := c.Redeem(ctx, t.campaign, client.Try{Code: code, RequestID: fmt.Sprint(rand.Uint64())})
	switch {
	case err == nil:
		t.redeemed.Add(t.campaign + code)
	case errors.Is(err, client.ErrAlreadyRedeemed):
		t.refusedTwice.Add(1)
	default:
		t.accept(err.Error())
	}
}

// accept answers the loss that a message names, if it is a new one.
func (t *redeemer) accept(message string) {
	if token := lossToken.FindString(message); token != "" && token != t.accepted {
		t.tried, t.accepted = nil, token
		t.losses.Add(1)
		// The format's one campaign is pinned, so no other has taken numbers that must be skipped.
		t.kubectl("", "patch", "sfmt", t.campaign, "--type=merge", "-p", fmt.Sprintf(`{"spec": {"code": {"acceptLoss": %q, "skip": 0}}}`, token))
	}
}

func (t *redeemer) pick(ctx context.Context, c *client.Client) (code string, ok bool) {
	if len(t.tried) > 0 && rand.IntN(2) == 0 {
		return t.tried[len(t.tried)-1-rand.IntN(min(len(t.tried), 1000))], true
	}
	if len(t.fresh) == 0 {
		export, err := c.ExportCodes(ctx, t.campaign, t.exported, 1000)
		if err != nil {
			return "", false
		}
		defer export.Close()
		lines, err := io.ReadAll(export)
		if err != nil {
			return "", false
		}
		t.fresh, t.exported = strings.Fields(string(lines)), t.exported+1000
	}
	code, t.fresh = t.fresh[0], t.fresh[1:]
	t.tried = append(t.tried, code)
	return code, true
}

func (s *shop) report() {
	numbers, duplicates := s.numbers.Count()
	s.Logf("Ordinal: %d numbers with %d duplicates, and %d serials with %d, in %d calls", numbers, duplicates, s.serials.Len(), len(s.serials.Duplicates()), s.calls.Load())
	s.Logf("Ordinal: %d codes redeemed, %d of them twice; %d second tries refused; %d losses stopped and accepted",
		s.redeemed.Len(), len(s.redeemed.Duplicates()), s.refusedTwice.Load(), s.losses.Load())
	for _, c := range s.clerks {
		c.report()
	}
	for _, c := range s.cashiers {
		c.report()
	}
	assert.Zero(s, duplicates)
	assert.Empty(s, s.serials.Duplicates())
	assert.Empty(s, s.redeemed.Duplicates())
	assert.Positive(s, s.refusedTwice.Load())
	for name, plain := range map[string]*issued.Bits{"Redis INCR": &s.plainRedis, "a PostgreSQL counter": &s.plainSQL} {
		numbers, duplicates := plain.Count()
		s.Logf("%s: %d numbers with %d duplicates", name, numbers, duplicates)
		assert.Positive(s, duplicates, "the faults lost nothing, so the run proves nothing")
	}
}
