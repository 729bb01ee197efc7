package seq_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ordinal-operator/ordinal/internal/seq"
)

// slotsOf counts numbers by the partition that they came from.
func (w *world) slotsOf(numbers []seq.Number) []int {
	counts := make([]int, w.layout.Slots)
	for _, n := range numbers {
		counts[int64(n)%w.layout.Slots]++
	}
	return counts
}

func TestPartitionsTakeTurnsUnlessARouteNamesOne(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.unqueued()
		r := w.replica(everything)
		assert.Equal(w, []int{4, 4, 4}, w.slotsOf(r.take(12, seq.Plain)))
		assert.Equal(w, []int{0, 0, 12}, w.slotsOf(r.take(12, seq.Lane{Route: 2})))
		w.stores[2].set(faults{down: true})
		assert.Zero(w, w.slotsOf(r.take(12, seq.Lane{Route: 2}))[2])
	})
}

func TestAnErrorEvictsUntilAProbeRescues(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.unqueued()
		r := w.replica(everything)
		w.stores[1].set(faults{delay: time.Hour})
		began := time.Now()
		assert.Equal(w, []int{10, 0}, w.slotsOf(r.take(10, seq.Plain)))
		assert.Equal(w, defaults.Timeout, time.Since(began), "only one caller pays")
		assert.ErrorContains(w, r.Health()[1].Cause, "no answer within 1s")

		w.stores[1].set(faults{})
		r.live(25 * time.Second)
		assert.Equal(w, seq.Unavailable, r.condition(1))
		r.live(10 * time.Second)
		assert.Equal(w, seq.Healthy, r.condition(1))
		assert.Equal(w, []int{5, 5}, w.slotsOf(r.take(10, seq.Plain)))
	})
}

func TestAProbeThatIsCalledOffEvictsNothing(t *testing.T) {
	inWorld(t, 1, func(w *world) {
		r := w.replica(everything)
		r.take(1, seq.Plain)
		w.stores[0].set(faults{delay: time.Hour})
		ctx, cancel := context.WithTimeout(w.Context(), defaults.Timeout/2)
		defer cancel()
		_ = r.Upkeep(ctx)
		require.Error(w, ctx.Err(), "no probe was under way")
		assert.Equal(w, seq.Healthy, r.condition(0))
	})
}

func TestSlowAnswersEvictOnlyWhenTheyAreClose(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.unqueued()
		r, toSlow := w.replica(everything), seq.Lane{Route: 1}
		w.stores[1].set(faults{delay: 300 * time.Millisecond})
		for range 5 {
			r.take(1, toSlow)
			time.Sleep(31 * time.Second)
		}
		require.Equal(w, seq.Healthy, r.condition(1))
		r.take(3, toSlow)
		assert.Equal(w, seq.Slow, r.condition(1))
		r.live(time.Minute)
		assert.Equal(w, seq.Slow, r.condition(1), "a slow probe rescues nothing")
		w.stores[1].set(faults{})
		r.live(10 * time.Second)
		assert.Equal(w, seq.Healthy, r.condition(1))
	})
}

func TestWhenAllAreEvictedEachIsTriedOnce(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.unqueued()
		r := w.replica(everything)
		for _, s := range w.stores {
			s.set(faults{delay: time.Hour})
		}
		for range 2 {
			began := time.Now()
			_, err := r.try(seq.Plain)
			require.ErrorIs(w, err, seq.ErrUnavailable)
			assert.ErrorContains(w, err, "partition 0")
			assert.ErrorContains(w, err, "partition 1")
			assert.Equal(w, 2*defaults.Timeout, time.Since(began))
		}
		w.stores[0].set(faults{})
		r.next()
	})
}

func TestAPartitionOutOfRangeIsSkippedAndNotEvicted(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.unqueued()
		w.stores[1].values[seq.Counter{Series: order}] = 1000
		r := w.replica(seq.Range{Start: 1, Max: 20})
		assert.Equal(w, []int{10, 0}, w.slotsOf(r.take(10, seq.Plain)))
		_, err := r.try(seq.Plain)
		assert.ErrorIs(w, err, seq.ErrExhausted)
		assert.NotEqual(w, seq.Unavailable, r.condition(1))
	})
}

func TestADrainedPartitionIsNeverCalled(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.unqueued()
		r, partitions := w.replica(everything), w.partitions()
		partitions[1].Drained = true
		r.Configure(w.settings, partitions)
		r.take(5, seq.Lane{Route: 1})
		w.stores[0].set(faults{down: true})
		_, err := r.try(seq.Plain)
		assert.ErrorIs(w, err, seq.ErrUnavailable)
		assert.Zero(w, w.stores[1].calls())
	})
}
